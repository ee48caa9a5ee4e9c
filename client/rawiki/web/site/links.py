"""Where a file of the base lies in a site, and the relative links between such files."""

import posixpath
from collections.abc import Container
from urllib.parse import quote

from rawiki.protocol.wiki import Citation
from rawiki.web.addresses import heading_id, is_article, media_type
from rawiki.web.render.markdown import LinkTargets, anchor_in

HOME = "index.html"


def page_of(path: str) -> str:
    return f"{path[:-3]}.html" if is_article(path) else f"{path}.html"


def href_from(page: str, file: str) -> str:
    return quote(posixpath.relpath(f"/{file}", posixpath.dirname(f"/{page}")))


class SiteLinking(LinkTargets, frozen=True, kw_only=True):
    """Only the `included` files have a page. `pictures` gathers those that a page shows."""

    page: str
    included: Container[str]
    with_sources: bool
    pictures: set[str]

    def href(self, link: str, view: str = "browse") -> str | None:
        path, anchor = self.paths.get(link), anchor_in(link)
        if link.startswith("#"):
            return super().href(link, view)
        if path and media_type(path) and path not in self.included:
            if not (self.with_sources or path.startswith("wiki/")):
                return None
            self.pictures.add(path)
            return href_from(self.page, path)
        if path is None or path not in self.included:
            return None
        if view == "file":
            return href_from(self.page, path) if media_type(path) else None
        place = f"#{quote(heading_id(anchor))}" if anchor and is_article(path) else ""
        return href_from(self.page, page_of(path)) + place

    def cited(self, citation: Citation, number: int) -> str:
        return f"#cite-{number}"

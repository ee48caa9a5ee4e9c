"""Reading a base through the daemon, and writing its pages."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from markupsafe import Markup, escape
from msgspec.structs import replace

from rawiki.client import Client
from rawiki.errors import InvalidRequest, NotFound, Unavailable
from rawiki.protocol.bases import BaseInfo
from rawiki.protocol.sources import ReadFile, Show
from rawiki.protocol.wiki import ArticleView, ListArticles, ReadArticle, Resolve
from rawiki.web.addresses import Range, media_type
from rawiki.web.language import language_tag, load_language
from rawiki.web.render.article import in_reading_order, render_article
from rawiki.web.site.folder import SiteFolder
from rawiki.web.site.links import HOME, SiteLinking, href_from, page_of
from rawiki.web.templating import render_template
from rawiki.web.views.contents import Contents

_STATIC = Path(__file__).parent.with_name("static")
_ASSETS = {
    "site.css": ("theme.css", "widgets.css", "prose.css", "site.css"),
    "site.js": ("dom.js", "passage.js", "site.js"),
    "logo.svg": ("logo.svg",),
}
# A browser loads no module from a file, so the modules become one plain script.
_MODULE_WORDS = re.compile(r"^(?:import .*|export )", re.MULTILINE)
_FRONT_MATTER = re.compile(r"---\n(.*?\n)---", re.DOTALL)
_UNPUBLISHED = re.compile(r"""^publish: *["']?(?:false|no|off)\b""", re.MULTILINE | re.IGNORECASE)
_MAIN_SUBJECTS = 12


class Site(msgspec.Struct, frozen=True):
    """What a static export holds.

    `index` is the first page. `left_out` tells why a file that belongs there is not.
    """

    kb: str
    index: str
    articles: int
    sources: int
    left_out: dict[str, str]


def export_site(client: Client, folder: str, kb: str | None = None, sources: bool = False) -> Site:
    """Without `sources`, no word of theirs goes along but the quotations and the files' names."""
    listed = client.call(ListArticles(kb, published=True))
    base = client.status(kb or listed.kb).bases[0].base
    root = Path(os.path.realpath(os.path.expanduser(folder)))
    for taken in (base.wiki, *base.raw.values()):
        if root.is_relative_to(os.path.realpath(taken)):
            raise InvalidRequest(f"The pages would become part of {taken}. Name a folder outside.")
    export = _Export(client, base, sources)
    export.read(Contents("", listed.articles))
    try:
        site, complete = SiteFolder(root, export.closed), False
        try:
            export.write(site)
            complete = True
        finally:
            site.close(complete)
    except OSError as error:
        raise Unavailable(
            f"{error.filename or root} cannot be written: {error.strerror}."
        ) from None
    return Site(base.name, str(root / HOME), len(export.views), len(export.cited), export.left_out)


class _Export:
    def __init__(self, client: Client, base: BaseInfo, with_sources: bool) -> None:
        self._client, self._base, self._with_sources = client, base, with_sources
        self.views: dict[str, ArticleView] = {}
        self.cited: dict[str, set[Range]] = {}
        self.left_out: dict[str, str] = {}
        self.closed = 0
        self._pictures: set[str] = set()

    def read(self, contents: Contents) -> None:
        for path in contents.by_path:
            try:
                view = self._client.call(ReadArticle(path, self._base.id, published=True))
            except (NotFound, InvalidRequest) as error:
                self.left_out[path] = error.message
                continue
            if (front := _FRONT_MATTER.match(view.text)) and _UNPUBLISHED.search(front[1]):
                self.left_out[path] = "It says publish: false."
                continue
            self.views[path] = in_reading_order(view)
            with suppress(OSError):
                mode = os.stat(view.absolute_path).st_mode
                self.closed |= 0o070 * (not mode & 0o040) | 0o007 * (not mode & 0o004)
            for one in view.citations if self._with_sources else ():
                if one.offset is not None and one.end is not None:
                    self.cited.setdefault(one.path, set()).add((one.offset, one.end))
        self._contents = Contents("", [contents.by_path[path] for path in self.views])
        titles = [one.title for one in self._contents.articles]
        chinese = sum(language_tag(title) != "en" for title in titles)
        self._language = load_language("zh" if 2 * chinese > len(titles) else "en")

    def write(self, site: SiteFolder) -> None:
        for name, parts in _ASSETS.items():
            text = "\n".join((_STATIC / part).read_text("utf-8") for part in parts)
            site.write(name, [_MODULE_WORDS.sub("", text).encode()])
        for path in list(self.cited):
            try:
                self._write_source(site, path)
            except (NotFound, InvalidRequest) as error:
                self.left_out[path] = error.message
                del self.cited[path]
        included = self.views.keys() | self.cited.keys()
        for path, view in self.views.items():
            linking = SiteLinking(
                self._base.id,
                partial(self._resolve, path),
                page=page_of(path),
                included=included,
                with_sources=self._with_sources,
                pictures=self._pictures,
            )
            rendered = render_article(linking, view, self._language)
            self._page(site, linking.page, "article", article=view, rendered=rendered)
        for path in sorted(self._pictures):
            try:
                site.write(path, self._bytes(path))
            except (NotFound, InvalidRequest) as error:
                self.left_out[path] = error.message
        self._page(site, HOME, "index", main=self._contents.main[:_MAIN_SUBJECTS])
        site.write("llms.txt", (f"{line}\n".encode(errors="replace") for line in self._llms()))

    def _llms(self) -> Iterator[str]:
        """The index as language models look for it."""
        yield f"# {_as_text(self._base.name)}"
        if self._base.description:
            yield f"\n> {_as_text(self._base.description)}"
        for topic, members in self._contents.main_by_topic.items():
            yield f"\n## {_as_text(topic or self._language.text('General'))}\n"
            for one in members:
                link = f"- [{_as_text(one.title)}]({href_from(HOME, page_of(one.path))})"
                yield f"{link}: {_as_text(one.summary)}" if one.summary else link

    def _write_source(self, site: SiteFolder, path: str) -> None:
        shown = self._client.call(show := Show(path, self._base.id, published=True))
        parts, read = [shown.text], len(shown.text)
        while read < shown.total_chars and parts[-1]:
            parts.append(self._client.call(replace(show, offset=read)).text)
            read += len(parts[-1])
        text = _marked("".join(parts), sorted(self.cited[path]))
        # The file itself would show what the dots hide.
        original = "" if "••••" in text else media_type(path)
        self._page(site, page_of(path), "source", path=path, text=text, original=original)
        self._pictures.update([path] if original else ())

    def _page(self, site: SiteFolder, page: str, template: str, **values: object) -> None:
        html = render_template(
            f"site/{template}.html",
            self._language,
            base=self._base,
            contents=self._contents,
            cited=self.cited,
            to=partial(href_from, page),
            page_of=page_of,
            **values,
        )
        site.write(page, [html.encode(errors="replace")])

    def _resolve(self, path: str, targets: list[str]) -> list[str | None]:
        return self._client.call(Resolve(path, targets, self._base.id)).paths

    def _bytes(self, path: str) -> Iterator[bytes]:
        offset = 0
        while data := self._client.call(ReadFile(path, self._base.id, offset)).data:
            offset += len(data)
            yield data


def _as_text(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#~]", r"\\\g<0>", " ".join(words.split()))


def _marked(text: str, quotations: Sequence[Range]) -> Markup:
    """Each quotation is highlighted, and has its start as its id. They may overlap."""
    ends = dict(quotations)
    parts, done, reach = [], 0, 0
    for start, following in zip(ends, [*ends, len(text)][1:], strict=True):
        reach = max(reach, ends[start])
        quoted = text[start : (end := min(reach, following))]
        mark = Markup('<mark id="q{}">{}</mark>').format(start, quoted)
        parts += [escape(text[done:start]), mark]
        done = end
    return Markup("").join([*parts, text[done:]])

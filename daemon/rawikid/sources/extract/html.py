"""Web pages, by their main text. What may be content stays: a lost fact costs more than a menu."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.html_blocks import parse_html, remove, remove_code, to_blocks
from rawikid.sources.extract.metadata import date_from, title_from
from rawikid.sources.text import decoded

_MAIN = "main, [role=main]"
_CONTENT = f"{_MAIN}, article"
# Marks that only serve the pointer: permalinks, edit links, and the numbers of references.
_CONTROLS = (
    ".headerlink, .header-anchor, .hash-link, .mw-editsection, .mw-cite-backlink, sup.reference, "
    ".sr-only, .visually-hidden, .screen-reader-text, .skip-link, .noprint, .katex-html"
)
_FURNITURE = (
    "nav, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=search], "
    "[role=dialog], [role=alertdialog], [role=menu], [role=menubar], [role=toolbar]"
)
# Inside an article these are its own title, notes and side remarks.
_FURNITURE_OUTSIDE = "header, footer, aside, [role=complementary]"
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|page|global|main)[-_]?)?(?:footer|masthead)|ads?|advert\w*|ad[-_]\w+|copyright"
    r"|(?:cookie|consent|gdpr|newsletter)s?[-_]?(?:banner|bar|notice|consent|popup|signup)"
)
# With these names, an element is furniture only if it is mostly links: a restaurant has a menu too.
_LINKS_NAME = re.compile(
    r"(?:^|[-_])(?:\w*nav\w*|\w*menu|sidebar|breadcrumbs?|crumbs?|header|footer|top-?bar|toolbar"
    r"|share|sharing|social|related|recommend\w*|pagination|pager|toc|catlinks|portlet)(?:$|[-_])"
)
_MOSTLY_LINKS = 0.5
_ONLY_LINKS = 0.75
_FEWEST_MENU_LINKS = 3
_LONGEST_MENU_LABEL = 20
# Whatever its markup says, an element with this share of the page's own words is the content.
_CONTENT_SHARE = 0.5
_DATES = (
    'meta[property="article:published_time"], meta[name=date], meta[itemprop=datePublished], '
    'meta[name="dc.date" i], meta[name=pubdate i]'
)


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    return replace(page_document(text, limits), encoding=encoding)


def page_document(text: str, limits: Limits, sheets: Sequence[str] = ()) -> Document:
    page = parse_html(text, limits, sheets)
    if page.body is None:
        return blocks.as_document([])
    remove_code(page.body)
    remove(page.body, _CONTROLS)
    found = to_blocks(_main_text(page.body), limits)
    if not found and (whole := parse_html(text, limits, sheets).body):
        found = to_blocks(whole, limits)
    dated = page.css_first(_DATES)
    date = date_from(dated.attributes.get("content")) if dated else None
    return blocks.as_document(found, _title(page, found), date)


def _title(page: LexborHTMLParser, found: list[str]) -> str:
    """The page's title, or its heading where the title only adds the name of the site."""
    element = page.css_first("title")
    title = title_from(element.text()) if element else ""
    heading = next((block[2:] for block in found if block.startswith("# ")), "")
    return heading if heading and title.startswith(heading) else title


def _main_text(body: LexborNode) -> LexborNode:
    words = _own_words(body)
    mains = (node for node in body.css(_MAIN) if _own_words(node) >= words * _CONTENT_SHARE)
    root = next(mains, body)
    contents = root.css(_CONTENT) if root == body else [root]
    inside = {
        node.mem_id for holder in (*contents, *root.css("section")) for node in holder.css("*")
    }
    holders = {
        ancestor.mem_id
        for node in [*root.css(_MAIN), *root.css("article h1")]
        for ancestor in _lineage(node)
    }
    marked = {node.mem_id for node in root.css(_FURNITURE)} | {
        node.mem_id
        for node in root.css(_FURNITURE_OUTSIDE)
        if node.mem_id not in inside and (contents or node.tag != "aside") and not _is_title(node)
    }
    # Innermost first, so that no removed element is visited.
    for node in reversed(
        root.css("div, ul, p, section, " + _FURNITURE + ", " + _FURNITURE_OUTSIDE)
    ):
        if node == root or node.mem_id in holders:
            continue
        suspect = node.mem_id in marked or _looks_like_furniture(node, node.mem_id in inside)
        if suspect and (node.tag in ("nav", "footer") or _own_words(node) < words * _CONTENT_SHARE):
            node.decompose()
    return root


def _lineage(node: LexborNode | None) -> list[LexborNode]:
    found = []
    while node is not None:
        found.append(node)
        node = node.parent
    return found


def _is_title(node: LexborNode) -> bool:
    """A header whose heading is no link to the home page is that of the text."""
    return node.tag == "header" and bool(node.css("h1")) and not node.css("h1 a, a h1")


def _looks_like_furniture(node: LexborNode, in_content: bool) -> bool:
    attributes = node.attributes
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}".lower().split()
    # A section's id is made from its heading, and a text may well have one on copyright.
    if node.tag != "section" and any(map(_FURNITURE_NAME.fullmatch, names)):
        return not (in_content and node.css("h1, h2, h3"))
    if node.tag == "aside" or any(map(_LINKS_NAME.search, names)):
        return _link_words(node) > _length(node) * _MOSTLY_LINKS and not node.css("h1")
    in_cell = node.parent is not None and node.parent.tag == "td"
    return not in_content and not in_cell and _is_bare_menu(node)


def _is_bare_menu(node: LexborNode) -> bool:
    """Short links and nothing else, which no heading or sentence introduces."""
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    if before is not None and before.tag in ("p", "h1", "h2", "h3", "h4", "h5", "h6"):
        return False
    links = len(node.css("a[href]"))
    return (
        links >= _FEWEST_MENU_LINKS
        and _length(node) * _ONLY_LINKS < _link_words(node) <= links * _LONGEST_MENU_LABEL
        and not node.css("h1, h2, h3, table")
    )


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _link_words(node: LexborNode) -> int:
    return sum(map(_length, node.css("a[href]")))


def _own_words(node: LexborNode) -> int:
    return _length(node) - _link_words(node)

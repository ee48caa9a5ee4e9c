"""The page's URLs. A path of a base is always percent-encoded, so any file name is safe in one."""

import posixpath
import re
import zlib
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from rawiki.protocol.compile import Evidence
from rawiki.protocol.search import Hit
from rawiki.protocol.wiki import Citation

Range = tuple[int, int]
QueryValue = str | int | Sequence[str] | None

# The id of the element that a link to a line or a passage scrolls to.
TARGET = "at"
_WIKI_OWN_FILES = ("wiki/index.md", "wiki/log.md", "wiki/schema.md")
_PLACE = re.compile(r"L(?P<line>\d{1,9})(?:-L?\d+)?|page=(?P<page>\d{1,9})")
# The first letters find a passage that has moved, and a checksum says that it is still the same.
_HEAD_CHARS = 12
# A quotation has its source's characters, but for spaces, backslashes and control codes.
LETTER = re.compile(r"[^\s\\\x00-\x1f\x7f-\x9f]")
PDF = "application/pdf"
# A browser gets to show these alone. Any other file is a download.
_SHOWN = {
    ".pdf": PDF,
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
    **{f".{kind}": f"image/{kind}" for kind in ("avif", "bmp", "gif", "jpeg", "png", "webp")},
}


def media_type(path: str) -> str | None:
    return _SHOWN.get(posixpath.splitext(path)[1].lower())


def is_article(path: str) -> bool:
    folded = path.lower()
    return path.startswith("wiki/") and folded.endswith(".md") and folded not in _WIKI_OWN_FILES


def with_query(address: str, **query: QueryValue) -> str:
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
    return f"{address}?{given}" if given else address


def url(kb: str, view: str, path: str = "", /, **query: QueryValue) -> str:
    address = f"/b/{quote(kb, safe='')}/{view}"
    return with_query(f"{address}/{quote(path)}" if path else address, **query)


def file_url(
    kb: str,
    path: str,
    line: int | None = None,
    page: int | None = None,
    marks: Sequence[Range] = (),
    quote: str = "",
) -> str:
    """Where a file is read, at a place in it. Marks follow the `quote` that they hold."""
    mark = ",".join(f"{start}-{end}" for start, end in marks)
    view = "read" if is_article(path) else "browse"
    was = recalled(quote) if mark else None
    address = url(kb, view, path, line=None if page else line, page=page, mark=mark, was=was)
    return f"{address}#{TARGET}" if marks or (line and not page) else address


def recalled(passage: str) -> str | None:
    """A short text by which a passage is known again."""
    letters = "".join(LETTER.findall(passage))
    checksum = zlib.crc32(letters.encode())
    return f"{checksum:08x}{len(letters)}-{letters[:_HEAD_CHARS]}" if letters else None


def anchored_url(kb: str, path: str, anchor: str) -> str:
    """The URL of a link's target, whose anchor is a line, a page or a heading."""
    if place := _PLACE.fullmatch(anchor):
        return file_url(kb, path, int(place["line"] or 0), int(place["page"] or 0))
    return file_url(kb, path) + (f"#{quote(heading_id(anchor))}" if anchor else "")


def heading_id(title: str) -> str:
    """GitHub's form, with a prefix that keeps a document from naming the page's own elements."""
    return "h-" + re.sub(r"[^\w\- ]", "", title.strip().lower()).replace(" ", "-")


def hit_url(hit: Hit) -> str:
    ranges = hit.highlights or [(0, len(hit.snippet))]
    marks = [(hit.offset + start, hit.offset + end) for start, end in ranges]
    return file_url(hit.kb_id, hit.path, hit.line, hit.page, marks)


def citation_url(kb: str, citation: Citation) -> str:
    start, end = citation.offset, citation.end
    marks = [] if start is None or end is None else [(start, end)]
    return file_url(kb, citation.path, citation.line, citation.page, marks, citation.quote)


def evidence_url(evidence: Evidence) -> str:
    marks = [(evidence.offset, evidence.offset + len(evidence.quote))]
    place = evidence.line, evidence.page, marks, evidence.quote
    return file_url(evidence.kb_id, evidence.path, *place)

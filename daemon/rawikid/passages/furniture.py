"""Telling boilerplate blocks from content, by structure and repetition and never by words."""

import re
from collections import defaultdict

from rawikid.passages.layout import SourceBlock
from rawikid.sources.document import Document
from rawikid.text.markdown.inline import links, replaced

# A line is running if it is this near an edge, in blocks, on this many pages.
_EDGE, _PAGES = 2, 3
_RUNNING_CHARS = 150
# A menu has at least this many links, and hardly a letter outside them.
_MENU_LINKS, _OTHER_LETTERS = 3, 2

_LEADER = re.compile(r"(?:\.{5}|(?:\. ){5}|…{3})[. …]{0,200}+\d{1,4}\s*$")
_DIGITS = re.compile(r"\d+")


def furniture_in(blocks: list[SourceBlock], document: Document) -> set[int]:
    """The start of each such block."""
    prose = [one for one in blocks if one.form == "prose" and one.text.rstrip()[-1:].isdigit()]
    contents = {block.start for block in prose if _LEADER.search(block.text[-220:])}
    return contents | _menus(blocks) | _running(blocks, document)


def _menus(blocks: list[SourceBlock]) -> set[int]:
    """Neighbouring blocks of nothing but links. A wiki's [[links]] are its writer's own lists."""
    found: set[int] = set()
    row: list[int] = []
    count = 0
    for block in (*blocks, SourceBlock(0, "")):
        if number := _only_links(block):
            row.append(block.start)
            count += number
        elif row:
            found.update(row if count >= _MENU_LINKS else ())
            row, count = [], 0
    return found


def _only_links(block: SourceBlock) -> int:
    if block.form != "prose" or "](" not in block.text or "[" not in block.text.lstrip()[:6]:
        return 0
    found = [link for link in links(block.text) if not link.wikilink]
    rest = replaced(block.text, [(link.start, link.end, "") for link in found])
    return len(found) if sum(map(str.isalnum, rest)) <= _OTHER_LETTERS else 0


def _running(blocks: list[SourceBlock], document: Document) -> set[int]:
    """Short lines at the edge of many pages, the same but for their numbers."""
    if len(document.pages) < _PAGES:
        return set()
    pages = [document.page_at(block.start) for block in blocks]
    places: dict[str, dict[int | None, int]] = defaultdict(dict)
    for at, block in enumerate(blocks):
        inner = _EDGE <= at < len(blocks) - _EDGE and pages[at - _EDGE] == pages[at + _EDGE]
        captions = at + 1 < len(blocks) and blocks[at + 1].form == "table"
        if block.form == "prose" and len(block.text) <= _RUNNING_CHARS and not (inner or captions):
            places[_DIGITS.sub("", block.text).strip()][pages[at]] = block.start
    least = max(_PAGES, len(document.pages) // 4)
    return {start for seen in places.values() if len(seen) >= least for start in seen.values()}

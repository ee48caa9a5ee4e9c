"""Pages of lines to Markdown. A sentence that crosses a page's end stays one sentence."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise, repeat

from msgspec.structs import replace

from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.layout.columns import in_reading_order
from rawikid.sources.extract.layout.cover import filled_in_name, largest_heading
from rawikid.sources.extract.layout.lines import (
    BULLET,
    Line,
    Page,
    PageTable,
    Rule,
    mended,
    same_size,
    weight,
)
from rawikid.sources.extract.layout.margins import clear_margins, without_line_numbers
from rawikid.sources.extract.layout.paragraphs import (
    LEADER,
    PageParagraph,
    carries_over,
    paragraphs_of,
    typography_of,
)
from rawikid.sources.extract.layout.tables import continuation, with_tables
from rawikid.sources.extract.metadata import title_from
from rawikid.text.wrapping import is_wide

_LONGEST_CAPTION = 200
_TICKS = {"☐": "- [ ]", "☑": "- [x]", "☒": "- [x]"}
_MONOSPACE_WIDTH = 0.6
_DEEPEST_INDENT = 40
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"[^\W\d_][\w-]{0,60}(?=[-‐]$)")
# A hyphen after one of these is nearly always the writer's, not the typesetter's.
_COMPOUND_STARTS = frozenset({"well", "self", "non", "above", "third", "long", "short", "cross"})
# "in" and "to" are words too, and start many that are broken.
_SHORTEST_COMPOUND_PART = 4


def reflow(pages: list[Page], rules: Sequence[list[Rule]] = ()) -> Document:
    """`rules` has those of each page, where they are known."""
    pages = list(map(with_tables, map(without_line_numbers, pages), chain(rules, repeat([]))))
    pages = list(map(in_reading_order, clear_margins(pages)))
    usual = typography_of(pages)
    flows = [paragraphs_of([one for one in page if not one.aside], usual) for page in pages]
    for flow, following in pairwise(flows):
        _continue_table(flow, following)
    cover = flows[0] if flows else []
    if name := filled_in_name(pages[0], cover, usual.size) if cover else None:
        for other in cover:
            other.kind = "text" if other.kind == "heading" else other.kind
        name.kind = "heading"
    name = name or largest_heading(cover, usual.size)
    writer = _Writer(pages, flows)
    carried = False
    for page, flow, following in zip(pages, flows, [*flows[1:], []], strict=False):
        asides = paragraphs_of([line for line in page if line.aside], usual)
        carries = (
            bool(flow and following)
            and following[0].kind == "text"
            and carries_over(flow[-1], following[0].lines[0])
            and not (carried and asides and len(flow) == 1)
        )
        # Asides go ahead of a paragraph that is to be continued.
        cut = len(flow) - carries
        writer.add_page([*flow[:cut], *asides, *flow[cut:]], carried)
        carried = carries
    title = title_from(writer.unwrapped(name.lines)) if name else ""
    return Document(writer.text(), title, tuple(writer.starts), markdown=True, own_lines=False)


def _continue_table(flow: list[PageParagraph], following: list[PageParagraph]) -> None:
    """Give a table that goes on in the next page its header and its caption again."""
    if not flow or not following:
        return
    before, line = flow[-1].lines[0].table, following[0].lines[0]
    if before and line.table and (table := continuation(before, line.table)):
        following[0].lines[0] = replace(line, table=table)
        following[:0] = [
            one
            for one in flow[-2:-1]
            if one.kind == "text" and sum(map(weight, one.lines)) < _LONGEST_CAPTION
        ]


class _Writer:
    def __init__(self, pages: list[Page], flows: list[list[PageParagraph]]) -> None:
        self.starts: list[int] = []
        self._pieces: list[str] = []
        self._length = 0
        self._vocabulary = {word for page in pages for word in _whole_words(page)}
        self._sizes: list[float] = []
        sizes = {one.lines[0].size for flow in flows for one in flow if one.kind == "heading"}
        for size in sorted(sizes, reverse=True):
            if not self._sizes or not same_size(size, self._sizes[-1]):
                self._sizes.append(size)

    def text(self) -> str:
        return "".join(self._pieces) + ("\n" if self._pieces else "")

    def add_page(self, paragraphs: list[PageParagraph], carried: bool) -> None:
        texts = list(filter(None, map(self._block, paragraphs)))
        if texts and self._pieces:
            last = self._pieces.pop()
            ending = self._open_end(last, texts[0]) if carried else last + "\n\n"
            self._length += len(ending) - len(last)
            self._pieces.append(ending)
        self.starts.append(self._length)
        if texts:
            self._pieces.append(blocks.joined(texts))
            self._length += len(self._pieces[-1])

    def _block(self, paragraph: PageParagraph) -> str:
        lines = paragraph.lines
        if table := lines[0].table:
            return _table(table)
        if paragraph.kind == "code":
            return blocks.code(_indented(lines))
        text = LEADER.sub(" … ", self.unwrapped(lines))
        if paragraph.kind == "heading":
            return blocks.heading(text, sum(size >= lines[0].size for size in self._sizes))
        if bullet := BULLET.match(text):
            return blocks.item(blocks.paragraph(text[bullet.end() :]), _TICKS.get(text[0], "-"))
        return blocks.paragraph(text)

    def unwrapped(self, lines: list[Line]) -> str:
        texts = [line.text for line in lines]
        return mended("".join(map(self._open_end, texts, texts[1:])) + texts[-1])

    def _open_end(self, before: str, after: str) -> str:
        """A line, ended so that the next can follow it directly."""
        if before.endswith("\u00ad"):
            return before[:-1]
        if broken := _BROKEN_WORD.search(before[-64:]):
            return before if self._is_compound(broken[0], after) else before[:-1]
        in_word = before.endswith(("-", "–", "—", "/")) and before[-2:-1] != " "
        tight = is_wide(before[-1]) or is_wide(after[0])
        return before if in_word or tight else before + " "

    def _is_compound(self, start: str, after: str) -> bool:
        """Whether a hyphen at a line's end belongs to the word, judged by the document's words."""
        rest = _WORD.match(after)
        if not rest or (after[0].isupper() and not start.isupper()) or is_wide(after[0]):
            return True
        start, end = start.lower(), rest[0].lower()
        if start + end in self._vocabulary:
            return False
        both_are_words = all(
            len(part) >= _SHORTEST_COMPOUND_PART and part in self._vocabulary
            for part in (start, end)
        )
        known = f"{start}-{end}" in self._vocabulary or start in _COMPOUND_STARTS
        return known or both_are_words or "-" in start


def _table(table: PageTable) -> str:
    if not table.names and all(
        len(row) == 2 and row[0].endswith((":", "：")) for row in table.rows
    ):
        return blocks.joined(blocks.paragraph(" ".join(row)) for row in table.rows)
    half = len(table.names) // 2
    if half > 1 and table.names[:half] == table.names[half:]:  # one table, set in two columns
        rows = [*(row[:half] for row in table.rows), *(row[half:] for row in table.rows)]
        return blocks.table(rows, table.names[:half])
    return blocks.table(table.rows, table.names)


def _whole_words(page: Page) -> list[str]:
    text = "\n".join(line.text for line in page).lower()
    return _WORD.findall(re.sub(r"(?<!\S)\S*+(?<=[-‐\u00ad])\n\S*", " ", text))


def _indented(lines: list[Line]) -> str:
    margin = min(line.left for line in lines)
    indents = (round((line.left - margin) / (line.size * _MONOSPACE_WIDTH)) for line in lines)
    return "\n".join(
        " " * min(indent, _DEEPEST_INDENT) + line.text
        for indent, line in zip(indents, lines, strict=True)
    )

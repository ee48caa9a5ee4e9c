"""The pieces of a passage that can answer a question: sentences, rows, lists and commands.

The compiler wants only prose that stands alone. An answer is as often a row of a table, the items
after a colon, or a line of code.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import msgspec
from msgspec.structs import replace

from rawikid.sources.document import Document, Source
from rawikid.sources.extract import suffix_of
from rawikid.sources.paragraphs import plain_paragraphs
from rawikid.text import lexicon, tables
from rawikid.text.breaks import last_break
from rawikid.text.markdown.front_matter import body_start
from rawikid.text.markdown.landmarks import Landmark, landmarks
from rawikid.text.markdown.paragraphs import Paragraph, markdown_parts
from rawikid.text.sentences import is_ended, sentence_spans
from rawikid.text.spellings import spelled_things
from rawikid.text.wording import as_read

# More than this is no longer an answer, but the document again.
LONGEST = 700
# A passage may begin or end inside a sentence, a table or a list, so this much around it is read.
_MARGIN = 3000
_MOST_CODE_LINES = 10
_LONGEST_LEAD_IN = 160
# An item this short with no full stop is the name of what stands below it.
_LONGEST_LABEL = 80

# The members of a JSON object up to a nested one; a line with the indented lines under it.
_OBJECT = re.compile(rf"[^\s{{}}\[\],][^{{}}]{{0,{LONGEST}}}")
_SETTING = re.compile(rf"\S.{{0,{LONGEST}}}(?:\n[ \t]+\S.{{0,100}}){{0,6}}")
_LINE = re.compile(rf"\w.{{0,{LONGEST}}}")
_LEANING = lexicon.pattern("leaning")


class Piece(msgspec.Struct, frozen=True):
    """`text` is the document's from `start` to `end`, as it reads.

    `lead_in` opens its list or its table, and `earlier` is what its paragraph has said so far.
    `before` is the sentence that it needs in front, when it opens with "it" or "however".
    """

    start: int
    end: int
    text: str
    headings: tuple[str, ...] = ()
    lead_in: str = ""
    earlier: str = ""
    before: "Piece | None" = None
    row: tables.Row | None = None


class Cutter:
    """Cuts passages of one source into pieces, and reads only what lies around each."""

    def __init__(self, source: Source) -> None:
        self._source, self._text = source, source.document.standing()
        self._markdown = source.document.markdown

    def pieces(self, start: int, end: int) -> list[Piece]:
        """Those that lie, at least in part, between two offsets."""
        text, path = self._text, self._source.path
        first = text.rfind("\n", 0, max(start - _MARGIN, 0)) + 1
        first = max(first, start - 2 * _MARGIN)
        last = min(end + _MARGIN, len(text))
        if self._markdown:
            found = self._of_markdown(start, end, last)
        elif suffix_of(path) in (".csv", ".tsv"):
            rows = tables.delimited_rows(text, self._near(tables.delimited_table(text), start, end))
            found = (Piece(row.start, row.end, row.text, row=row) for row in rows)
        elif self._source.document.tabular:
            found = _records(text, first, last, _OBJECT if "json" in suffix_of(path) else _SETTING)
        else:
            found = self._of_plain(first, last, start, end)
        return [piece for piece in found if piece.end > start and piece.start < end]

    def _near(self, table: tables.Table, start: int, end: int) -> tables.Table:
        first = max(table.start, self._text.rfind("\n", 0, start) + 1)
        stop = self._text.find("\n", end, table.end)
        return replace(table, start=first, end=table.end if stop < 0 else stop)

    @cached_property
    def _headings(self) -> list[Landmark]:
        marks = landmarks(self._text, body_start(self._text))
        return [mark for mark in marks if mark.kind == "heading"]

    def _of_markdown(self, start: int, end: int, last: int) -> Iterator[Piece]:
        starts = [heading.start for heading in self._headings]
        opening, closing = bisect_right(starts, start), bisect_right(starts, end)
        first = starts[opening - 1] if opening else 0
        last = min([last, *starts[closing : closing + 1]])

        def trail(offset: int) -> tuple[str, ...]:
            above: list[Landmark] = []
            for heading in reversed(self._headings[: bisect_right(starts, offset)]):
                above += [heading] * (not above or heading.level < above[-1].level)
            return tuple(heading.words for heading in reversed(above))

        parts = [
            replace(part, offset=first + part.offset)
            for part in markdown_parts(self._text[first:last])
        ]
        near = [part for part in parts if part.offset + len(part.text) > start - _MARGIN]
        headed = [
            replace(part, headings=tuple(dict.fromkeys(trail(part.offset) + part.headings)))
            for part in near
        ]
        return self._of_parts(headed, start, end)

    def _of_plain(self, first: int, last: int, start: int, end: int) -> Iterator[Piece]:
        text = self._text
        rows = list(tables.spaced_rows(text, first, last))
        rest = list(text[first:last])
        for row in rows:
            rest[row.start - first : row.end - first] = " " * (row.end - row.start)
        parts = [
            replace(part, offset=first + part.offset)
            for part in plain_paragraphs(Document("".join(rest)))
            if any(map(str.isalpha, part.text))
        ]
        yield from self._of_parts(parts, start, end)
        for part in parts:
            at = part.offset - first
            rest[at : at + len(part.text)] = " " * len(part.text)
        # A line of a form, such as a name and its value, looks like a heading or a table.
        lines = (line for line in _LINE.finditer("".join(rest)) if not line[0].isalpha())
        others = [Piece(first + m.start(), first + m.end(), as_read(m[0], False)) for m in lines]
        for piece in [*others, *(Piece(r.start, r.end, r.text, row=r) for r in rows)]:
            above = [part for part in parts if part.offset < piece.start][-2:]
            if piece.row or any(map(str.isdigit, piece.text)) & any(map(str.isalpha, piece.text)):
                closings = [self._last_sentence(part) for part in above]
                # The names of the columns may stand between a table and its caption.
                caption = next(filter(_leads, reversed(closings)), "".join(closings[-1:]))
                yield replace(piece, headings=above[-1].headings if above else (), lead_in=caption)

    def _of_parts(self, parts: Sequence[Paragraph], start: int, end: int) -> Iterator[Piece]:
        lead_ins: dict[int, str] = {}  # by the depth of the list that each opens
        inner: dict[tuple[str, ...], str] = {}  # an article's number or a question heads its text
        previous: Piece | None = None
        for place, part in enumerate(parts):
            if place and parts[place - 1].headings != part.headings:
                lead_ins, previous = {}, None
            if division := self._division(part):
                inner[part.headings] = division
            headings = (*part.headings, *filter(None, [inner.get(part.headings)]))
            goes_on = part.form != "prose" or bool(part.depth and part.aside)
            lead_ins = {
                depth: one for depth, one in lead_ins.items() if depth < part.depth + goes_on
            }
            opening = (
                one for at, one in lead_ins.items() if at or part.form != "prose" or _leads(one)
            )
            frame = Piece(0, 0, "", headings, " ".join(opening))
            if part.form == "table":
                yield from self._rows(part, frame, start, end)
            elif part.form == "code":
                if not place or parts[place - 1].form != "prose":
                    yield replace(frame, start=part.offset, end=_end(part), text=self._read(part))
            elif found := list(self._sentences(part, frame)):
                closing = found[-1]
                if not goes_on:
                    opens = _leads(closing.text) or not part.depth
                    lead_ins[part.depth] = (
                        closing.text[-_LONGEST_LEAD_IN:]
                        if opens
                        else found[0].text[:_LONGEST_LEAD_IN]
                    )
                if closing.text.endswith(("?", "？")) and not part.depth:
                    inner[part.headings] = closing.text
                found[-1] = self._with_what_follows(closing, part, parts[place + 1 : place + 30])
                for piece in found:
                    if previous and _LEANING.match(piece.text):
                        piece = replace(piece, before=replace(previous, before=None))
                    previous = piece
                    if any(map(str.isalnum, piece.text)) and piece.text[-1] not in "?？:：":
                        yield piece

    def _division(self, part: Paragraph) -> str:
        """The 第四十七条 or "Article 47" with which a paragraph's line opens."""
        begins = self._text.rfind("\n", 0, part.offset) + 1
        line = self._text[begins : begins + 24].lstrip(" \t\u3000*")
        things = spelled_things(line) if line.startswith(("第", "Art", "Sec", "§")) else []
        opening = (thing for thing in things if thing.kind == "division" and not thing.start)
        return next((line[: thing.end] for thing in opening), "")

    def _rows(self, part: Paragraph, frame: Piece, start: int, end: int) -> Iterator[Piece]:
        for table in tables.pipe_tables(part.text):
            placed = replace(table, start=part.offset + table.start, end=part.offset + table.end)
            for row in tables.pipe_rows(self._text, self._near(placed, start, end)):
                yield replace(frame, start=row.start, end=row.end, text=row.text, row=row)

    def _sentences(self, part: Paragraph, frame: Piece) -> Iterator[Piece]:
        earlier = ""
        for start, end in _spans(part.text):
            text = as_read(part.text[start:end], self._markdown)
            start, end = part.offset + start, part.offset + end
            yield replace(frame, start=start, end=end, text=text, earlier=earlier)
            earlier = f"{earlier} {text}".lstrip()[-2 * LONGEST :]

    def _last_sentence(self, part: Paragraph) -> str:
        spans = list(_spans(part.text))[-1:]
        return as_read(part.text[slice(*spans[0])], False)[-_LONGEST_LEAD_IN:] if spans else ""

    def _with_what_follows(self, piece: Piece, own: Paragraph, rest: Sequence[Paragraph]) -> Piece:
        """A sentence that leads in to a list or a command says nothing without it."""
        lines, end = [piece.text], piece.end
        for part in _led_in(piece, own, [one for one in rest if one.headings == own.headings]):
            roomy = part.form == "code" or self._markdown
            if _end(part) - piece.start > LONGEST * (1 + roomy):
                lines.append("…")
                break
            lines.append("- " * (part.depth > own.depth) + self._read(part))
            end = _end(part)
        return replace(piece, end=end, text="\n".join(lines))

    def _read(self, part: Paragraph) -> str:
        if part.form != "code":
            return as_read(part.text, self._markdown)
        lines = [line.strip() for line in part.text.split("\n") if line.strip()]
        shown = [line if "`" in line else f"`{line}`" for line in lines[:_MOST_CODE_LINES]]
        return "\n".join(shown + ["…"] * (len(lines) > _MOST_CODE_LINES))


def _led_in(piece: Piece, own: Paragraph, rest: Sequence[Paragraph]) -> Iterable[Paragraph]:
    if not rest or rest[0].form == "table":
        return ()
    leads = _leads(piece.text)
    if rest[0].form == "code":
        return rest[:1] if leads or not is_ended(piece.text) or not own.depth else ()
    is_label = not (is_ended(piece.text) or piece.earlier) and len(piece.text) <= _LONGEST_LABEL
    if rest[0].depth <= own.depth:
        goes_on = rest[0].depth == own.depth and (rest[0].aside or not own.depth)
        goes_on &= len(list(_spans(rest[0].text))) == 1 or bool(own.depth)
        return rest[:1] if goes_on and (leads or (is_label and own.depth)) else ()
    ends = (at for at, part in enumerate(rest) if part.depth <= own.depth or part.form == "table")
    return rest[: next(ends, len(rest))] if leads or (is_label and own.depth) else ()


def _leads(text: str) -> bool:
    return text.endswith((":", "："))


def _end(part: Paragraph) -> int:
    return part.offset + len(part.text.rstrip())


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(text):
        while start < end:
            is_long = end - start > LONGEST
            stop = last_break(text, start + LONGEST // 2, start + LONGEST) if is_long else end
            yield start, stop
            start = stop


def _records(text: str, first: int, last: int, record: re.Pattern[str]) -> Iterator[Piece]:
    for found in record.finditer(text, first, last):
        body = found[0].rstrip(" \t\n,:[")
        yield Piece(
            found.start(), found.start() + len(body), " ".join(body.replace('"', "").split())
        )

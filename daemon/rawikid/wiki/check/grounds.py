"""The whole sentences that a quotation stands in, with what a reader needs to understand them."""

import re
from bisect import bisect_right
from functools import cached_property

import msgspec

from rawikid.sources.document import Source
from rawikid.sources.paragraphs import plain_paragraphs, stated_part
from rawikid.text.markdown.paragraphs import Paragraph, markdown_parts
from rawikid.text.sentences import sentence_spans
from rawikid.text.tables import (
    Row,
    Table,
    delimited_rows,
    delimited_table,
    pipe_rows,
    pipe_tables,
    spaced_rows,
)
from rawikid.text.wording import as_read

# A text with no full stops is read this far on either side of a quotation.
_REACH = 1500
_CONTEXT_CHARS = 400
# A table's unit is named above it, at most a page away.
_SCALE_REACH = 4000
_SCALE_NOTE = re.compile(
    r"(?i:\bin (?P<word>thousand|million|billion)s\b(?! of (?!dollars|euros|pounds|yuan|shares)))"
    r"|(?P<zeros>(?<![\d,.])000)(?:['’]?s? omitted|['’]?s?\))"
    r"|单位[:：] ?(?:人民币|美元)?(?P<han>百万|[千万亿])"
)


class Sentence(msgspec.Struct, frozen=True):
    """A sentence, row or line as it reads. A row is `named` with its columns too.

    It is `quoted` if the quotation takes in all of it.
    """

    text: str
    start: int
    end: int
    quoted: bool
    named: str = ""


class Ground(msgspec.Struct, frozen=True):
    """`before` is the sentence that leads up to these. `scale` is the word that a table's figures
    leave out, such as "thousand"."""

    source: Source
    quote: str
    sentences: tuple[Sentence, ...]
    headings: tuple[str, ...] = ()
    before: str = ""
    scale: str = ""

    @property
    def text(self) -> str:
        return " ".join(one.named or one.text for one in self.sentences)

    @property
    def setting(self) -> str:
        """The source's title and the headings above."""
        return ", ".join(dict.fromkeys(filter(None, (self.source.title, *self.headings))))


class Grounds:
    """Finds them in one source."""

    def __init__(self, source: Source) -> None:
        self._source, self._document = source, source.document

    @cached_property
    def _parts(self) -> list[Paragraph]:
        document = self._document
        if document.markdown:
            return list(markdown_parts(document.text))
        return [] if document.tabular else list(plain_paragraphs(document))

    def of(self, start: int, end: int, quote: str) -> Ground:
        parts = self._parts
        first = max(bisect_right(parts, start, key=lambda part: part.offset) - 1, 0)
        last = bisect_right(parts, end - 1, key=lambda part: part.offset)
        sentences: list[Sentence] = []
        before = ""
        for place in range(first, last):
            if parts[place].form == "prose":
                spans = self._spans(parts[place], start, end)
                inside = [span for span in spans if span[0] < end and start < span[1]]
                if inside and not sentences:
                    before = self._before(place, spans[: spans.index(inside[0])])
                sentences += (self._sentence(parts[place], *span, start, end) for span in inside)
            elif start < parts[place].offset + len(parts[place].text):
                stop = parts[place].offset + len(parts[place].text.rstrip())
                sentences += self._lines(max(start, parts[place].offset), min(end, stop))
        sentences = sentences or self._lines(start, end)
        headings = parts[first].headings if first < last else ()
        return Ground(self._source, quote, tuple(sentences), headings, before, self._scale(start))

    def _spans(self, part: Paragraph, start: int, end: int) -> list[tuple[int, int]]:
        """The sentences of a paragraph, as far as they are within reach."""
        base, text = stated_part(part)
        first = max(0, start - base - _REACH)
        near = text[first : max(0, end - base + _REACH)]
        return [(base + first + a, base + first + b) for a, b in sentence_spans(near)]

    def _sentence(self, part: Paragraph, first: int, last: int, start: int, end: int) -> Sentence:
        def read(begin: int, stop: int) -> str:
            words = part.text[max(begin, first) - part.offset : min(stop, last) - part.offset]
            return as_read(words, self._document.markdown)

        text = read(first, last)
        left_out = "" if start <= first and last <= end else read(first, start) + read(end, last)
        return Sentence(text, first, last, not any(map(str.isalnum, left_out)))

    def _before(self, place: int, earlier: list[tuple[int, int]]) -> str:
        """The sentence before in the paragraph, or the line that opens its list."""
        part = self._parts[place]
        if earlier:
            text = part.text[earlier[-1][0] - part.offset : earlier[-1][1] - part.offset]
        else:
            above = (self._parts[at] for at in range(place - 1, -1, -1))
            opener = next((one for one in above if one.depth < part.depth or not one.depth), None)
            if not opener or opener.form != "prose" or opener.headings != part.headings:
                return ""
            text = opener.text[-_REACH:]
            text = text[max((a for a, _ in sentence_spans(text)), default=0) :]
        return as_read(text, self._document.markdown)[-_CONTEXT_CHARS:]

    def _lines(self, start: int, end: int) -> list[Sentence]:
        text, markdown = self._document.text, self._document.markdown
        floor = max(0, start - _REACH)
        first = max(text.rfind("\n", floor, start) + 1, floor)
        last = end + len(text[end : end + _REACH].partition("\n")[0])
        rows = {text.rfind("\n", 0, row.start) + 1: row.text for row in self._rows(first, last)}
        found = []
        for line in text[first:last].split("\n"):
            left_out = line[: max(0, start - first)] + line[max(0, end - first) :]
            if words := as_read(line, markdown):
                quoted = not any(map(str.isalnum, left_out))
                found.append(Sentence(words, first, first + len(line), quoted, rows.get(first, "")))
            first += len(line) + 1
        return found

    def _rows(self, first: int, last: int) -> list[Row]:
        document, text = self._document, self._document.text
        if document.markdown:
            above = (one for one in pipe_tables(text) if one.start <= first < one.end)
            table = next(above, None)
            return list(pipe_rows(text, Table(first, last, table.header))) if table else []
        if document.tabular:
            header = delimited_table(text).header
            return list(delimited_rows(text, Table(first, last, header)))
        rows = spaced_rows(text, max(0, first - _SCALE_REACH), last + _CONTEXT_CHARS)
        return [row for row in rows if first <= row.start < last]

    @cached_property
    def _scale_notes(self) -> list[re.Match[str]]:
        return list(_SCALE_NOTE.finditer(self._document.text))

    def _scale(self, start: int) -> str:
        above = bisect_right(self._scale_notes, start, key=lambda note: note.end())
        if above and (note := self._scale_notes[above - 1]).start() >= start - _SCALE_REACH:
            return "thousand" if note["zeros"] else (note["word"] or note["han"]).lower()
        return ""

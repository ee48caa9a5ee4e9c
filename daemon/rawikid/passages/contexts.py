"""Reading a document's blocks in order, to give each its context."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import msgspec
from msgspec.structs import replace

from rawikid.passages.labels import Label, opening_label, speakers_among
from rawikid.passages.layout import SourceBlock
from rawikid.passages.passage import PassageContext
from rawikid.sources.document import Source
from rawikid.text.dates import find_dates
from rawikid.text.markdown.reading import as_read
from rawikid.text.plain import shortened
from rawikid.text.sentences import is_ended, sentence_spans
from rawikid.text.spellings import spelled_things

_HEADING_CHARS, _LEAD_IN_CHARS = 200, 240
# An "Article 47" at the start of a paragraph heads it, below all other headings.
_DIVISION_LEVEL = 9
_DIVISION_OPENS = ("第", "Art", "Sec", "§")
_YEAR_REACH = len("September 30, 2026")
_AFTER_ENTRY_DATE = re.compile(r"[*_\]]*+(?:\s*[:：|—–]|\s+-\s)")
_YEAR = re.compile(r"[12]\d{3}")
_ADDRESS = re.compile(r"\s*\\?[<(]?[^\s<>()]+@\S+\s*$")
_MAIL = (".eml", ".mbox")


class Placed(msgspec.Struct, frozen=True, gc=False):
    """A block whose own words begin `skip` characters in. `group` is its paragraph or its list."""

    block: SourceBlock
    context: PassageContext
    group: int
    skip: int = 0
    is_field: bool = False


def in_context(blocks: list[SourceBlock], source: Source) -> Iterator[Placed]:
    labels = [
        opening_label(one.text) if one.form == "prose" and not one.depth else None for one in blocks
    ]
    pairs = list(zip(labels, blocks, strict=True))
    speakers: set[str] = set()
    for is_prose, run in groupby(pairs, lambda pair: _may_be_speech(pair[1])):
        if is_prose:
            speakers |= speakers_among((label, block.text) for label, block in run)
    reader = _ContextReader(source, speakers)
    return (reader.read(block, label) for label, block in pairs)


def _may_be_speech(block: SourceBlock) -> bool:
    return block.form == "prose" and not (block.depth or block.quoted)


class _ContextReader:
    def __init__(self, source: Source, speakers: set[str]) -> None:
        self._speakers, self._markdown = speakers, source.document.markdown
        self._is_mail = source.path.lower().endswith(_MAIL)
        name = source.path.partition("/")[2].rsplit(".", 1)[0]
        self._whole = PassageContext(
            source.document.title[:_HEADING_CHARS], name, source.document.date
        )
        self._sections: dict[
            int, PassageContext
        ] = {}  # by the level of the heading that opens each
        self._section = self._whole
        self._below = 0  # the end of the last heading, which may be a paragraph's first line
        self._turn: Placed | None = None
        self._before: list[SourceBlock] = []  # the last runs of prose, outside lists
        self._items: dict[int, SourceBlock] = {}  # the open items, by depth
        self._opening = lru_cache(8)(self._read_opening)
        self._list: tuple[int, str] | None = None  # the open list's start and lead-in
        self._table = ("", "")  # the last table's header and caption
        self._fields: int | None = None  # where the open row of fields starts

    def read(self, block: SourceBlock, label: Label | None) -> Placed:
        if block.form == "heading":
            self._open(block.level, block.words)
            self._below = block.end
            return Placed(block, self._section, block.start)
        if block.depth:
            return self._item(block)
        self._list = None
        if block.form == "prose":
            placed = self._prose(block, label)
            self._before = [*self._before[-1:], replace(block, text=block.text[placed.skip :])]
            return placed
        lead_in = self._lead_in() if block.form == "code" else self._caption(block)
        self._before, self._turn, self._fields = [], None, None
        return Placed(block, replace(self._section, lead_in=lead_in), block.start)

    def _open(self, level: int, words: str) -> None:
        self._sections = {at: one for at, one in self._sections.items() if at < level}
        above = next(reversed(self._sections.values()), self._whole)
        headings = (*above.headings, words[:_HEADING_CHARS]) if words else above.headings
        date = _day_in(words, above) or above.date
        self._section = self._sections[level] = replace(above, headings=headings, date=date)
        self._before, self._turn, self._list, self._fields = [], None, None, None
        self._table = ("", "")

    def _prose(self, block: SourceBlock, label: Label | None) -> Placed:
        if block.text.lstrip(" \t\u3000*").startswith(_DIVISION_OPENS):
            self._division(block.text.lstrip(" \t\u3000*")[:24])
        fields, self._fields = self._fields, None
        if label and (label.name in self._speakers or not label.name):
            date = label.date or self._section.date
            context = replace(self._section, speaker=label.name, time=label.time, date=date)
            self._turn = Placed(block, context, block.start, label.end)
            return self._turn
        if turn := self._turn:
            is_silent = not turn.block.text[turn.skip :].strip()
            if is_silent or turn.block.paragraph == block.paragraph:
                self._turn = replace(turn, block=block, skip=0)
                return self._turn
            self._turn = None
        if label and (value := block.text[label.end :].strip()):
            self._note_field(label.name, value)
            self._fields = block.start if fields is None else fields
            return Placed(block, self._section, self._fields, is_field=True)
        return Placed(block, self._of_entry(block), max(block.paragraph, self._below))

    def _division(self, opening: str) -> None:
        for thing in spelled_things(opening)[:1]:
            # Not the "Section 230 protects" of a sentence.
            is_label = not opening[thing.end :].lstrip()[:1].islower()
            if thing.kind == "division" and not thing.start and is_label:
                self._open(_DIVISION_LEVEL, opening[: thing.end])

    def _note_field(self, name: str, value: str) -> None:
        """A message's From and Date hold until the next heading."""
        if name == "From" and (self._is_mail or "@" in value):
            sender = as_read(_ADDRESS.sub("", value[:_HEADING_CHARS]) or value, self._markdown)
            self._section = replace(self._section, speaker=sender.strip('"<>'))
        elif name == "Date" and (day := _day_in(value[:_HEADING_CHARS], self._section)):
            self._section = replace(self._section, date=day)

    def _of_entry(self, block: SourceBlock) -> PassageContext:
        """A paragraph or an item may open with its own day. What mail quotes is another's."""
        context = self._section
        if block.quoted and context.speaker:
            context = replace(context, speaker="")
        if _YEAR.search(opening := block.text.lstrip(" *_[")[:40], 0, _YEAR_REACH):
            for date in find_dates(opening)[:1]:
                if date.is_whole and not date.start and _AFTER_ENTRY_DATE.match(opening, date.end):
                    return replace(context, date=date.iso)
        return context

    def _item(self, block: SourceBlock) -> Placed:
        if self._list is None:
            self._list, self._items = (block.start, self._lead_in()), {}
            self._before, self._turn, self._fields = [], None, None
        start, lead_in = self._list
        within = block.depth + (not block.mark and block.form != "prose")
        if block.mark:
            self._items = {at: one for at, one in self._items.items() if at < block.depth}
            self._items[block.depth] = block
        if parents := [self._opening(one.text) for at, one in self._items.items() if at < within]:
            lead_in = " ".join(filter(None, (lead_in, *parents)))[-2 * _LEAD_IN_CHARS :]
        context = self._of_entry(block)
        return Placed(block, replace(context, lead_in=lead_in) if lead_in else context, start)

    def _read_opening(self, item: str) -> str:
        text = item.lstrip()[: 2 * _LEAD_IN_CHARS]
        start, end = next(sentence_spans(text), (0, 0))
        return shortened(as_read(text[start:end], self._markdown), _LEAD_IN_CHARS)

    def _closing(self, block: SourceBlock) -> str:
        text = block.text[-4 * _LEAD_IN_CHARS :]
        spans = list(sentence_spans(text))[-1:]
        return as_read(text[slice(*spans[0])], self._markdown)[-_LEAD_IN_CHARS:] if spans else ""

    def _lead_in(self) -> str:
        """A sentence with a stop is complete without what follows."""
        closing = self._closing(self._before[-1]) if self._before else ""
        return "" if is_ended(closing) and closing[-1] not in "?？" else closing

    def _caption(self, block: SourceBlock) -> str:
        """The sentence before, and the one before that if the first gives only a unit."""
        header = "".join(block.text.partition("\n")[0].split())
        header = "\t".join(block.rows[0].names) if block.rows else header
        closings = [self._closing(one) for one in self._before]
        is_short = bool(closings) and not is_ended(closings[-1]) and len(closings[-1]) < 100
        caption = " ".join(closings if is_short else closings[-1:])
        if header == self._table[0] and not (caption and is_ended(caption.replace(":", "."))):
            caption = " ".join(dict.fromkeys(filter(None, (self._table[1], caption))))
        else:
            self._table = header, caption
        return caption


def _day_in(words: str, above: PassageContext) -> str | None:
    """The one day that a heading names. Its year may stand in a heading above."""
    dates = [date for date in find_dates(words) if date.day]
    if len(dates) != 1:
        return None
    if dates[0].year:
        return dates[0].iso
    years = _YEAR.findall(" ".join((above.name, above.title, *above.headings)))
    return f"{years[-1]}{dates[0].iso[1:]}" if years else None

"""A source's passages as extracts: the pieces that can each be one claim."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.passages import Passage, PassageContext, joined
from rawikid.sources.document import Source
from rawikid.text import lexicon
from rawikid.wiki.article.article import role_of
from rawikid.wiki.check.claims import LONGEST_QUOTATION, MOST_QUOTATIONS
from rawikid.wiki.check.grounds import passages_of
from rawikid.wiki.check.quotations import Proposal, Quote
from rawikid.wiki.check.tables import MOST_ROWS
from rawikid.wiki.compilers.builtin.letters import parts_of

_LEANING = lexicon.pattern("leaning")
_TAGS = re.compile(r"#[\w/-]+")
_LONGEST = 600
_SHORTEST_BYTES = 4


class Extract(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, array_like=True):
    """A sentence with those that lean on it, an item with its `mark`, a table or code.

    The text of the last two is their caption. One that `leans` lacks what it refers to. A table has
    the `rows` that a name of their own heads.
    """

    text: str
    quotes: tuple[Quote, ...]
    context: PassageContext
    block: int
    form: Literal["", "table", "code"] = ""
    mark: str = ""
    opens_block: bool = False
    leans: bool = False
    rows: tuple[tuple[str, Quote], ...] = ()

    @property
    def path(self) -> str:
        return self.quotes[0].path

    @property
    def start(self) -> int:
        return self.quotes[0].near

    @property
    def leads_in(self) -> bool:
        return not self.form and self.text.endswith((":", "："))

    def statement(self, heading: str = "", label: str = "") -> Proposal:
        return Proposal(
            self.text, self.quotes, heading, excerpt=self.form, mark=self.mark, label=label
        )


def extracts_of(source: Source) -> list[Extract]:
    """In the source's order. Furniture and lists of references give none."""
    if source.path.endswith(".excalidraw.md"):  # a drawing
        return []
    parts = parts_of([one for one in passages_of(source) if not one.furniture])
    return [one for is_letter, part in parts for one in _of_part(source, part, is_letter)]


def _of_part(source: Source, passages: Sequence[Passage], is_letter: bool) -> list[Extract]:
    found: list[Extract] = []
    for (_, kind), group in groupby(passages, lambda one: (one.block, _kind(one))):
        block = list(group)
        if any(role_of(heading) != "content" for heading in block[0].context.headings[-1:]):
            continue
        if kind == "prose":
            found += _runs(source, block, is_letter)
        elif excerpt := _excerpt(source, block, kind):
            if found and found[-1].leads_in and found[-1].text.endswith(excerpt.context.lead_in):
                excerpt = replace(
                    excerpt, text=excerpt.text if found[-1].mark else found.pop().text
                )
            found.append(excerpt)
    return found


def _kind(passage: Passage) -> Literal["prose", "table", "code"]:
    return "table" if passage.row else "code" if passage.kind in ("code", "record") else "prose"


def _runs(source: Source, block: Sequence[Passage], is_letter: bool) -> Iterator[Extract]:
    """A letter's paragraph stays in one piece, under one label."""
    runs: list[list[Passage]] = []
    for one in block:
        is_new = (
            not runs or one.mark or one.kind == "field" or one.end - runs[-1][0].start > _LONGEST
        )
        if is_new or not (is_letter or one.kind == "item" or _LEANING.match(one.text)):
            runs.append([])
        runs[-1].append(one)
    whole = source.document.text
    for run in runs:
        first, start, end = run[0], run[0].start, run[-1].end
        text = " ".join(joined([replace(first, mark=""), *run[1:]]).split())
        # A tick is a part of what the item says.
        if first.mark and (first.ticked is not None or len(text.encode()) < _SHORTEST_BYTES):
            start = whole.rfind("\n", 0, start) + 1
        mark = (
            "   " * (first.depth > 1) + first.mark if first.mark else "-" * (first.kind == "field")
        )
        if (
            any(map(str.isalnum, _TAGS.sub("", text)))
            and len(whole[start:end].strip().encode()) >= _SHORTEST_BYTES
        ):
            quotes = (Quote(whole[start:end], source.path, start),)
            leans = bool(_LEANING.match(text)) or _is_in_speech(
                whole[max(block[0].start, start - 5 * _LONGEST) : start], text
            )
            yield Extract(text, quotes, first.context, first.block, "", mark, run is runs[0], leans)


def _is_in_speech(before: str, text: str) -> bool:
    """Whether quoted words begin before it or end after it, so that it does not say whose."""
    return any(one.count('"') % 2 or one.count("“") != one.count("”") for one in (before, text))


def _excerpt(
    source: Source, block: Sequence[Passage], form: Literal["table", "code"]
) -> Extract | None:
    """None for one that is too long for an article, since a part would pass for the whole."""
    first, text = block[0], source.document.text
    starts = [first.block if form == "table" and not source.document.tabular else first.start]
    starts[0] = first.start if first.depth else starts[0]
    ends = [first.end]
    for one in block[1:]:
        if one.end - starts[-1] > LONGEST_QUOTATION:
            starts.append(one.start)
            ends.append(one.end)
        ends[-1] = one.end
    if len(block) > MOST_ROWS or len(starts) > (MOST_QUOTATIONS if form == "table" else 1):
        return None
    quotes = tuple(Quote(text[a:b], source.path, a) for a, b in zip(starts, ends, strict=True))
    caption = first.context.lead_in or (source.title, *first.context.headings)[-1]
    whole = Extract(f"{caption.rstrip(':：.。 ')}:", quotes, first.context, first.block, form)
    return replace(whole, rows=_named_rows(source, block))


def _named_rows(source: Source, table: Sequence[Passage]) -> tuple[tuple[str, Quote], ...]:
    """A row is shown with no label, so none is taken from a report's pages or a dated source."""
    text, rows = source.document.text, [(one.row, one) for one in table if one.row]
    if source.document.pages or table[0].context.date:
        return ()
    counts = Counter(row.cells[0] for row, _ in rows)
    return tuple(
        (row.cells[0], Quote(text[one.start : one.end], source.path, one.start))
        for row, one in rows
        if counts[row.cells[0]] == 1 and any(row.cells[1:]) and any(row.names)
    )

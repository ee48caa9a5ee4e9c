"""A stretch of neighbouring passages, which may be an answer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property

from rawikid.answer.documents import Documents
from rawikid.answer.question import years_in
from rawikid.passages import Passage, joined
from rawikid.sources.document import Source
from rawikid.text.terms import terms

# In characters. A list or the steps may be longer than prose, so as to stay whole.
_ROOMY, _LONGEST, _LONGEST_LIST = 500, 600, 1500
_LEAD_IN_CHARS = 160


def _with_boxes_in_words(text: str) -> str:
    return text.replace(" [ ] ", " open: ").replace(" [x] ", " done: ")


class Stretch:
    """`row[first:last]`, where `row` has the passages in and around a hit.

    `score` is 0 for a search's best hit, and less for the others.
    """

    def __init__(
        self,
        documents: Documents,
        source: Source,
        score: float,
        row: Sequence[Passage],
        first: int,
        last: int,
    ) -> None:
        self.documents, self.source, self.score = documents, source, score
        self.row, self.first, self.last = row, first, last
        self.passages = row[first:last]
        self.context = self.passages[0].context
        self.start, self.end = self.passages[0].start, self.passages[-1].end
        self.key = (documents.kb_id, source.path, self.start, self.end)

    def over(self, first: int, last: int) -> "Stretch":
        return Stretch(self.documents, self.source, self.score, self.row, first, last)

    def with_passage(self, passage: Passage) -> "Stretch":
        row = [*self.row[: self.first], passage, *self.row[self.last :]]
        return Stretch(self.documents, self.source, self.score, row, self.first, self.first + 1)

    def overlaps(self, other: "Stretch") -> bool:
        return self.key[:2] == other.key[:2] and self.start < other.end and other.start < self.end

    @cached_property
    def text(self) -> str:
        return joined(self.passages)

    @cached_property
    def shown(self) -> str:
        """With the words that open its list, or its table's caption."""
        lead_in = self.context.lead_in
        if len(lead_in) > _LEAD_IN_CHARS:
            lead_in = "…" + lead_in[-_LEAD_IN_CHARS:].split(" ", 1)[-1]
        return f"{lead_in}\n{self.text}" if lead_in else self.text

    @cached_property
    def read(self) -> str:
        """What a model reads."""
        context = self.context
        whose = context.trail if context.title else (context.name, *context.trail)
        speaker = f"{context.speaker}: " if context.speaker else ""
        return f"{' > '.join(whose)}\n{speaker}{_with_boxes_in_words(self.shown)}"

    @cached_property
    def setting(self) -> str:
        """All that its context says, with the day also in words."""
        context, day = self.context, ""
        with suppress(ValueError):
            day = f"{date.fromisoformat(context.date or ''):%A %d %B %Y}"
        named = (context.name.replace("_", " "), *context.trail, context.speaker, context.lead_in)
        return "\n".join(filter(None, (*named, day)))

    @cached_property
    def when(self) -> str:
        """Its day, or else the year in its source's title or name."""
        context = self.context
        return context.date or max(years_in(f"{context.title} {context.name}"), default="")

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(_with_boxes_in_words(self.text)))

    @cached_property
    def title_terms(self) -> set[str]:
        return set(terms(self.source.title))

    @cached_property
    def setting_terms(self) -> set[str]:
        return set(terms(self.setting))

    @cached_property
    def heading_terms(self) -> set[str]:
        """Those of its setting, but for who speaks."""
        return self.setting_terms - set(terms(self.context.speaker))

    @cached_property
    def paragraph(self) -> str:
        """Its own words and the nearest others of its paragraph. A row or an item has no others."""
        near = self.row[max(0, self.first - 4) : self.last + 2]
        block = self.passages[0].block
        own = [one for one in near if one.block == block and one.kind in ("sentence", "field")]
        return " ".join(dict.fromkeys((self.text, *(one.text for one in own))))

    @cached_property
    def is_header(self) -> bool:
        """Whether it is of the fields at the top of a letter."""
        return self._is_header(self.passages[0])

    def _is_header(self, passage: Passage) -> bool:
        fields = (one for one in self.row if one.block == passage.block)
        return passage.kind == "field" and next(fields).opens_letter

    def whole_list(self) -> "Stretch | None":
        """Of a nested item, the whole list if that is not too long, or else the items beside it."""
        if not (depth := self.passages[0].depth):
            return None
        for least in (1, depth):
            first, last = self.first, self.last
            while first and self._is_in_list(first - 1, least):
                first -= 1
            while last < len(self.row) and self._is_in_list(last, least):
                last += 1
            whole = self.over(first, last)
            if len(whole.text) <= _LONGEST_LIST and not any(p.furniture for p in whole.passages):
                return whole
        return None

    def whole_section(self) -> "Stretch | None":
        """All that stands under its heading, if that is short."""
        first, last = self.first, self.last
        while self._goes_on(first - 1):
            first -= 1
        while self._goes_on(last):
            last += 1
        whole = self.over(first, last)
        is_headed = self.context.headings and self.passages[0].kind != "row"
        return whole if is_headed and whole.end - whole.start <= _LONGEST else None

    def _is_in_list(self, at: int, depth: int) -> bool:
        one = self.row[at]
        return one.block == self.passages[0].block and one.depth >= depth

    def completed(self) -> "Stretch":
        """With what it opens, if it ends in a colon, and with the reply, if it is a question."""
        if self.text.rstrip("”’\"' ").endswith((":", "：", "?", "？")) and self._goes_on(self.last):
            following = self.over(self.last, self.last + 1)
            if whole := following.whole_list():
                return self.over(self.first, whole.last)
            return self.over(self.first, self._end_of_turn(self.last))
        return self

    def with_reply(self) -> "Stretch | None":
        """With the next speaker's turn, if its own ends here."""
        if not (self.context.speaker and self._goes_on(self.last)):
            return None
        is_reply = self.row[self.last].context.speaker not in ("", self.context.speaker)
        return self.over(self.first, self._end_of_turn(self.last)) if is_reply else None

    def _end_of_turn(self, at: int) -> int:
        last = at + 1
        while self._goes_on(last) and self.row[last].block == self.row[at].block:
            if self.row[last].end - self.start > _LONGEST:
                break
            last += 1
        return last

    def _goes_on(self, at: int) -> bool:
        if not 0 <= at < len(self.row):
            return False
        other = self.row[at]
        is_words = other.kind not in ("heading", "row") and not other.furniture
        is_words = is_words and self._is_header(other) == self.is_header
        return is_words and other.context.headings == self.context.headings

    def wider(self) -> Iterator["Stretch"]:
        """With the sentence before, and with the one after."""
        if self.passages[0].kind == "row":
            return
        for before, after in ((1, 0), (0, 1)):
            added = [self.first - 1] * before + [self.last] * after
            if all(self._goes_on(at) and self._is_like(self.row[at], at) for at in added):
                stretch = self.over(self.first - before, self.last + after)
                if len(stretch.text) <= _LONGEST:
                    yield stretch.completed()

    def widest(self) -> "Stretch":
        """With as much of what follows as a short answer has room for."""
        onward = (one for one in self.wider() if one.first == self.first)
        return next((one.widest() for one in onward if len(one.text) <= _ROOMY), self)

    def _is_like(self, other: Passage, at: int) -> bool:
        """A part of a list would pass for the whole, and another's day or words for its own."""
        starts_item = other.mark or (at < self.first and self.passages[0].mark)
        own, its = self.context, other.context
        is_same = (own.date, own.speaker) == (its.date, its.speaker)
        return is_same and other.depth == self.passages[0].depth and not starts_item

"""A question, and the exact things in it: years, periods, dates, numbers, identifiers, names."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import Literal

import msgspec

from rawikid.answer.times import NOW, PERIOD, Days, days_in, periods_in
from rawikid.text.folding import folded_words
from rawikid.text.numbers import find_numbers
from rawikid.text.spellings import spelled_things
from rawikid.text.terms import terms
from rawikid.text.words import length

Kind = Literal[
    "year", "date", "division", "version", "identifier", "code", "number", "name", "initials"
]

_YEAR = re.compile(r"(?:(?<![A-Za-z])FY ?'?(\d\d)|(?:FY ?|(?<![\d$€£¥.,]))((?:19|20)\d\d))(?!\d)")
_BEFORE_YEAR = re.compile(r"\b(?:(?:fiscal|financial) (?:year )?|year )$", re.IGNORECASE)
_CODE = re.compile(r"`([^`]+)`|([A-Za-z][A-Za-z\d.-]*_[A-Za-z\d_.-]*[A-Za-z\d])")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+(?:[.,]\d+)*")
_WORD = re.compile(r"[A-Za-zÀ-ɏͰ-ԯ]{2,}")
_OPENS = re.compile(r"(?:^|[.?!:] )\W*$")


class ExactTerm(msgspec.Struct, frozen=True):
    """An exact thing. `key` is the same for each way to write it."""

    kind: Kind
    key: str
    start: int
    end: int


class ParsedQuestion(msgspec.Struct, frozen=True):
    """`days` are those that it counts from `today`. One that is about `now` has no future."""

    text: str
    marks: tuple[ExactTerm, ...]
    periods: set[str]
    today: date
    days: Days | None
    now: bool

    @property
    def is_bare(self) -> bool:
        """Whether it has only its exact things to say, as "And in 2024?" has."""
        return not terms(self.without(*self.marks))

    @property
    def matter(self) -> set[str]:
        """Its terms, but for those that say when."""
        times = (mark for mark in self.marks if mark.kind in ("year", "date"))
        return set(terms(PERIOD.sub(" ", self.without(*times))))

    def keys(self, *kinds: Kind) -> set[str]:
        return {mark.key for mark in self.marks if mark.kind in kinds}

    def without(self, *marks: ExactTerm) -> str:
        text = self.text
        for mark in sorted(marks, key=lambda mark: -mark.start):
            text = text[: mark.start] + re.sub(r"^['’]s\b", "", text[mark.end :])
        return " ".join(text.split())


def read_question(text: str, today: date) -> ParsedQuestion:
    marks: list[ExactTerm] = []
    for mark in _marks(text):
        if not any(mark.start < other.end and other.start < mark.end for other in marks):
            marks.append(mark)
    marks.sort(key=lambda mark: mark.start)
    days = days_in(text, today)
    now = bool(NOW.search(text) or (days and days.last >= today.isoformat()))
    return ParsedQuestion(text, tuple(marks), periods_in(text), today, days, now)


def years_in(text: str) -> set[str]:
    return {found[2] or f"20{found[1]}" for found in _YEAR.finditer(text)}


def _marks(text: str) -> Iterator[ExactTerm]:
    """Of two that overlap, the first counts."""
    for found in _CODE.finditer(text):
        yield ExactTerm("code", (found[1] or found[2]).casefold(), *found.span())
    for one in spelled_things(text):
        written = text[one.start : one.end]
        if not (_YEAR.fullmatch(written) or periods_in(written)):
            yield ExactTerm(one.kind, one.key, one.start, one.end)
    for found in _YEAR.finditer(text):
        opening = _BEFORE_YEAR.search(text, max(0, found.start() - 20), found.start())
        yield ExactTerm("year", years_in(found[0]).pop(), (opening or found).start(), found.end())
    for found in _NUMBER.finditer(text):
        if not periods_in(text[found.start() : found.end() + 10]):
            for number in list(find_numbers(found[0]))[:1]:
                yield ExactTerm("number", number.value, *found.span())
    is_headline = text.istitle() and not all(map(terms, _WORD.findall(text)[1:]))
    for found in () if is_headline or text.isupper() else _WORD.finditer(text):
        word = found[0]
        opens = word.istitle() and _OPENS.search(text, 0, found.start())
        if word[0].isupper() and not opens and terms(word) and not periods_in(word):
            is_initials = word.isupper() and word.isascii() and len(word) < 6
            yield ExactTerm(
                "initials" if is_initials else "name", folded_words(word), *found.span()
            )


def sides_of(question: ParsedQuestion) -> list[str]:
    """The question once for each of two like things that a word or a comma joins."""
    for one, other in pairwise(question.marks):
        between = question.text[one.end : other.start]
        if one.kind == other.kind and between.strip() and length(between) <= 2:
            text = question.text
            return [text[: one.end] + text[other.end :], text[: one.start] + text[other.start :]]
    return []


def following(question: ParsedQuestion, before: str) -> ParsedQuestion:
    """The question with the one before it in front. Its years and names replace the earlier."""
    earlier = read_question(before, question.today)
    kinds = {mark.kind for mark in question.marks}
    replaced = [mark for mark in earlier.marks if mark.kind in kinds]
    if not (question.is_bare and replaced):
        return read_question(f"{earlier.without(*replaced)} {question.text}", question.today)
    text = earlier.text
    for kind in kinds:
        earlier = read_question(text, question.today)
        if old := [mark for mark in earlier.marks if mark.kind == kind]:
            new = " ".join(question.text[m.start : m.end] for m in question.marks if m.kind == kind)
            run = [old[0], *(b for a, b in pairwise(old) if b.start - a.end <= 1)]
            text = text[: run[0].start] + new + text[run[-1].end :]
        else:
            text += f" {question.text}"
    return read_question(text, question.today)

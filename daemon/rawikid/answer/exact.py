"""Whether a stretch fits the exact things of a question, in its words or in its context."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from rawikid.answer.question import ExactTerm, ParsedQuestion, years_in
from rawikid.answer.stretches import Stretch
from rawikid.answer.times import WHOLE_YEAR, periods_in
from rawikid.text.dates import MONTHS, find_dates
from rawikid.text.folding import folded_words
from rawikid.text.numbers import find_numbers
from rawikid.text.spellings import spelled_things
from rawikid.text.terms import terms

# "Italian" is "Italy", and "Amcor's" is "Amcor".
_ROOT_LETTERS = 5
_NAMES = ("name", "initials")
_FIGURE = re.compile(r"\d[.,]\d|[$€£¥]|\d ?(?:%|[a-z]*illion|[万亿元])")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
_LONE_CAPITAL = re.compile(r"(?<=[a-zß-ÿ] )[A-ZÀ-Þ][a-zß-ÿ]+(?![\w-]| [A-ZÀ-Þ])")
# Prose has a lone capital in a twentieth of its words, and in a fifth where nouns have one.
_NOUNS_SHARE = 0.13


def holds(text: str, mark: ExactTerm) -> bool:
    if mark.kind == "year":
        return mark.key in years_in(text)
    if mark.kind == "code":
        return mark.key in text.casefold()
    if mark.kind == "number":
        return any(mark.key in (one.value, *one.parts) for one in find_numbers(text))
    if mark.kind == "name" and mark.key.title() in MONTHS:
        return _has_month(text, MONTHS.index(mark.key.title()) + 1)
    if mark.kind == "date" and len(mark.key) == len("2026-03") and mark.key[:4] in years_in(text):
        return _has_month(text, int(mark.key[5:]))
    if mark.kind == "name":
        return mark.key[:_ROOT_LETTERS] in folded_words(text)
    if mark.kind == "initials":
        as_word = re.search(rf"(?<![a-z]){mark.key}s?(?![a-z])", folded_words(text))
        return bool(as_word or _in_full(mark).search(text))
    things = spelled_things(text, loosely=True)
    keys = {mark.key, f"--{mark.key[-5:]}"}  # A diary leaves out the year.
    return any(not keys.isdisjoint((one.key, *one.wider)) for one in things)


def _has_month(text: str, month: int) -> bool:
    is_named = re.search(rf"\b{MONTHS[month - 1][:3]}(?:{MONTHS[month - 1][3:]})?\b", text)
    return bool(is_named) or any(one.month == month for one in find_dates(text))


def _in_full(initials: ExactTerm) -> re.Pattern[str]:
    words = (f"{letter}[a-z]{{2,}}" for letter in initials.key.upper())
    return re.compile(r"(?: of| and| the| for)? ".join(words) + r"\b")


def unsaid(question: ParsedQuestion, stretch: Stretch) -> list[ExactTerm]:
    said = f"{stretch.text}\n{stretch.setting}"
    return [mark for mark in question.marks if not holds(said, mark)]


def capitals_are_names(prose: str) -> bool:
    return len(_LONE_CAPITAL.findall(prose)) < _NOUNS_SHARE * max(len(prose.split()), 30)


def fitted(
    question: ParsedQuestion, stretch: Stretch, names: bool, near: set[str]
) -> Stretch | None:
    """The stretch, a row without the columns of other periods, or None for a near miss.

    A name or a number may stand anywhere in the source, and all else within the paragraph.
    So must the names of `near`.
    """
    narrowed = _columns_asked(question, stretch)
    if narrowed is None or not (
        _is_of_period(question, narrowed) and _is_in_time(question, stretch)
    ):
        return None
    for mark in unsaid(question, narrowed):
        if holds(narrowed.paragraph, mark) or (mark.kind in _NAMES and not names):
            continue
        is_loose = mark.kind in (*_NAMES, "number") or (
            mark.kind in ("year", "date") and not years_in(f"{stretch.text} {stretch.setting}")
        )
        key = mark.key[: 4 if mark.kind == "date" else _ROOT_LETTERS]
        if mark.key in near or not (is_loose and stretch.documents.mentions(stretch.source, key)):
            return None
    return narrowed


def _columns_asked(question: ParsedQuestion, stretch: Stretch) -> Stretch | None:
    passage = stretch.passages[0]
    years = question.keys("year") | {key[:4] for key in question.keys("date") if key[0] != "-"}
    if not (row := passage.row) or not (years or question.periods):
        return stretch

    def is_other_year(name: str) -> bool:
        return bool(years and years_in(name)) and years.isdisjoint(years_in(name))

    def fits(name: str) -> bool:
        return not is_other_year(name) and _periods_fit(question, periods_in(name))

    columns = list(zip(row.names, row.cells, strict=True))[1:]
    dated = [name for name, cell in columns if cell and (years_in(name) or periods_in(name))]
    is_of_other_year = is_other_year(row.cells[0]) and is_other_year(row.text)
    if is_of_other_year or (dated and not any(map(fits, dated))):
        return None
    cells = (row.cells[0], *(cell if fits(name) else "" for name, cell in columns))
    return stretch.with_passage(replace(passage, row=replace(row, cells=cells)))


def _periods_fit(question: ParsedQuestion, stated: set[str]) -> bool:
    wanted = question.periods or {WHOLE_YEAR}
    return not stated or any(
        one.startswith(o) or o.startswith(one) for one in wanted for o in stated
    )


def _is_of_period(question: ParsedQuestion, stretch: Stretch) -> bool:
    """The nearest words that name a period count. A year's figure is not that of a quarter."""
    context = stretch.context
    places = [stretch.text, context.lead_in, *reversed(context.headings)]
    if question.periods - {WHOLE_YEAR}:
        stated = next(filter(None, map(periods_in, [*places, stretch.setting])), None)
        return _periods_fit(question, stated) if stated else not _FIGURE.search(stretch.text)
    if not ((question.periods or question.keys("year")) and _FIGURE.search(stretch.text)):
        return True
    periods = (periods_in(place) for place in places if place != context.title)
    return _periods_fit(question, next(filter(None, periods), set()))


def _is_in_time(question: ParsedQuestion, stretch: Stretch) -> bool:
    today, days = question.today.isoformat(), question.days
    if not (days or question.now):
        return True
    named = [one.iso for one in find_dates(stretch.text) if one.year] or years_in(stretch.text)
    if days and not question.now:
        dates = filter(None, (stretch.context.date, *named))
        return any(days.first[: len(one)] <= one <= days.last[: len(one)] for one in dates) or (
            not stretch.context.date and days.words.lower() in stretch.text.lower()
        )
    # "The lease ends in 2040" holds now. An amount that goes with 2040 does not.
    amounts = [one for one in find_numbers(stretch.text) if one.sure and "-" not in one.value]
    return not (named and min(named) > today and any(one.value not in named for one in amounts))


def is_addressed(question: ParsedQuestion, stretch: Stretch) -> bool:
    """Whether the question gives a row's name and a column's period, and asks for nothing else."""
    row = stretch.passages[0].row
    if not (row and question.keys("year", "date")):
        return False
    columns = [name for name, cell in zip(row.names[1:], row.cells[1:], strict=True) if cell]
    name, matter = set(terms(_ASIDE.sub("", row.cells[0]))), question.matter
    above = terms(" ".join((stretch.context.name.replace("_", " "), *stretch.context.trail)))
    is_named = bool(name) and name <= matter <= stretch.terms.union(above)
    return is_named and any(map(years_in, columns))


def spelled_out(question: ParsedQuestion, texts: Iterable[str], found: Sequence[Stretch]) -> str:
    """The question as the sources would write it: initials in full, and "Art. 47" as theirs is."""
    text, texts = question.text, list(texts)
    for mark in reversed(question.marks):
        spellings = Counter[str]()
        if mark.kind == "initials" and len(mark.key) > 2:
            spellings.update(one for each in texts for one in _in_full(mark).findall(each))
        elif mark.kind in ("division", "identifier"):
            for read in (one.read for one in found):
                things = (one for one in spelled_things(read) if one.key == mark.key)
                spellings.update(read[one.start : one.end] for one in things)
        for spelling, _ in spellings.most_common(1):
            text = f"{text[: mark.start]}{spelling}{text[mark.end :]}"
    return text

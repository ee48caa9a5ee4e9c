"""The amounts and dates that a sentence states, each with what it measures."""

import re
from collections.abc import Iterator

import msgspec

from rawikid.text import lexicon
from rawikid.text.numbers import Number, find_numbers
from rawikid.text.scripts import UNSPACED
from rawikid.text.terms import stem

# A month is 30 days, and 12 months a year, to within this share.
ROUNDING = 0.03
DATE_PARTS = ("year", "month", "day")

_UNITS = {
    word: (key.split()[0], float(key.split()[1])) for word, key in lexicon.table("units").items()
}
_UNIT = re.compile(
    r"[`\"']*[ -]?(?:[个個] ?)?(?:(?:business|working|calendar|full|whole|paid|us) )?("
    + "|".join(re.escape(unit) for unit in sorted(_UNITS, key=len, reverse=True))
    + r")(?![a-z])",
    re.IGNORECASE,
)
_CURRENCY = re.compile(r"([$€£¥]|\b(?:USD|EUR|GBP|RMB|CNY)) ?$")
_SIGNED_CURRENCY = re.compile(r"\D+([$€£¥])")
_COUNTED = re.compile(rf"`? ?(?:[个個] ?)?([{UNSPACED}]|[^\W\d_]+)")
_RANGE = re.compile(r" ?(?:[-–~至到]|to|and|or) ?")
_PART_OF_NAME = re.compile(r"(?:[A-Za-z_#][-.]?|\d\.|第 ?)$")
_AFTER_NAME = re.compile(
    r"(?:\S ?[A-Z]\w*|^(?!In |At |On |By |About |Over |Only )[A-Z]\w*) $", re.A
)
_CLOCK = re.compile(
    r"(?P<pm>下午|晚上)?(?:上午|早上)? ?(?<![\d:.])(?P<h>[012]?\d)"
    r"(?::(?P<m>[0-5]\d)(?!\d)|(?= ?[ap]\.?m\b)| ?点(?P<half>半)?)(?: ?(?P<ap>[ap])\.?m\b\.?)?",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(
    r"\b(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?\b|(?:周|星期)([一二三四五六日天])"
)
_WEEKDAYS = lexicon.table("weekdays")
_MONTHS = lexicon.words("months")
_STOP_WORDS = lexicon.words("stop")


class Amount(msgspec.Struct, frozen=True):
    """A number with a unit.

    `value` is in the kind's base unit, and `size` is that of the unit as written.
    """

    kind: str
    value: float
    start: int
    end: int
    size: float = 1

    def equals(self, other: "Amount") -> bool:
        slack = 0 if self.size == other.size else ROUNDING
        return abs(self.value - other.value) <= slack * abs(self.value)


def amounts_in(text: str) -> list[Amount]:
    """`text` is in NFKC, with single spaces. A number in a name or a version is no amount."""
    # Patterns that ignore case take the Turkish İ and ı for an i, and `casefold` does not.
    text = text.replace("İ", "I").replace("ı", "i")
    found = [*_clock_times(text), *_weekdays(text)]
    taken = {place for amount in found for place in range(amount.start, amount.end)}
    numbers = sorted(find_numbers(text), key=lambda number: number.start)
    following: Amount | None = None
    for number in reversed(numbers):
        if number.start not in taken:
            read = _read(number, text, following)
            found += read
            following = read[0] if read else None
    months = [amount for amount in found if amount.kind == "month"]
    return sorted((_as_day(amount, months) for amount in found), key=lambda amount: amount.start)


def _clock_times(text: str) -> Iterator[Amount]:
    for time in _CLOCK.finditer(text):
        hour = int(time["h"])
        if time["pm"] or time["ap"]:
            hour = hour % 12 + 12 * bool(time["pm"] or time["ap"] in "pP")
        yield Amount("clock", hour * 60 + int(time["m"] or 30 * bool(time["half"])), *time.span())


def _weekdays(text: str) -> Iterator[Amount]:
    for day in _WEEKDAY.finditer(text):
        yield Amount("weekday", int(_WEEKDAYS[day[1] or day[2]]), *day.span())


def _read(number: Number, text: str, following: Amount | None) -> list[Amount]:
    start, end = number.start, number.start + len(number.written)
    before = text[max(0, start - 24) : start]
    if number.is_date:
        parts = zip(DATE_PARTS, number.value.split("-"), strict=True)
        return [
            Amount(kind, int(part), start, end + (text[end : end + 1] == "日"))
            for kind, part in parts
        ]
    if number.value.count(".") > 1 or _PART_OF_NAME.search(before) or len(number.value) > 20:
        return []
    value = float(number.value)
    if number.written[:3] in _MONTHS:
        return [Amount("month", value, start, end)] if number.sure else []
    if signed := _SIGNED_CURRENCY.match(number.written):
        return [Amount(_UNITS[signed[1]][0], value, start, end)]
    if currency := _CURRENCY.search(before):
        return [Amount(_UNITS[currency[1].lower()][0], value, start - len(currency[0]), end)]
    unit = _UNIT.match(text, end)
    is_year = len(number.written) == 4 and 1000 <= value <= 2200
    if unit and unit[1] == "年" and is_year:
        return [Amount("year", value, start, unit.end())]
    if unit and unit[0].strip() == "月":
        return [Amount("month", value, start, unit.end())]
    if unit:
        kind, size = _UNITS[unit[1].casefold()]
        return [Amount(kind, value * size, start, unit.end(), size)]
    if not number.sure or re.match(r"(?!st|nd|rd|th)[A-Za-z_]", text[end : end + 2]):
        return []
    if following and _RANGE.fullmatch(text, end, following.start):
        return [Amount(following.kind, value * following.size, start, end, following.size)]
    counted = _COUNTED.match(text, end)
    noun = counted[1].casefold() if counted and counted[1].casefold() not in _STOP_WORDS else ""
    if is_year and not noun.endswith("s") and noun.isascii():
        return [Amount("year", value, start, end)]
    if _AFTER_NAME.search(before) and before.split()[-1][:3] not in _MONTHS:
        return []
    return [Amount(f"count {stem(noun)}".strip(), value, start, end)]


def _as_day(amount: Amount, months: list[Amount]) -> Amount:
    """A small number next to a month is a day of it."""
    beside = any(
        0 <= amount.start - month.end <= 1 or 0 <= month.start - amount.end <= 6 for month in months
    )
    day = amount.value / amount.size
    if beside and amount.kind.startswith(("count", "time")) and day <= 31:
        return Amount("day", day, amount.start, amount.end)
    return amount


def is_weekday(text: str) -> bool:
    return bool(_WEEKDAY.fullmatch(text))

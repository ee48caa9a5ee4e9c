"""Dates in their common English and Chinese spellings, in a text and in a file's name."""

import datetime
import re

import msgspec

from rawikid.text.numerals import whole_number

_NAMES = "January February March April May June July August September October November December"
MONTHS = _NAMES.split()
MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|Sept"
_AFTER_INITIAL = "|".join(name[1:] for name in MONTH.split("|"))
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}

_YEAR = r"(?P<y>[12１２]\d{3})"
_DAY = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th)?"
_NAME = rf"(?P<m>(?ai:{MONTH}))(?![A-Za-z])\.?"
# A wrapped line may go on after an indentation.
_GAP = r"(?:[-_]|\n[ \t]{0,12}+|\s)"
_HAN_YEAR = r"(?P<y>[12１２]\d{3}|[一二][〇○零一二三四五六七八九]{3}) ?年 ?"
_HAN_MONTH = r"(?P<m>\d\d?|十[一二]?|[一二三四五六七八九]) ?月"
_HAN_DAY = r" ?(?P<d>\d\d?(?!\d)|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
# Neither a part of a version or of a longer number, nor followed by one.
_OPEN, _CLOSE = r"(?<![\dA-Za-z])(?<!\d[.,])", r"(?!\d|\.\d)"
# Each spelling with something that it cannot be without, the fuller ones first.
_SPELLINGS = {
    re.compile(r"[12１２]\d{3}(?:[-/._]\d|\d{4}|(?<=\d[-/.]\d{4}))"): [
        rf"(?<!\d)(?<!\d\.){_YEAR}(?P<s>[-/._])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?){_CLOSE}",
        rf"{_OPEN}(?P<a>\d\d?)(?P<s>[-/.])(?P<b>\d\d?)(?P=s){_YEAR}{_CLOSE}",
        rf"{_OPEN}(?P<y>19\d\d|20\d\d)(?P<m>\d\d)(?P<d>\d\d){_CLOSE}",
        rf"{_OPEN}(?P<y>19\d\d|20\d\d)[-/](?P<m>[01]\d)(?![-/.]?\d)",
    ],
    re.compile("月"): [
        rf"(?<!\d){_HAN_YEAR}{_HAN_MONTH}(?:{_HAN_DAY}(?: ?[日号號]|(?<=\d)(?![\w%]|\.\d)))?",
        rf"(?<![\d十]){_HAN_MONTH}{_HAN_DAY} ?[日号號]",
    ],
    re.compile(f"[JFMASONDjfmasond](?ai:{_AFTER_INITIAL})(?![A-Za-z])"): [
        rf"{_OPEN}{_NAME}{_GAP}{_DAY}(?:,?{_GAP}|,){_YEAR}{_CLOSE}",
        rf"{_OPEN}{_DAY}{_GAP}?(?:of )?{_NAME},?{_GAP}?{_YEAR}{_CLOSE}",
        rf"{_OPEN}{_YEAR}-{_NAME}-{_DAY}{_CLOSE}",
        rf"{_OPEN}{_NAME},?{_GAP}(?:of )?{_YEAR}{_CLOSE}",
        rf"{_OPEN}(?=[A-Z]){_NAME} {_DAY}(?![\w%]|[.,:]\d)",
        rf"{_OPEN}{_DAY} (?:of )?(?=[A-Z]){_NAME}(?<!\.)",
    ],
}
_PATTERNS = {sign: list(map(re.compile, spellings)) for sign, spellings in _SPELLINGS.items()}
_DIGIT_OR_MONTH = re.compile(r"[\d月]")
_ANY_YEAR = re.compile(r"\d{4}|年")
_LEAP_YEAR = 2000
# No spelling, with what it must not touch, reaches further than this from its sign.
_REACH = 48


class Date(msgspec.Struct, frozen=True):
    """A day, a month of a year, or a day of no stated year, with its range in the text."""

    start: int
    end: int
    year: int | None
    month: int
    day: int | None

    @property
    def is_whole(self) -> bool:
        return bool(self.year and self.day)

    @property
    def iso(self) -> str:
        """2026-03-02, 2026-03 or --03-02."""
        return f"{self.year or '-'}-{self.month:02}" + (f"-{self.day:02}" if self.day else "")


def find_dates(text: str) -> list[Date]:
    """In order. 3/4/2026 is left out, since it means two days; 25/3/2026 and 3.4.2026 are not."""
    dates: list[Date] = []
    for sign, patterns in _PATTERNS.items() if _DIGIT_OR_MONTH.search(text) else ():
        parts, done = [], 0
        for start, end in _stretches(sign, text):
            parts += [text[done:start], _taken_out(text[start:end], start, patterns, dates)]
            done = end
        text = "".join([*parts, text[done:]])
    return sorted(dates, key=lambda date: date.start)


def _stretches(sign: re.Pattern[str], text: str) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for found in sign.finditer(text):
        start = max(0, found.start() - _REACH)
        if stretches and start <= stretches[-1][1]:
            start, _ = stretches.pop()
        stretches.append((start, found.end() + _REACH))
    return stretches


def _taken_out(text: str, offset: int, patterns: list[re.Pattern[str]], dates: list[Date]) -> str:
    """The text with its dates blanked, and added to `dates`."""

    def take(found: re.Match[str]) -> str:
        if date := _date(found, offset):
            dates.append(date)
        return "\0" * len(found[0]) if date else found[0]

    for pattern in patterns:
        text = pattern.sub(take, text)
    return text


def date_in_name(path: str) -> str | None:
    """YYYY-MM-DD, where a file's name gives a day, alone or with its folders: 2026/03/02.md."""
    if not _ANY_YEAR.search(path):
        return None
    folder, _, name = path.rpartition("/")
    stem = name.rpartition(".")[0] or name
    above = "-".join(folder.split("/")[-2:])
    for text in (stem, stem.replace("_", " "), f"{above}-{stem}"):
        if day := next((date for date in find_dates(text) if date.is_whole), None):
            return day.iso
    return None


def month_number(name: str) -> int:
    return _MONTH_NUMBERS[name[:3].lower()]


def _date(found: re.Match[str], offset: int) -> Date | None:
    parts = found.groupdict()
    if "a" in parts:
        day, month = int(parts["a"]), int(parts["b"])
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and parts["s"] != ".":
            return None
        parts |= {"d": str(day), "m": str(month)}
    name = parts["m"]
    month = month_number(name) if name.isascii() and name.isalpha() else whole_number(name)
    year = whole_number(parts["y"].replace("○", "〇")) if parts.get("y") else None
    of_month = whole_number(parts["d"]) if parts.get("d") else None
    try:
        datetime.date(year or _LEAP_YEAR, month, 1 if of_month is None else of_month)
    except ValueError:
        return None
    return Date(offset + found.start(), offset + found.end(), year, month, of_month)

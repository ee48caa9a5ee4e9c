"""The names of periods: a year's parts in a report, and days counted from today."""

import calendar
import re
from datetime import date, timedelta

import msgspec

WHOLE_YEAR = "year"
_ORDINALS = ("first|1st|一|1", "second|2nd|二|2", "third|3rd|三|3", "fourth|4th|四|4")
# A key that starts another is the same part of a year, left unnumbered.
_PERIODS = {
    **{
        f"quarter {n}": rf"\bQ{n}(?!\d)|\b{n}Q|(?:{nth})(?:[- ](?:fiscal )?quarter|季度|四半期)"
        for n, nth in enumerate(_ORDINALS, 1)
    },
    "half 1": r"\bH1\b|first[- ]half|上半[年期]",
    "half 2": r"\bH2\b|second[- ]half|下半[年期]",
    "quarter": r"\bquarter(?:ly|s?\b(?! of an?\b))|(?:three months|13 weeks) end|季度|四半期",
    "half": r"(?:six months|26 weeks) end|half[- ]year",
    "nine months": r"(?:nine months|39 weeks) end",
    WHOLE_YEAR: r"full[- ]year|(?:twelve months|5[23] weeks|years?) end|\bannual\b|全年|通期",
}
PERIOD = re.compile("|".join(f"({one})" for one in _PERIODS.values()), re.IGNORECASE)
# "The last year of the war" counts from no today.
_RELATIVE = re.compile(
    r"(?<!the )\b(?:(?P<back>last)|this) (?P<unit>week|month|year)\b(?!'s|’s| of)"
    r"|\b(?P<day>today|yesterday)\b|(?P<han>[今昨]天|[本这上]个?(?:周|星期|月)|[今去]年)",
    re.IGNORECASE,
)
_HAN_UNITS = {"天": "day", "周": "week", "期": "week", "月": "month", "年": "year"}
NOW = re.compile(r"\b(?:now|current(?:ly)?|at present)\b|现在|目前|当前", re.IGNORECASE)


class Days(msgspec.Struct, frozen=True):
    """From `first` to `last` (YYYY-MM-DD), as a question says it in `words`."""

    first: str
    last: str
    words: str


def periods_in(text: str) -> set[str]:
    keys = list(_PERIODS)
    found = {keys[(one.lastindex or 1) - 1] for one in PERIOD.finditer(text)}
    return {key for key in found if not any(o != key and o.startswith(key) for o in found)}


def days_in(question: str, today: date) -> Days | None:
    if not (found := _RELATIVE.search(question)):
        return None
    words = found[0].lower()
    unit = _HAN_UNITS[words[-1]] if found["han"] else (found["unit"] or "day").lower()
    first, last = _around(today, unit)
    if found["back"] or words.startswith(("yesterday", "昨", "上", "去")):
        first, last = _around(first - timedelta(1), unit)
    return Days(first.isoformat(), last.isoformat(), found[0])


def _around(day: date, unit: str) -> tuple[date, date]:
    monday = day - timedelta(day.weekday())
    return {
        "day": (day, day),
        "week": (monday, monday + timedelta(6)),
        "month": (day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])),
        "year": (date(day.year, 1, 1), date(day.year, 12, 31)),
    }[unit]

"""Titles, tags and dates, from values as people and programs write them."""

import datetime
import re

_LONGEST_TITLE = 300
_DATE = re.compile(r"\s*(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})")
_TIMESTAMP = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d*)?")  # seconds or milliseconds since 1970


def title_from(value: object) -> str:
    return " ".join(value[:_LONGEST_TITLE].split()) if isinstance(value, str) else ""


def tags_from(*values: object) -> tuple[str, ...]:
    """The distinct tags of lists, and of strings that part them by commas."""
    found: list[object] = []
    for value in values:
        if isinstance(value, str):
            found += re.split(r"[,，]|\s#", value)
        elif isinstance(value, list):
            found += value
    tags = (title_from(tag).removeprefix("#") for tag in found)
    return tuple(dict.fromkeys(filter(None, tags)))


def date_from(value: object) -> str | None:
    """YYYY-MM-DD, from a date that starts with its year or from a Unix time."""
    if not isinstance(value, str | int | float):
        return None
    if stamp := _TIMESTAMP.fullmatch(str(value)):
        return datetime.datetime.fromtimestamp(int(stamp[1]), datetime.UTC).date().isoformat()
    found = _DATE.match(str(value))
    try:
        return datetime.date(*map(int, found.groups())).isoformat() if found else None
    except ValueError:
        return None

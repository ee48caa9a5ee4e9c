"""Counts, times and places as a person reads them."""

import os
from contextlib import suppress

NO_BASES = "There are no bases yet. `rawiki init DIR` makes one."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{max(round(seconds), 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def moment(timestamp: str | None) -> str:
    """An ISO time in the local zone, to the minute."""
    if timestamp is None:
        return "never"
    from datetime import datetime

    if "T" not in timestamp:
        return timestamp
    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"


def nearby(absolute_path: str) -> str:
    """A path that opens from the current folder: relative beneath it, else absolute."""
    with suppress(FileNotFoundError):  # the current folder may have been deleted
        return absolute_path.removeprefix(os.getcwd() + "/")
    return absolute_path


def place(absolute_path: str, line: int | None, page: int | None = None) -> str:
    path = nearby(absolute_path)
    if page is not None:
        return f"{path} (page {page})"
    return path if line is None else f"{path}:{line}"

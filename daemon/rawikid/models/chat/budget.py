"""The tokens used today, kept in a file so that a restart does not reset the daily budget."""

import datetime
import threading
from pathlib import Path

import msgspec

from rawikid.files import replace_file, set_aside

FORMAT_VERSION = 1
# Rereading the settings makes a second `Chat` while the first still finishes its call.
_lock = threading.Lock()


class _Header(msgspec.Struct):
    version: int


class Day(msgspec.Struct, frozen=True):
    version: int
    date: datetime.date
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def used_on(file: Path, date: datetime.date) -> Day:
    """A file that a newer release wrote gives an empty day of that version."""
    with _lock:
        return _read(file, date)


def charge(file: Path, date: datetime.date, input_tokens: int, output_tokens: int) -> None:
    with _lock:
        day = _read(file, date)
        totals = day.input_tokens + input_tokens, day.output_tokens + output_tokens
        replace_file(file, msgspec.json.encode(Day(FORMAT_VERSION, date, *totals)), sync=False)


def _read(file: Path, date: datetime.date) -> Day:
    try:
        data = file.read_bytes()
        if (version := msgspec.json.decode(data, type=_Header).version) > FORMAT_VERSION:
            return Day(version, date)
        if (day := msgspec.json.decode(data, type=Day)).date == date:
            return day
    except FileNotFoundError:
        pass
    except (msgspec.DecodeError, UnicodeError):
        set_aside(file)
    return Day(FORMAT_VERSION, date)


def seconds_until_tomorrow(now: datetime.datetime) -> float:
    midnight = datetime.datetime.combine(now.date() + datetime.timedelta(days=1), datetime.time())
    return midnight.timestamp() - now.timestamp()

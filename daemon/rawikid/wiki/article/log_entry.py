"""The entries of wiki/log.md, rawiki's own and those of other tools."""

import datetime
import re

import msgspec
from msgspec.structs import replace

from rawikid.text.markdown import escapes

FORMAT_VERSION = 1
# 48 bits tell apart the versions of one file, and the files of any base.
HASH_CHARS = 12

MARKER = re.compile(r"^<!-- rawiki log (\d{1,9})(, adopted)? -->", re.MULTILINE)
HEADING = re.compile(
    r"^(?P<level>#{1,4}) +(?P<bracket>\[)?(?P<date>\d{4}-\d\d-\d\d)"
    r"(?:(?P<gap>[ T])\d\d:\d\d(?P<seconds>:\d\d)?[\d.Z:+-]*)?\]?(?P<rest>[^\n]*)",
    re.MULTILINE,
)
_FIELD = re.compile(r"^[-*] (?:\*\*)?([A-Z][a-z ]{1,20})(?:\*\*)?:(?:\*\*)? +([^\r\n]*)", re.M)
_VERSION = re.compile(rf"(.+) \(sha256 ([0-9a-f]{{{HASH_CHARS},64}})\)")

Field = tuple[str, str]
# An article that the editor removed may be written again, and one that a person deleted may not.
GONE = ("Removed article", "Deleted article")


class LogRecord(msgspec.Struct, frozen=True):
    """The values of `fields` are plain text."""

    operation: str
    title: str
    fields: tuple[Field, ...] = ()

    def values(self, key: str) -> list[str]:
        return [value for name, value in self.fields if name == key]

    def value(self, key: str) -> str:
        return next((value for name, value in self.fields if name == key), "")


def unmixed(entry: LogRecord) -> list[LogRecord]:
    """Git makes one entry of two that have the same heading. Lines that both had follow last."""
    starts = [place for place, (key, _) in enumerate(entry.fields) if key == "Raw"]
    if len(starts) < 2:
        return [entry]
    first, ends = entry.fields[: starts[0]], [*starts[1:], len(entry.fields)]
    changes = tuple(field for field in entry.fields if field[0] == "Change")[-1:]
    return [
        replace(entry, fields=(*_leading(entry, start), *first, *entry.fields[start:end], *changes))
        for start, end in zip(starts, ends, strict=True)
    ]


def _leading(entry: LogRecord, raw: int) -> list[Field]:
    return [one for one in entry.fields[max(0, raw - 1) : raw] if one[0] in ("Disposition", "From")]


def version(path: str, sha256: str) -> str:
    return f"{path} (sha256 {sha256[:HASH_CHARS]})" if sha256 else path


def read_version(value: str) -> tuple[str, str]:
    """The path and the hash prefix. Other tools give no hash."""
    found = _VERSION.fullmatch(value.replace("\n", "\0"))
    return (value[: found.end(1)], found[2][:HASH_CHARS]) if found else (value, "")


def marker(adopted: bool) -> str:
    return f"<!-- rawiki log {FORMAT_VERSION}{', adopted' if adopted else ''} -->"


def date_format(heading: re.Match[str] | None) -> str:
    """The start of an entry's heading as a `strftime` format, like that of an earlier entry."""
    if heading is None:
        return "## [%Y-%m-%d]"
    time = f"{heading['gap']}%H:%M{':%S' if heading['seconds'] else ''}" if heading["gap"] else ""
    stamp = f"[%Y-%m-%d{time}]" if heading["bracket"] else f"%Y-%m-%d{time}"
    return f"{heading['level']} {stamp}"


def written(entry: LogRecord, now: datetime.datetime, heading_format: str) -> str:
    title = escapes.heading(1, entry.title).removeprefix("#")
    lines = [f"{now.strftime(heading_format)} {entry.operation} |{title}"]
    lines += [f"- {key}: {escapes.literal(value)}" for key, value in entry.fields]
    return "\n".join(lines) + "\n"


def body_of(heading: re.Match[str]) -> str:
    following = HEADING.search(heading.string, heading.end())
    return heading.string[heading.end() : following.start() if following else None]


def entries_in(log: str) -> list[LogRecord]:
    return [read_entry(heading) for heading in HEADING.finditer(log)]


def field_in(line: str) -> Field | None:
    found = _FIELD.match(line)
    return (found[1], escapes.unescape(found[2].rstrip(" "))) if found else None


def read_entry(heading: re.Match[str]) -> LogRecord:
    operation, _, title = heading["rest"].strip(" \t\r-–—:|").partition("|")
    found = _FIELD.findall(body_of(heading))
    fields = tuple((key, escapes.unescape(value.rstrip(" "))) for key, value in found)
    return LogRecord(operation.strip(), escapes.unescape(title.strip()), fields)

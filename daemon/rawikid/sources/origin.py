"""The URL and date of an ingested file, kept in a hidden file beside it."""

import os
from pathlib import Path

import msgspec

from rawiki.protocol.sources import Origin
from rawikid.files import replace_file

FORMAT_VERSION = 1
_SUFFIX = ".origin.json"
_LONGEST_RECORD = 64 * 1024


class _Record(msgspec.Struct, frozen=True, omit_defaults=True):
    version: int
    type: str
    url: str | None = None
    date: str | None = None


def origin_file(file: Path) -> Path:
    return file.with_name(f".{file.name}{_SUFFIX}")


def read_origin(file: Path | str) -> Origin | None:
    """None where there is no record, or none that this release can read."""
    folder, _, name = str(file).rpartition("/")
    if not os.access(f"{folder}/.{name}{_SUFFIX}", os.F_OK):  # asked of every source, so no Path
        return None
    kept = origin_file(Path(file))
    try:
        if not kept.is_file() or kept.is_symlink() or kept.stat().st_size > _LONGEST_RECORD:
            return None
        record = msgspec.json.decode(kept.read_bytes(), type=_Record)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return None
    if record.version > FORMAT_VERSION:
        return None
    return Origin(record.type, record.url, date=record.date)


def write_origin(file: Path, origin: Origin, *, private: bool = False) -> None:
    record = _Record(FORMAT_VERSION, origin.type, origin.url, origin.date)
    data = msgspec.json.format(msgspec.json.encode(record)) + b"\n"
    replace_file(origin_file(file), data, private=private)

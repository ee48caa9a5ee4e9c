"""Writing a file so that a crash leaves the old content or the new, never a part."""

import os
import secrets
import stat
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rawikid.text.plain import folded

# Scans ignore hidden files, so a draft that a crash leaves behind is never a source.
DRAFT_PREFIX = ".rawiki-draft-"


def is_private(file: Path) -> bool:
    """Whether some user cannot read a file, by its mode or a folder's. If in doubt, it is."""
    try:
        real = file.resolve()
        is_reached = all(folder.stat().st_mode & stat.S_IXOTH for folder in real.parents)
        return not (is_reached and real.stat().st_mode & stat.S_IROTH)
    except OSError:
        return True


def make_folders(folder: Path, *, private: bool) -> None:
    """Only the folders that are new become private, since the names in them say something too."""
    for each in reversed([one for one in (folder, *folder.parents) if not one.is_dir()]):
        each.mkdir(0o700 if private else 0o777, exist_ok=True)


def new_file(file: Path, *, private: bool) -> BinaryIO:
    """A file to write, which has its mode before it has any content."""
    mode = 0o600 if private else 0o666
    return open(file, "xb", opener=lambda path, flags: os.open(path, flags, mode))


@contextmanager
def draft(file: Path, data: bytes, *, sync: bool = True, private: bool = False) -> Iterator[Path]:
    """A hidden file beside `file` that holds `data`, gone afterwards unless it was moved."""
    make_folders(file.parent, private=private)
    path = file.with_name(DRAFT_PREFIX + secrets.token_hex(6))
    try:
        with new_file(path, private=private) as stream:
            stream.write(data)
            stream.flush()
            if file.exists():
                os.fchmod(stream.fileno(), file.stat().st_mode & (0o700 if private else 0o7777))
            if sync:
                os.fsync(stream.fileno())
        yield path
    finally:
        path.unlink(missing_ok=True)


def replace_file(file: Path, data: bytes, *, sync: bool = True, private: bool = False) -> None:
    with draft(file, data, sync=sync, private=private) as path:
        path.replace(file)


def name_on_disk(folder: str | Path, name: str) -> str:
    """How a file is spelled on a volume that ignores case or composition, as a Mac's does."""
    others = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
    if not any(os.path.lexists(os.path.join(folder, other)) for other in others - {name}):
        return name
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name in names or not os.path.lexists(os.path.join(folder, name)):
        return name
    return next((one for one in names if folded(one) == folded(name)), name)


def as_on_disk(path: Path) -> Path:
    spelled = Path(path.anchor)
    for name in path.parts[1:]:
        spelled /= name_on_disk(spelled, name)
    return spelled


def set_aside(file: Path) -> Path:
    """Move a damaged file out of the way, and keep it."""
    return file.rename(file.with_name(f"{file.name}.damaged-{time.time_ns()}"))

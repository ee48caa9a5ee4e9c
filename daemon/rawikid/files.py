"""Writing a file so that a crash leaves the old content or the new, never a part."""

import os
import secrets
import stat
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rawikid.text.plain import folded

# Scans ignore hidden files, so a draft that a crash leaves behind is never a source.
DRAFT_PREFIX = ".rawiki-draft-"


@contextmanager
def draft(file: Path, data: bytes, *, sync: bool = True) -> Iterator[Path]:
    """A hidden file beside `file` that holds `data`, gone afterwards unless it was moved."""
    file.parent.mkdir(parents=True, exist_ok=True)
    path = file.with_name(DRAFT_PREFIX + secrets.token_hex(6))
    try:
        with path.open("xb") as stream:
            stream.write(data)
            stream.flush()
            if file.exists():
                os.fchmod(stream.fileno(), stat.S_IMODE(file.stat().st_mode))
            if sync:
                os.fsync(stream.fileno())
        yield path
    finally:
        path.unlink(missing_ok=True)


def replace_file(file: Path, data: bytes, *, sync: bool = True) -> None:
    with draft(file, data, sync=sync) as path:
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

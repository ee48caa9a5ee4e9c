"""Reading a file of the wiki as it was saved, and replacing it only if nobody else has."""

import codecs
import ctypes
import errno
import fcntl
import os
import signal
import stat
import sys
from functools import cache
from pathlib import Path

import msgspec

from rawikid.files import draft
from rawikid.sources.document import SourceError
from rawikid.sources.text import encoding_of

BOM = "\ufeff"
# Python's plain utf_16 and utf_32 write this machine's byte order, whatever the file had.
_CODEC_BY_BOM = {
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
    codecs.BOM_UTF8: "utf_8",
}
_CURRENT_FOLDER = -100
_EXCHANGE = 2
_NO_REPLACE = 4 if sys.platform == "darwin" else 1

Signature = tuple[int, int, int]


class Stored(msgspec.Struct, frozen=True):
    """A file's bytes, and its text with the line endings that it has."""

    data: bytes
    text: str
    codec: str
    bom: str
    signature: Signature

    @property
    def modified(self) -> float:
        return self.signature[1] / 1e9

    def encoded(self, text: str) -> bytes:
        """Other text, saved in the same way. Raises `UnicodeError` if that would change any."""
        if (self.bom + self.text).encode(self.codec) != self.data:
            raise UnicodeError(self.codec)
        return (self.bom + text).encode(self.codec)


def signature_of(status: os.stat_result) -> Signature:
    return status.st_size, status.st_mtime_ns, status.st_ino


def signature(file: Path) -> Signature | None:
    """What changes when a regular file does. None if there is no such file."""
    try:
        status = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return signature_of(status) if stat.S_ISREG(status.st_mode) else None


def read_stored(file: Path) -> Stored | None:
    """Raises `SourceError` if the file is not text."""
    if (before := signature(file)) is None:
        return None
    try:
        data = file.read_bytes()
    except FileNotFoundError:
        return None
    marked = (codec for bom, codec in _CODEC_BY_BOM.items() if data.startswith(bom))
    codec = next(marked, None) or encoding_of(data)
    try:
        text = data.decode(codec)
    except UnicodeError:
        raise SourceError("not_text", f"This is not valid {codec}. Save it as UTF-8.") from None
    return Stored(data, text.removeprefix(BOM), codec, BOM * text.startswith(BOM), before)


def replace_unchanged(
    file: Path, expected: bytes | None, data: bytes, private: bool = False
) -> bool:
    """Write `data`, unless the file is no longer `expected` (None: absent)."""
    # A new file puts nothing at stake. A replaced one must not come back empty after a power cut.
    with draft(file, data, sync=expected is not None, private=private) as new:
        if expected is None:
            return _create(new, file)
        if not _untouched(file, expected):
            return False
        try:
            if not _rename(new, file, _EXCHANGE):
                new.replace(file)
                return True
        except FileNotFoundError:
            return False
        # The old file now has the draft's name, so a save since the comparison still shows.
        if _untouched(new, expected):
            return True
        _restore(new, file, data)
        return False


def remove_unchanged(file: Path, expected: bytes) -> bool:
    with draft(file, b"", sync=False) as aside:
        if not _untouched(file, expected):
            return False
        file.replace(aside)
        if _untouched(aside, expected):
            return True
        if not _create(aside, file):
            _keep_beside(aside, file)
        return False


def _restore(saved: Path, file: Path, written: bytes) -> None:
    """Put a person's save back. One more save in that instant is kept as a second file."""
    try:
        _rename(saved, file, _EXCHANGE)
    except FileNotFoundError:
        _keep_beside(saved, file)
    else:
        if not _untouched(saved, written):
            _keep_beside(saved, file)


def _keep_beside(saved: Path, file: Path) -> None:
    saved.rename(file.with_stem(f"{file.stem[:60]} (conflict {saved.name[-6:]})"))


def _create(new: Path, file: Path) -> bool:
    if os.path.lexists(file):
        return False
    try:
        if not _rename(new, file, _NO_REPLACE):
            new.rename(file)
    except FileExistsError:
        return False
    return True


def _untouched(file: Path, expected: bytes) -> bool:
    try:
        with file.open("rb") as stream:
            return not _open_for_writing(stream.fileno()) and stream.read() == expected
    except FileNotFoundError:
        return False


def _open_for_writing(descriptor: int) -> bool:
    """Linux refuses a read lease while anyone has the file open for writing."""
    if sys.platform == "linux":
        try:
            # A broken lease is signalled, by default with one that ends the process.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            # Network file systems refuse every lease in the same words.
            return error.errno == errno.EAGAIN and _is_local(os.fstat(descriptor).st_dev)
    return False


@cache
def _is_local(device: int) -> bool:
    remote = ("nfs", "cifs", "smb", "9p", "ceph", "gfs")
    number = f"{os.major(device)}:{os.minor(device)}"
    mounts = Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()
    kinds = (line.partition(" - ")[2] for line in mounts if line.split(" ")[2] == number)
    return not any(kind.startswith(remote) for kind in kinds)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _rename(old: Path, new: Path, flag: int) -> bool:
    """A rename with a flag that `os` does not offer. False where the system lacks it."""
    if hasattr(_libc(), "renameat2"):
        failed = _libc().renameat2(_CURRENT_FOLDER, bytes(old), _CURRENT_FOLDER, bytes(new), flag)
    elif hasattr(_libc(), "renamex_np"):
        failed = _libc().renamex_np(bytes(old), bytes(new), flag)
    else:
        return False
    code = ctypes.get_errno()
    if failed and code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(code, os.strerror(code), str(new))
    return not failed

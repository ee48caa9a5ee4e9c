"""What an unexpected failure means to the user."""

import errno
import os
import sqlite3

from rawiki.errors import RawikiError
from rawiki.protocol.daemon import Problem
from rawikid.projection.projection import ProjectionBroken
from rawikid.sources.scan import printable

INTERNAL = "internal"
_FULL = (errno.ENOSPC, errno.EDQUOT)
_LOCKED = (errno.EROFS, errno.EACCES, errno.EPERM)


def problem_of(error: BaseException) -> Problem:
    said = printable(str(error))[:500]
    # DuckDB, tantivy and Arrow pass the system's reason on as text.
    is_full = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    if is_full or any(os.strerror(code) in f"{said} {error.__cause__}" for code in _FULL):
        return Problem("disk_full", f"The disk is full: {said}", "Free some space.")
    match error:
        case OSError(errno=code) if code in _LOCKED:
            remedy = "Give your user write access to the folder, or mount it for writing."
            return Problem("read_only", f"A file cannot be written: {said}", remedy)
        case OSError() | sqlite3.OperationalError():
            return Problem("io_error", f"A file cannot be used: {said}", "Check the disk.")
        case ProjectionBroken():
            return Problem("projection_broken", said, "Run `rawiki learn --full`.")
        case RawikiError():
            return Problem(error.code, said)
        case _:
            message = f"rawiki failed with {type(error).__name__}: {said}"
            return Problem(INTERNAL, message, "Please report it, with the daemon's log.")

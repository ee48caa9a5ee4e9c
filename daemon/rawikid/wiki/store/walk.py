"""Listing the files of the wiki, without hidden ones and without following links."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rawikid.files import DRAFT_PREFIX
from rawikid.wiki.store import disk

# No write takes this long, so an older draft was left by a crash.
_STALE_DRAFT_SECONDS = 600


def files_under(folder: Path, path: str) -> Iterator[tuple[str, disk.Signature]]:
    """Each file's path and signature. Drafts that a crash left behind are removed on the way."""
    try:
        found = list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    for one in found:
        with suppress(FileNotFoundError, PermissionError, UnicodeEncodeError):
            one.name.encode()
            if one.name.startswith(DRAFT_PREFIX):
                if time.time() - one.stat().st_ctime > _STALE_DRAFT_SECONDS:
                    with suppress(OSError):
                        os.unlink(one.path)
            elif one.name.startswith("."):
                continue
            elif one.is_dir(follow_symlinks=False):
                yield from files_under(Path(one.path), f"{path}/{one.name}")
            elif one.is_file(follow_symlinks=False):
                yield f"{path}/{one.name}", disk.signature_of(one.stat())

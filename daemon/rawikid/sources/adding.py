"""Adding a file to `raw/`, whole or not at all, and never over another."""

import os
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path

from rawiki.errors import Unavailable
from rawiki.protocol.sources import Origin
from rawikid.bases.layout import Layout
from rawikid.files import draft
from rawikid.sources.origin import write_origin

# Not every file system has hard links, with which a name could be claimed without a lock.
_naming = threading.Lock()


def add_source(
    layout: Layout,
    wanted: str,
    data: bytes,
    is_same: Callable[[Path], bool],
    origin: Origin | None = None,
    *,
    private: bool = True,
) -> tuple[str, bool]:
    """Save at `wanted`, numbered if that is taken. Gives the path, and whether it is new.

    It is `private` to its owner unless it is known to come from where anyone may read it.
    """
    home = next(
        top for start, top in layout.source_folders.items() if wanted.startswith(start + "/")
    )
    # Making the folder anew would turn an unplugged drive into an empty base.
    if not home.is_dir():
        raise Unavailable(f"{home} is missing. Plug in its drive, or make the folder again.")
    stem, _, extension = wanted.rpartition(".")
    paths = (wanted if number == 1 else f"{stem}-{number}.{extension}" for number in count(1))
    layout.resolve(wanted.rpartition("/")[0])
    with draft(layout.absolute(wanted), data, private=private) as written, _naming:
        while os.path.lexists(file := layout.absolute(path := next(paths))):
            if not file.is_symlink() and is_same(file):
                return path, False
        if origin:
            write_origin(file, origin, private=private)
        written.rename(file)
    return path, True

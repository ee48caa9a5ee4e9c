"""File permissions: the wiki is readable by nobody who cannot read its sources."""

import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, reduce
from operator import or_
from pathlib import Path

from rawikid.bases.layout import Layout
from rawikid.wiki.store.listing import ArticleListing
from rawikid.wiki.store.records import OWN_FOLDER

GROUP, OTHERS = stat.S_IRWXG, stat.S_IRWXO


def closed_by(layout: Layout, sources: Iterable[str]) -> int:
    """The permissions of those who cannot read one of the sources, but can reach the wiki."""
    shared, closed = set(layout.wiki.parents), 0
    for file in map(layout.absolute, sources):
        with suppress(OSError):
            mode = file.stat().st_mode >> 2  # to read a file, as to enter a folder
            for folder in set(file.parents) - shared:
                mode &= folder.stat().st_mode
            closed |= _lacking(mode)
    return closed


def closed_for_all(layout: Layout) -> int:
    """The index and the log speak of all articles, so they are as closed as the records are."""
    with suppress(OSError):
        return _lacking((layout.root / OWN_FOLDER).stat().st_mode)
    return 0


def close(layout: Layout, file: Path, closed: int) -> None:
    """Make ready for an article: its name says something too."""
    if closed:
        for folder in {file.parent, layout.root / OWN_FOLDER} - {layout.wiki}:
            folder.mkdir(parents=True, exist_ok=True)
            narrow(folder, closed)
        for name in ("index.md", "log.md"):
            narrow(layout.wiki / name, closed)


def follow(layout: Layout, entries: Iterable[ArticleListing]) -> None:
    """Close the articles whose sources have been closed since they were written."""
    closing = cache(lambda source: closed_by(layout, [source]))
    for entry in (one for one in entries if one.own):
        if closed := reduce(or_, map(closing, entry.sources), 0):
            with suppress(OSError):
                close(layout, file := layout.absolute(entry.path), closed)
                narrow(file, closed)


def narrow(file: Path, closed: int) -> None:
    with suppress(OSError):  # absent, or another user's
        if (mode := file.stat().st_mode) & closed:
            file.chmod(stat.S_IMODE(mode) & ~closed)


def _lacking(mode: int) -> int:
    return GROUP * (not mode & stat.S_IXGRP) | OTHERS * (not mode & stat.S_IXOTH)

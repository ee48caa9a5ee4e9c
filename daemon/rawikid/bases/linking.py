"""Resolving a relative link in one of a base's files to a path."""

import os
import posixpath

from rawikid.bases.layout import Layout


def path_at(layout: Layout, origin: str, name: str) -> str | None:
    """The path that a link's decoded target spells, if that lies in the base."""
    if "\0" in name:
        return None
    path = posixpath.normpath(posixpath.join(posixpath.dirname(origin), name))
    if path.startswith(("raw/", "wiki/")):
        return path
    return layout.relative(os.path.normpath(layout.root / path))

"""Between the paths of a base and the relative links in its articles."""

import os
import posixpath
from pathlib import Path

from rawikid.bases.layout import RAW, Layout
from rawikid.bases.linking import path_at as path_at
from rawikid.text.markdown.escapes import link_target


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return name_of(path).rsplit(".", 1)[0]


def topic_of(article: str) -> str:
    return folder_of(article).partition("/")[2]


def is_source(path: str) -> bool:
    return path.startswith(RAW + "/")


def target_for(layout: Layout, article: str, path: str) -> str:
    """The link from an article to a file, which an editor can follow to an outside folder too."""
    if layout.outside and is_source(path):
        relative = os.path.relpath(layout.absolute(path), layout.root / folder_of(article))
    else:
        relative = posixpath.relpath("/" + path, "/" + folder_of(article))
    return link_target(relative)


def target_from(layout: Layout, article: str, file: Path) -> str:
    """The link from an article to any place on the disk."""
    return link_target(os.path.relpath(file, layout.root / folder_of(article)))


def linked_at(layout: Layout, article: str, name: str) -> str | None:
    """The path that a link spells, also from the root or without `.md`, as other tools write it."""
    path = path_at(layout, "" if name.startswith("/wiki/") else article, name.removeprefix("/"))
    return path and (path if "." in name_of(path) else f"{path}.md")


def source_at(layout: Layout, article: str, name: str) -> str | None:
    """The source that a link means, even after its article was moved to another depth."""
    from_root = posixpath.normpath(name).lstrip("./")
    path = path_at(layout, article, name)
    if path and is_source(path):
        return path
    if is_source(from_root) and "\0" not in name:
        return from_root
    path = path_at(layout, "wiki/topic/article.md", name) if name.startswith("../") else None
    return path if path and is_source(path) else None

"""The folders of one base, and the mapping between its paths and the disk's."""

import os
import re
from itertools import accumulate
from pathlib import Path

import msgspec

from rawiki.errors import Forbidden, InvalidRequest, NotFound

RAW = "raw"
WIKI = "wiki"
INBOX = "raw/metabot-inbox"
# Files of the wiki that are no articles.
WIKI_OWN_FILES = frozenset({"wiki/index.md", "wiki/log.md", "wiki/schema.md"})
# How Dropbox, Nextcloud, Obsidian, Syncthing, Seafile, Google Drive, Nutstore and rawiki itself
# name the losing side of a conflict.
_CONFLICT_COPY = re.compile(
    r"\([^()]*(?:conflicted copy|case conflict|sfconflict|冲突副本|衝突的複本|konflikt[^()]*\d{4}-)"
    r"[^()]*\)|\.sync-conflict-\d{8}|_conflict-\d{8}|\(conflict [0-9a-f]{6}\)|\[conflict(?: \d+)?\]"
    r"|-冲突-.*\d|-nsconflict-"
)
# iCloud and Google Drive add a number, and OneDrive a computer's name.
_OWN_COPY = re.compile(
    r"wiki/(?:index|log)(?: \d+| ?\(\d+\)| copy|-(?:desktop|laptop)-\w+|-.*macbook.*)\.md"
)


def is_conflict_copy(path: str) -> bool:
    folded = path.lower()
    return bool(_OWN_COPY.fullmatch(folded) or _CONFLICT_COPY.search(folded.rpartition("/")[2]))


def is_article(path: str) -> bool:
    folded = path.lower()
    in_wiki = path.startswith("wiki/") and folded.endswith(".md")
    return in_wiki and folded not in WIKI_OWN_FILES and not is_conflict_copy(path)


def within(path: str, folder: str) -> bool:
    """Whether a path is `folder` or lies beneath it. Every path lies beneath ""."""
    return not folder or path == folder or path.startswith(folder + "/")


class Layout(msgspec.Struct, frozen=True):
    """A path is relative to the root, with `/`. An outside folder appears as `raw/<its name>`.

    `root` and the outside folders are real paths. `fenced` are real paths that are never sources
    although they may lie in an outside folder: any base's wiki, and the daemon's own folders.
    """

    root: Path
    outside: dict[str, Path] = {}
    fenced: frozenset[str] = frozenset()

    @property
    def raw(self) -> Path:
        return self.root / RAW

    @property
    def wiki(self) -> Path:
        return self.root / WIKI

    @property
    def source_folders(self) -> dict[str, Path]:
        """Each prefix of a source's path with its folder, the longer prefixes first."""
        return {f"{RAW}/{name}": folder for name, folder in self.outside.items()} | {RAW: self.raw}

    @property
    def folders(self) -> dict[str, Path]:
        return self.source_folders | {WIKI: self.wiki}

    def absolute(self, path: str) -> Path:
        """Where a path lies, by its spelling alone. Use `resolve` before reading or writing."""
        return Path(self.file_name(path))

    def file_name(self, path: str) -> str:
        """`absolute` as a string. Making a `Path` takes as long as reading a small file."""
        parts = path.split("/")
        if "\0" in path or "" in parts or "." in parts or ".." in parts:
            raise InvalidRequest(f"{path!r} is no path in a base. Write it as raw/… or wiki/…")
        if parts[0] == RAW and len(parts) > 1 and parts[1] in self.outside:
            return "/".join([str(self.outside[parts[1]]).rstrip("/"), *parts[2:]]) or "/"
        if parts[0] not in (RAW, WIKI):
            raise NotFound(f"{path!r} is not in the base. A path starts with raw/ or wiki/.")
        return f"{str(self.root).rstrip('/')}/{path}"

    def resolve(self, path: str) -> Path:
        """Where a path lies, refused if a symlink or a fence takes it out of the base."""
        file, wiki = self.absolute(path), within(path, WIKI)
        # Only a link can leave the wiki, and a compile asks dozens of times for each source.
        if wiki and not self._crosses_link(path):
            return file
        if not self.holds(os.path.realpath(file), wiki=wiki):
            raise Forbidden(f"{path} leads out of the base.")
        return file

    def _crosses_link(self, path: str) -> bool:
        steps = list(accumulate(path.split("/"), os.path.join, initial=str(self.root)))
        return any(map(os.path.islink, steps[2:]))

    def holds(self, real: str, *, wiki: bool = False) -> bool:
        """Whether a real path lies among the base's sources, or in its wiki."""
        own_wiki = os.path.realpath(self.wiki)
        if wiki:
            return within(real, own_wiki)
        for folder in self.source_folders.values():
            top = os.path.realpath(folder)
            if within(real, top) and not any(
                within(real, fence) and within(fence, top) for fence in (own_wiki, *self.fenced)
            ):
                return True
        return False

    def relative(self, file: str | Path) -> str | None:
        """The path of an absolute, normalised file name; None if it is not in the base."""
        name = str(file)
        own = {WIKI: self.wiki, RAW: self.raw}
        for prefix, folder in (own | self.source_folders).items():
            if within(name, top := str(folder)):
                return prefix + name[len(top) :]
        return None

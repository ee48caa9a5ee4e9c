"""Looking at what files a base holds. Watch events are only hints: this is the truth."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from rawiki.protocol.sources import FileProblem
from rawikid.bases.layout import RAW, WIKI, Layout, is_article, within
from rawikid.files import name_on_disk
from rawikid.sources.document import FileStat
from rawikid.sources.extract import is_code, unsupported
from rawikid.sources.ignore import Rules, ignored_by_default

_COMMONEST = (".md", ".txt", ".pdf", ".html", ".docx")


class Scan(msgspec.Struct):
    """Nothing is known of what lies in an `unreadable` folder, so none of it counts as gone."""

    files: dict[str, FileStat] = {}
    others: dict[str, FileStat] = {}  # regular files that are neither sources nor articles
    skipped: dict[str, FileProblem] = {}
    unreadable: dict[str, FileProblem] = {}
    folders: list[str] = []


def scan(layout: Layout, nesting: int, scopes: Iterable[str] = ("",)) -> Scan:
    """Scan each of `scopes`: a file, a folder with all beneath it, or "" for the whole base."""
    walk = _Walk(layout, nesting, deep=True)
    for scope in scopes:
        walk.enter(scope)
    return walk.found


def scan_folder(layout: Layout, nesting: int, folder: str) -> Scan:
    """Scan the children of one folder, without going into them."""
    walk = _Walk(layout, nesting, deep=False)
    walk.enter(folder)
    return walk.found


def printable(name: str) -> str:
    """A file's name with the bytes that are not UTF-8 written out as escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")


@contextmanager
def _entries(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through a descriptor, so that no `stat` has to look up the whole path again."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with os.scandir(descriptor) as entries:
            yield entries
    finally:
        os.close(descriptor)


def _is_plain_source(name: str) -> bool:
    return name.isascii() and name.endswith(_COMMONEST) and not ignored_by_default(name)


class _Walk:
    def __init__(self, layout: Layout, nesting: int, deep: bool) -> None:
        self._layout = layout
        self._nesting = nesting
        self._deep = deep
        self._fenced = layout.fenced | {os.path.realpath(top) for top in layout.folders.values()}
        self._above_fences = set(map(os.path.dirname, self._fenced))
        self.found = Scan()

    def enter(self, scope: str) -> None:
        for prefix, top in self._layout.folders.items():
            if within(scope, prefix):
                self._enter_top(prefix, os.path.realpath(top), scope)
                if prefix != RAW or scope != RAW:
                    return
            elif within(prefix, scope):
                if self._deep:
                    self._enter_top(prefix, os.path.realpath(top), prefix)
                else:
                    self.found.folders.append(prefix)

    def _enter_top(self, path: str, real: str, scope: str) -> None:
        """Go down from one of the base's folders to `scope`, gathering the rules on the way."""
        try:
            if path == WIKI and not os.path.lexists(real) and self._layout.root.is_dir():
                return  # a deleted wiki is an empty one
            os.stat(real)
            # The root's patterns may be written with or without the leading raw/.
            rules = Rules().with_file(self._layout.root, f"{RAW}/", "")
            for name in scope[len(path) :].split("/")[1:]:
                rules = rules.with_file(real, f"{path}/")
                try:
                    status = os.lstat(f"{real}/{name}")
                except (FileNotFoundError, NotADirectoryError):
                    return
                if name_on_disk(real, name) != name:
                    return  # it was renamed to another case
                path, real = f"{path}/{name}", f"{real}/{name}"
                if not self._admit(path, name, real, status, rules, final=path == scope):
                    return
        except OSError as error:
            self._unreadable(path, error)
            return
        waiting = [(path, real, rules)]
        while waiting:
            below = self._read_folder(*waiting.pop())
            if self._deep:
                waiting += below
            else:
                self.found.folders += [folder for folder, _, _ in below]

    def _read_folder(self, path: str, real: str, rules: Rules) -> list[tuple[str, str, Rules]]:
        below, files = [], self.found.files
        try:
            rules = rules.with_file(real, f"{path}/")
            plain = self._is_plain(path, real, rules)
            with _entries(real) as entries:
                for entry in entries:
                    name = entry.name
                    child = f"{path}/{name}"
                    try:
                        status = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:
                        continue
                    if plain and stat.S_ISREG(status.st_mode) and _is_plain_source(name):
                        child = sys.intern(child)
                        files[child] = FileStat(child, status.st_size, status.st_mtime_ns)
                    elif self._admit(child, name, f"{real}/{name}", status, rules):
                        below.append((child, f"{real}/{name}", rules))
        except OSError as error:
            self._unreadable(path, error)
        return below

    def _is_plain(self, path: str, real: str, rules: Rules) -> bool:
        """Whether a file's name alone tells if it is a source, which halves the time of a scan."""
        special = rules or real in self._above_fences or (path == RAW and self._layout.outside)
        return within(path, RAW) and not special

    def _admit(
        self,
        path: str,
        name: str,
        real: str,
        status: os.stat_result,
        rules: Rules,
        final: bool = True,
    ) -> bool:
        """Note a file, if it is the `final` one of a scope. True for a folder to go into."""
        folder = stat.S_ISDIR(status.st_mode)
        if real in self._fenced or rules.ignores(path, name, folder) or not (final or folder):
            return False
        if not name.isascii() and printable(name) != name:
            self._skip(printable(path), "bad_name", "Its name is not UTF-8. Rename it.")
        elif self._layout.outside and path.removeprefix(f"{RAW}/") in self._layout.outside:
            self._skip(path, "shadowed", "An outside folder of the base has its name. Rename it.")
        elif not folder:
            self._note_file(path, real, status, rules)
        elif path.count("/") > self._nesting:
            self._skip(path, "too_deep", f"It lies over {self._nesting} deep (limits.nesting).")
        else:
            return True
        return False

    def _note_file(self, path: str, real: str, status: os.stat_result, rules: Rules) -> None:
        in_wiki = path.startswith(f"{WIKI}/")
        if stat.S_ISLNK(status.st_mode):
            if not self._layout.holds(os.path.realpath(real), wiki=in_wiki):
                said = "It is a symlink that leaves the base. Add its folder with --raw instead."
                return self._skip(path, "symlink", said)
            try:
                status = os.stat(real)
            except OSError:
                return self._skip(path, "symlink", "It is a symlink that loops or leads nowhere.")
            if stat.S_ISDIR(status.st_mode):
                return self._skip(path, "symlink", "It is a symlink to a folder of the base.")
        if not stat.S_ISREG(status.st_mode):
            return self._skip(path, "special_file", "It is a pipe, a socket or a device.")
        is_asked_for = is_code(path) and rules.asks_for(path)
        if reason := None if in_wiki or is_asked_for else unsupported(path):
            self._skip(path, "unsupported", reason)
        wanted = is_article(path) if in_wiki else not reason
        files = self.found.files if wanted else self.found.others
        path = sys.intern(path)  # the projection and the queue hold it too
        files[path] = FileStat(path, status.st_size, status.st_mtime_ns)
        return None

    def _skip(self, path: str, code: str, message: str) -> None:
        self.found.skipped[path] = FileProblem(path, code, message)

    def _unreadable(self, path: str, error: OSError) -> None:
        message = f"The folder cannot be read: {error.strerror}."
        self.found.unreadable[path] = FileProblem(path, "unreadable", message)

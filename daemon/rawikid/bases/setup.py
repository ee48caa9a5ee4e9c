"""Choosing and making the folders of a new base."""

import os
from collections.abc import Container, Iterable, Mapping
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from rawiki.errors import InvalidRequest, NotFound
from rawiki.paths import Paths
from rawikid.bases.layout import RAW, WIKI, Layout, within
from rawikid.bases.records import Base
from rawikid.files import as_on_disk

_SEMIBOT = ".semibot/knowledge"


def real_folder(name: str) -> Path:
    if "\0" in name or not os.path.isabs(name):
        raise InvalidRequest(f"{name!r} is not an absolute path.")
    folder = Path(name).resolve()
    if folder.exists() and not folder.is_dir():
        raise InvalidRequest(f"{name} is a file. Name a folder.")
    return as_on_disk(folder)


def moved(base: Base, root: Path) -> Base:
    """The base in another folder, with the source folders that lay in the old one."""
    old, new = (folder.removesuffix(f"/{_SEMIBOT}") for folder in (base.root, str(root)))
    outside = {
        name: new + folder[len(old) :] if within(folder, old) else folder
        for name, folder in base.outside.items()
    }
    return replace(base, root=str(root), outside=outside, managed=False)


def root_of(folder: Path, semibot: bool) -> Path:
    nested = folder / _SEMIBOT
    return nested.resolve() if semibot or nested.is_dir() else folder


def free_name(wanted: str, taken: Container[str]) -> str:
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def with_outside(root: Path, known: Mapping[str, str], folders: Iterable[str]) -> dict[str, str]:
    """`known`, and each new source folder under a name that nothing in raw/ has."""
    outside, raw = dict(known), root / RAW
    for folder in map(real_folder, folders):
        if not folder.is_dir():
            raise NotFound(f"There is no folder {folder} to take sources from.")
        if within(str(folder), os.path.realpath(root / WIKI)):
            raise InvalidRequest(f"{folder} is in the base's wiki, which is never a source.")
        if any(within(str(folder), top) for top in (os.path.realpath(raw), *outside.values())):
            continue
        if inner := [top for top in outside.values() if within(top, str(folder))]:
            raise InvalidRequest(f"{folder} holds {inner[0]}, a source folder already. Name one.")
        taken = {name.casefold() for name in (*outside, *(os.listdir(raw) if raw.is_dir() else ()))}
        outside[free_name(folder.name.lstrip(".") or "files", taken)] = str(folder)
    return outside


def make_folders(root: Path) -> list[str]:
    """Make raw/ and wiki/ where they are missing, and say what was done."""
    notes = []
    for folder in (root / RAW, root / WIKI):
        if folder.is_dir():
            notes.append(f"Adopted {folder} as it is.")
        else:
            folder.mkdir(parents=True)
            notes.append(f"Created {folder}.")
    return notes


def layout_of(base: Base, bases: Iterable[Base], paths: Paths) -> Layout:
    own = (paths.state, paths.index, paths.logs, paths.sockets, paths.managed)
    wikis = (Path(other.root, WIKI) for other in bases)
    fenced = (*own, paths.config / "bases.json", paths.settings_file, *wikis)
    outside = {name: Path(folder) for name, folder in base.outside.items()}
    return Layout(Path(base.root), outside, frozenset(map(os.path.realpath, fenced)))

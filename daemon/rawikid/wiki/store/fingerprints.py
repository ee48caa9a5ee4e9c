"""The fingerprints of the editor's blocks: one text file for each article, in wiki/.rawiki/."""

import hashlib
import json
import re
import unicodedata
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from rawiki.errors import VersionMismatch
from rawikid.bases.layout import Layout
from rawikid.files import replace_file

FORMAT_VERSION = 2
OWN_FOLDER = "wiki/.rawiki"
FOLDER = f"{OWN_FOLDER}/blocks"

# Read line by line, so that both sides of a merge conflict still count.
_VERSION = re.compile(r"^rawiki blocks (\d{1,9})", re.MULTILINE)
_PATH = re.compile(
    r'^(article|moved|from) ("(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*")', re.M
)
_HELD = re.compile(r"^held ([^\r\n]*)", re.MULTILINE)
_FINGERPRINTS = re.compile(r"^(written )?([0-9a-f]{16}(?: [0-9a-f]{16})*)\b", re.MULTILINE)


class Held(msgspec.Struct, frozen=True, array_like=True):
    """A claim with the source and words of each quotation, and the claim that it is `against`."""

    id: str
    quotes: tuple[tuple[str, str], ...]
    against: str = ""
    unverified: bool = False


class Record(msgspec.Struct, frozen=True):
    """`written` are fingerprints of the whole file, which tell a person's save from the editor's.

    The record of an article that a person moved says where it was `moved` to, and the new one
    has its `origins`. `held` are the claims that the editor left in the article, which format 1
    does not tell. Where git has `merged` two records, that has the claims of either.
    """

    article: str
    blocks: frozenset[str] = frozenset()
    written: frozenset[str] = frozenset()
    moved: str | None = None
    version: int = FORMAT_VERSION
    held: tuple[Held, ...] | None = None
    merged: frozenset[str] = frozenset()
    origins: frozenset[str] = frozenset()


def key_of(path: str) -> str:
    """A file name for any path, the same on a system that decomposes accents."""
    return hashlib.sha256(unicodedata.normalize("NFC", path).encode()).hexdigest()[:20]


def record_file(layout: Layout, path: str) -> Path:
    return layout.root / FOLDER / f"{key_of(path)}.txt"


def read_record(file: Path) -> Record | None:
    try:
        text = file.read_text("utf-8-sig", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _record_in(text)


@lru_cache(maxsize=32)
def _record_in(text: str) -> Record:
    named = [(key, json.loads(value)) for key, value in _PATH.findall(text)]
    paths, origins = dict(named), frozenset(path for key, path in named if key == "from")
    version = max(map(int, _VERSION.findall(text)), default=FORMAT_VERSION)
    if version > FORMAT_VERSION:
        return Record(paths.get("article", ""), version=version)
    found = [(whole, name) for whole, line in _FINGERPRINTS.findall(text) for name in line.split()]
    blocks = frozenset(name for whole, name in found if not whole)
    written = frozenset(name for whole, name in found if whole)
    record = Record(paths.get("article", ""), blocks, written, paths.get("moved"), origins=origins)
    return _with_held(record, text)


def _with_held(record: Record, text: str) -> Record:
    """After a merge, only what both sides had can be missed: either may have dropped the rest."""
    sides = []
    for line in _HELD.findall(text):
        try:
            sides.append(msgspec.json.decode(line, type=tuple[Held, ...]))
        except msgspec.MsgspecError:
            return replace(record, held=())
    if len(sides) < 2:
        return replace(record, held=sides[0] if sides else None)
    others = [set(side) for side in sides[1:]]
    held = tuple(one for one in sides[0] if all(one in side for side in others))
    return replace(record, held=held, merged=frozenset(one.id for side in sides for one in side))


def require_known(what: str, version: int, known: int) -> None:
    if version > known:
        raise VersionMismatch(
            f"{what} was written by a newer rawiki (format {version}). Upgrade rawiki."
        )


def write_record(layout: Layout, record: Record) -> None:
    lines = [f"rawiki blocks {FORMAT_VERSION}"]
    origins = (("from", path) for path in sorted(record.origins))
    for key, path in (("article", record.article), ("moved", record.moved), *origins):
        lines += [f"{key} {json.dumps(path, ensure_ascii=False)}"] if path else []
    if record.held is not None:
        lines.append(f"held {msgspec.json.encode(record.held).decode()}")
    lines += (f"written {name}" for name in sorted(record.written))
    # On one line, so that a merge keeps all of both sides, as it may keep their blocks.
    lines += [" ".join(sorted(record.blocks)), ""]
    layout.resolve(FOLDER)
    replace_file(record_file(layout, record.article), "\n".join(lines).encode(), sync=False)

"""Who wrote each block of an article: one text file for each article, in wiki/.rawiki/blocks/."""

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
from rawikid.text.markdown.blocks import Authorship, Blocks

FORMAT_VERSION = 3
OWN_FOLDER = "wiki/.rawiki"
FOLDER = f"{OWN_FOLDER}/blocks"

# Read line by line, so that both sides of a git merge count.
_VERSION = re.compile(r"^rawiki blocks (\d{1,9})", re.MULTILINE)
_PATH = re.compile(
    r'^(article|moved|from) ("(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*")', re.M
)
_NAMES = r"([0-9a-f]{16}(?: [0-9a-f]{16})*)\b"
_WRITTEN = re.compile(f"^written {_NAMES}", re.MULTILINE)
_BLOCKS = re.compile(
    rf"^(?:(compiler|model|assistant) (held )?(?:against (\S+) )?)?{_NAMES}", re.MULTILINE
)

Origins = dict[str, Authorship]  # by a block's fingerprint


class Record(msgspec.Struct, frozen=True):
    """The authorship of one article's blocks.

    `written` are fingerprints of the whole file, which tell a person's save from the editor's.

    The record of an article that has moved says where it was `moved` to, and the new one has its
    `former` paths. One that git has `merged` from two clones tells nothing of a person's intent.
    """

    article: str
    origins: Origins = {}
    written: frozenset[str] = frozenset()
    moved: str | None = None
    version: int = FORMAT_VERSION
    merged: bool = False
    former: frozenset[str] = frozenset()


def origins_of(blocks: Blocks) -> Origins:
    return {block.fingerprint: block.origin for block in blocks if block.own}


def combined(first: Origins, second: Origins) -> Origins:
    """Where the two differ, a block is kept as safe as either has it."""
    return (
        first | second | {name: _safer(first[name], second[name]) for name in first.keys() & second}
    )


def _safer(one: Authorship, other: Authorship) -> Authorship:
    author = other.author if one.author == "compiler" else one.author
    return Authorship(author, one.held or other.held, one.against or other.against)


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
    paths, former = dict(named), frozenset(path for key, path in named if key == "from")
    version = max(map(int, _VERSION.findall(text)), default=FORMAT_VERSION)
    record = Record(paths.get("article", ""), version=version)
    if version > FORMAT_VERSION:
        return record
    origins: Origins = {}
    for author, held, against, names in _BLOCKS.findall(text):
        # Formats 1 and 2 name no author, so what they list is held.
        anchors = tuple(filter(None, against.split(",")))
        origin = Authorship(author or "compiler", bool(held or not author), anchors)
        origins = combined(origins, dict.fromkeys(names.split(), origin))
    lines = _WRITTEN.findall(text)
    written = frozenset(" ".join(lines).split())
    merged = len(lines) > 1 if version == FORMAT_VERSION else text.count("\nheld ") > 1
    moved = paths.get("moved")
    return replace(
        record, origins=origins, written=written, moved=moved, merged=merged, former=former
    )


def require_known(what: str, version: int, known: int) -> None:
    if version > known:
        raise VersionMismatch(
            f"{what} was written by a newer rawiki (format {version}). Upgrade rawiki."
        )


def write_record(layout: Layout, record: Record) -> None:
    lines = [f"rawiki blocks {FORMAT_VERSION}"]
    former = (("from", path) for path in sorted(record.former))
    for key, path in (("article", record.article), ("moved", record.moved), *former):
        lines += [f"{key} {json.dumps(path, ensure_ascii=False)}"] if path else []
    groups = {"written": sorted(record.written)} if record.written else {}
    for name, one in sorted(record.origins.items()):
        against = f" against {','.join(one.against)}" * bool(one.against)
        groups.setdefault(one.author + " held" * one.held + against, []).append(name)
    # Every line changes with every write, so that a git merge keeps all lines of both sides.
    stamp = min(record.written, default="")[:4]
    lines += (f"{key} {' '.join(names)} #{stamp}" for key, names in sorted(groups.items()))
    layout.resolve(FOLDER)
    text = "\n".join([*lines, ""])
    replace_file(record_file(layout, record.article), text.encode(), sync=False)

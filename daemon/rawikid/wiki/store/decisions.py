"""What people have decided about the wiki: one line for each, in wiki/.rawiki/decisions.jsonl."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.files import replace_file
from rawikid.wiki.store import disk
from rawikid.wiki.store.fingerprints import OWN_FOLDER, require_known

FORMAT_VERSION = 1
PATH = f"{OWN_FOLDER}/decisions.jsonl"

DecisionKind = Literal[
    "reject", "leave_out", "reconcile", "confirm", "dismiss", "delete", "alias", "exclude", "undo"
]
_NAMES = {"dismiss": 1, "alias": 2}
Quoted = tuple[str, str]  # a source, and words of it


class Decision(msgspec.Struct, frozen=True, omit_defaults=True):
    """A claim that lost a dispute is rejected, with the words of the side that was `kept`.

    `leave_out` keeps a claim out of the one article from which a person has moved it.
    `reconcile` has the quotations of all sides of what was no real dispute.
    """

    kind: DecisionKind
    id: str = ""
    date: str = ""
    article: str = ""
    claim: str = ""
    text: str = ""
    heading: str = ""
    quotes: tuple[Quoted, ...] = ()
    kept: str = ""
    names: tuple[str, ...] = ()
    pattern: str = ""
    hashes: tuple[str, ...] = ()
    by_hand: bool = False
    undoes: str = ""

    @property
    def told(self) -> str:
        text, names = f"“{self.text}”", [f"“{name}”" for name in self.names]
        match self.kind:
            case "reject" if self.kept:
                return f"Settled for “{self.kept}”, against {text}"
            case "reject":
                return f"Rejected {text}"
            case "leave_out":
                return f"Moved {text} to another article"
            case "reconcile":
                return f"{text} and “{self.kept}” both stand."
            case "confirm":
                return f"Confirmed {text}"
            case "dismiss":
                return f"{names[0]} is no subject."
            case "delete":
                return f"Deleted {self.article}."
            case "alias":
                return f"{' and '.join(names)} are one subject."
            case "exclude":
                return f"{self.pattern} is kept out of the wiki."
        return f"Took back decision {self.undoes}."


class _Version(msgspec.Struct):
    version: int


class DecisionFile:
    """Lines are only added, so that any merge of two clones is right. Callers hold the lock."""

    def __init__(self, layout: Callable[[], Layout]) -> None:
        self._layout = layout
        self._signatures: list[disk.Signature | None] = []
        self._lines: dict[str, Decision] = {}
        self._standing: tuple[Decision, ...] = ()

    @property
    def standing(self) -> tuple[Decision, ...]:
        """The same object for as long as nobody decides anything."""
        files = self._files()
        if (signatures := list(map(disk.signature, files))) != self._signatures:
            self._lines = {one.id: one for file in files for one in _read(file)}
            undone = {one.undoes for one in self._lines.values()}
            kept = (one for one in self._lines.values() if one.id not in undone and not one.undoes)
            self._standing, self._signatures = tuple(kept), signatures
        return self._standing

    def named(self, decision: Decision) -> Decision:
        """With its id, which is the same in every clone that decides the same."""
        standing = {one.id for one in self.standing}
        what = decision.kind, decision.article, decision.claim, decision.names, decision.pattern
        keys = (repr((what, decision.hashes, decision.undoes, turn)) for turn in count())
        ids = (hashlib.blake2b(key.encode(), digest_size=4).hexdigest() for key in keys)
        return replace(
            decision, id=next(id for id in ids if id in standing or id not in self._lines)
        )

    def add(self, decisions: Iterable[Decision]) -> None:
        file = self._layout().resolve(PATH)
        known = {one.id for one in self.standing}
        if new := [one for one in decisions if one.id not in known]:
            old = file.read_bytes().rstrip() if file.exists() else b""
            lines = [old or msgspec.json.encode(_Version(FORMAT_VERSION))]
            replace_file(file, b"\n".join([*lines, *map(msgspec.json.encode, new), b""]))

    def erase(self, unwanted: Callable[[Decision], bool]) -> None:
        """Take lines out of the file, with their words."""
        for file in self._files():
            found = _read(file)
            if any(map(unwanted, found)):
                lines = [_Version(FORMAT_VERSION), *(one for one in found if not unwanted(one))]
                replace_file(file, b"\n".join([*map(msgspec.json.encode, lines), b""]))

    def _files(self) -> list[Path]:
        """A sync tool's copy from a conflict counts too."""
        return sorted((self._layout().root / OWN_FOLDER).glob("decisions*.jsonl"))


def _read(file: Path) -> list[Decision]:
    found = []
    with suppress(FileNotFoundError):
        for line in file.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines():
            # Git's markers are no decisions, and both of its sides are.
            with suppress(msgspec.MsgspecError, UnicodeError):
                if line.startswith(b'{"version"'):
                    version = msgspec.json.decode(line, type=_Version).version
                    require_known(str(file), version, FORMAT_VERSION)
                else:
                    found.append(msgspec.json.decode(line, type=Decision))
    return [one for one in found if len(one.names) >= _NAMES.get(one.kind, 0)]

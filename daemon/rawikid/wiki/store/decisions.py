"""What people have decided about the wiki: one line for each, in wiki/.rawiki/decisions.jsonl."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.wiki.article.article import ClaimBlock
from rawikid.wiki.store.lines import LineFile

DecisionKind = Literal[
    "reject", "leave_out", "reconcile", "confirm", "dismiss", "delete", "alias", "exclude", "undo",
    "plan",
]  # fmt: skip
_NAMES = {"dismiss": 1, "alias": 2, "plan": 1}
Quoted = tuple[str, str]  # a source, and words of it


class StoredDecision(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line of decisions.jsonl.

    A claim that lost a dispute has the words of the side that was `kept`.

    `reject` keeps a claim out of every article, and `leave_out` out of one. `reconcile` has the
    quotations of all sides of what was no real dispute. The `alias` of a merge or a rename says so
    in its `text`, and has the path that was `merged` or `renamed`.

    A `plan` is a model's or an assistant's. Its `names` are a candidate and its title, which is
    empty for no subject, and absent where code's choice stands. Its `heading` is the folder.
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
    purge: bool = False
    merged: str = ""
    renamed: str = ""

    def __post_init__(self) -> None:
        if len(self.names) < _NAMES.get(self.kind, 0):
            raise ValueError("It lacks a name.")

    @property
    def is_deletion(self) -> bool:
        """Whether it was made by deleting a claim, and is undone by putting that back."""
        return self.by_hand and self.kind in ("reject", "leave_out")

    @property
    def is_guessed(self) -> bool:
        """Release 0.2.0 took any claim that a save lacked for rejected, in all articles."""
        return self.kind == "reject" and self.by_hand

    @property
    def changes_nothing(self) -> bool:
        """Whether a plan only says that a name was asked about, or where it is filed."""
        return self.kind == "plan" and len(set(self.names)) == 1

    @property
    def told(self) -> str:
        text, names = f"“{self.text}”", [f"“{name}”" for name in self.names]
        match self.kind:
            case "reject" | "leave_out" if self.kept:
                return f"Settled for “{self.kept}”, against {text}"
            case "reject":
                return f"Rejected {text}"
            case "leave_out":
                return f"Left {text} out of this article"
            case "reconcile":
                return f"{text} and “{self.kept}” both stand."
            case "confirm":
                return f"Confirmed {text}"
            case "dismiss":
                return f"{names[0]} is no subject."
            case "delete":
                return self.text or f"Deleted {self.article}."
            case "alias":
                return self.text or f"{' and '.join(names)} are one subject."
            case "plan" if self.names[-1]:
                return f"Planned: {names[0]} has the title {names[-1]}."
            case "plan":
                return f"Planned: {names[0]} is no subject."
            case "exclude":
                return f"{self.pattern} is kept out of the wiki."
        return f"Taken back: {self.text or self.undoes}"

    def undone(self, by_hand: bool = False) -> "StoredDecision":
        return StoredDecision(
            "undo", text=self.told, quotes=self.quotes, by_hand=by_hand, undoes=self.id
        )


def about(
    kind: DecisionKind,
    claim: ClaimBlock,
    staying: Iterable[ClaimBlock],
    kept: ClaimBlock | None = None,
    by_hand: bool = False,
) -> StoredDecision:
    """The decision against a claim. Words that one of those `staying` rests on are not at fault."""
    needed = {one.quote for other in staying for one in other.citations}
    quotes = tuple((one.path, one.quote) for one in claim.citations if one.quote not in needed)
    what = claim.article, claim.id, claim.text, claim.heading, quotes, kept.text if kept else ""
    return StoredDecision(kind, "", "", *what, by_hand=by_hand)


def reconciling(
    sides: Sequence[ClaimBlock], side: ClaimBlock, by_hand: bool = False
) -> StoredDecision:
    quotes = tuple((one.path, one.quote) for each in sides for one in each.citations)
    what = side.article, side.id, side.text, "", quotes, sides[0].text
    return StoredDecision("reconcile", "", "", *what, by_hand=by_hand)


class DecisionFile:
    """Lines are only added, so that any merge of two clones is right. Callers hold the lock."""

    def __init__(self, layout: Callable[[], Layout]) -> None:
        self.file = LineFile(layout, "decisions", StoredDecision)
        self._lines: tuple[StoredDecision, ...] = ()
        self._standing: tuple[StoredDecision, ...] = ()

    @property
    def standing(self) -> tuple[StoredDecision, ...]:
        """The same object for as long as nobody decides anything."""
        if (lines := self.file.lines) is not self._lines:
            undone = {one.undoes for one in lines}
            kept = {one.id: one for one in lines if one.id not in undone and not one.undoes}
            self._lines, self._standing = lines, tuple(kept.values())
        return self._standing

    def named(self, decision: StoredDecision) -> StoredDecision:
        """With its id, which is the same in every clone that decides the same."""
        spent = {one.id for one in self.file.lines} - {one.id for one in self.standing}
        what = decision.kind, decision.article, decision.claim, decision.names, decision.pattern
        folder = decision.heading if decision.kind == "plan" else ""
        more = filter(None, (decision.purge, decision.merged, decision.renamed, folder))
        how = (decision.hashes, decision.undoes, *more)
        keys = (repr((what, *how, turn)) for turn in count())
        ids = (hashlib.blake2b(key.encode(), digest_size=4).hexdigest() for key in keys)
        return replace(decision, id=next(id for id in ids if id not in spent))

    def lacking(self, decisions: Iterable[StoredDecision]) -> list[StoredDecision]:
        known = {one.id for one in self.standing}
        return [one for one in decisions if one.id not in known]

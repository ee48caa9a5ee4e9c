"""What is pending: the difference between the sources and what the log has concluded."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.wiki.article import places
from rawikid.wiki.article.log_entry import HASH_CHARS
from rawikid.wiki.log.state import LogState

ChangeKind = Literal["added", "revised", "renamed", "returned", "removed", "redo", "excluded"]

# Claims follow their source before any is marked for its loss, and both before new ones come.
_ORDER = {"renamed": 0, "returned": 0, "excluded": 0, "removed": 1}
# Thousands of identical files may move at once, and any pairing of those is right.
_COMPARED = 100


class Change(msgspec.Struct, frozen=True, gc=False):
    """A pending change of one source.

    `previous` is the old path of a renamed source. A removed one has only a hash's prefix.

    A file that comes to a path either `overwrites` what was there, or that has moved on. In the
    second case, a compile waits until the rename `after` is followed. A `displaced` source has
    already lost its old path to another in the log.
    """

    kind: ChangeKind
    path: str
    sha256: str
    previous: str | None = None
    overwrites: bool = False
    displaced: bool = False
    after: "Change | None" = None

    @property
    def needs_compiler(self) -> bool:
        return self.kind in ("added", "revised", "redo")


def pending_changes(
    sources: Mapping[str, str],
    log_state: LogState,
    begun: Mapping[str, Change],
    standing_sources: Collection[str],
    other_hashes: Callable[[str, str], tuple[str, ...]],
) -> list[Change]:
    """`begun` is work that wrote to the wiki and did not conclude. `standing_sources` are those of
    standing claims. A source with an empty hash exists, and is left alone. `other_hashes` gives
    those that count as a version's own."""
    states = log_state.states
    differing = {
        path: sha256
        for path, sha256 in sources.items()
        if sha256 and not _is_logged(path, sha256, log_state, other_hashes)
    }
    vacated = _Vacated(other_hashes)
    for path, state in states.items():
        left = path not in sources or (path in differing and not state.gone)
        if left and state.sha256 and not _half_compiled(begun.get(path)):
            vacated.add(state.sha256, path, displaced=False)
    for path, state in log_state.displaced.items():
        vacated.add(state.sha256, path, displaced=True)
    changes = [
        change
        for path, sha256 in sources.items()
        if sha256
        if (change := _change(path, sha256, path in differing, log_state, begun.get(path), vacated))
    ]
    moves = {one.previous: one for one in changes if one.previous and not one.displaced}
    changes = _ordered(changes, moves, log_state)
    # A rename that was cut short has left a journal at the path which it is still to leave.
    leaving = {one.previous for one in changes if one.displaced}
    changes = [one for one in changes if one.kind != "returned" or one.path not in leaving]
    changes += _stranded(changes, sources, log_state)
    unknown = (path for path in standing_sources if path not in states)
    for path in {*log_state.present, *begun, *unknown}.difference(sources, moves):
        whole = not _half_compiled(begun.get(path))
        changes.append(Change("removed", path, log_state.state(path).sha256 if whole else ""))
    return sorted(changes, key=lambda change: (_ORDER.get(change.kind, 2), change.path))


def with_exclusions(
    changes: list[Change], log_state: LogState, excluded: Collection[str]
) -> list[Change]:
    """An excluded source has nothing pending, once the wiki has let go of it."""
    moved_in = {one.path: one.previous for one in changes if one.path in excluded}
    leaving = (path for path in excluded if path in log_state.present or moved_in.get(path))
    first = [Change("excluded", path, "", moved_in.get(path)) for path in sorted(leaving)]
    return first + [one for one in changes if one.path not in excluded]


def _is_logged(
    path: str, sha256: str, log_state: LogState, other_hashes: Callable[[str, str], tuple[str, ...]]
) -> bool:
    logged = log_state.state(path).sha256
    return logged == sha256[:HASH_CHARS] or (bool(logged) and logged in other_hashes(path, sha256))


def _half_compiled(begun: Change | None) -> bool:
    return begun is not None and begun.needs_compiler


class _Vacated:
    """The compiled versions that are no longer where the log has them."""

    def __init__(self, other_hashes: Callable[[str, str], tuple[str, ...]]) -> None:
        self._other_hashes = other_hashes
        self._places: dict[str, list[tuple[str, bool]]] = {}

    def add(self, prefix: str, path: str, displaced: bool) -> None:
        self._places.setdefault(prefix, []).append((path, displaced))

    def rename_to(self, path: str, sha256: str, begun: Change | None) -> Change | None:
        """From the one of several files with the same bytes that this one most likely was."""
        found = self._places.get(sha256[:HASH_CHARS])
        if not found and self._places:
            others = map(self._places.get, self._other_hashes(path, sha256))
            found = next(filter(None, others), None)
        if not found:
            return None
        name = places.name_of(path)
        resumed = (one for one in found if begun and one[0] == begun.previous)
        namesakes = (one for one in found[:_COMPARED] if places.name_of(one[0]) == name)
        found.remove(place := next(resumed if begun else namesakes, found[0]))
        return Change("renamed", path, sha256, place[0], displaced=place[1])


def _change(
    path: str,
    sha256: str,
    differs: bool,
    log_state: LogState,
    begun: Change | None,
    vacated: _Vacated,
) -> Change | None:
    gone = log_state.state(path).gone
    if begun and begun.kind == "redo" and begun.sha256 == sha256:
        return begun
    if not _half_compiled(begun):
        if not differs:
            return Change("returned", path, sha256) if gone or begun else None
        if rename := vacated.rename_to(path, sha256, begun):
            return rename
    return Change("added" if gone else "revised", path, sha256)


def _ordered(
    changes: list[Change], moves: Mapping[str, Change], log_state: LogState
) -> list[Change]:
    """The changes, each with what becomes of the source that its path held."""

    def rename(change: Change) -> Change:
        kept = change.path in moves or log_state.state(change.path).gone
        return change if kept else replace(change, overwrites=True)

    def compile(change: Change) -> Change:
        away = moves.get(change.path) or displaced.get(change.path)
        kind = "added" if change.path in moves else change.kind
        return replace(change, kind=kind, after=rename(away)) if away else change

    displaced = {one.previous: one for one in changes if one.displaced}
    return [
        rename(one) if one.previous else compile(one) if one.needs_compiler else one
        for one in changes
    ]


def _stranded(
    changes: list[Change], sources: Mapping[str, str], log_state: LogState
) -> list[Change]:
    """A displaced source that has turned up nowhere was overwritten after all."""
    seen = {one.path for one in changes} | {one.previous for one in changes if one.displaced}
    paths = (path for path in log_state.displaced if path not in seen and sources.get(path))
    return [Change("returned", path, sources[path], overwrites=True) for path in paths]

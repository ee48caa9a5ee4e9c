"""What is pending: the difference between the sources and what the log has concluded."""

from collections.abc import Collection, Mapping
from typing import Literal

import msgspec

from rawikid.wiki.format import places
from rawikid.wiki.format.log_entry import HASH_CHARS
from rawikid.wiki.log.state import LogState

ChangeKind = Literal["added", "revised", "renamed", "returned", "removed", "redo"]

# Claims follow their source before any is marked for its loss, and both before new ones come.
_ORDER = {"renamed": 0, "returned": 0, "removed": 1}
# Thousands of identical files may move at once, and any pairing of those is right.
_COMPARED = 100


class Change(msgspec.Struct, frozen=True, gc=False):
    """`previous` is the old path of a renamed source. A removed one has only a hash's prefix."""

    kind: ChangeKind
    path: str
    sha256: str
    previous: str | None = None

    @property
    def needs_compiler(self) -> bool:
        return self.kind in ("added", "revised", "redo")


def pending_changes(
    sources: Mapping[str, str],
    log_state: LogState,
    begun: Mapping[str, Change],
    upheld: Collection[str],
) -> list[Change]:
    """`begun` is work that wrote to the wiki and did not conclude. `upheld` are the sources of
    standing claims. A source with an empty hash exists, and is left alone."""
    states = log_state.states
    vacated: dict[str, list[str]] = {}
    for path, state in states.items():
        if path not in sources and state.sha256 and not _half_compiled(begun.get(path)):
            vacated.setdefault(state.sha256, []).append(path)
    changes = [
        change
        for path, sha256 in sources.items()
        if sha256 and (change := _change(path, sha256, log_state, begun.get(path), vacated))
    ]
    renamed = {change.previous for change in changes}
    unknown = (path for path in upheld if path not in states)
    for path in {*log_state.present, *begun, *unknown}.difference(sources, renamed):
        whole = not _half_compiled(begun.get(path))
        changes.append(Change("removed", path, log_state.state(path).sha256 if whole else ""))
    return sorted(changes, key=lambda change: (_ORDER.get(change.kind, 2), change.path))


def _half_compiled(begun: Change | None) -> bool:
    return begun is not None and begun.needs_compiler


def _change(
    path: str, sha256: str, log_state: LogState, begun: Change | None, vacated: dict[str, list[str]]
) -> Change | None:
    state, prefix = log_state.states.get(path), sha256[:HASH_CHARS]
    same = state is not None and state.sha256 == prefix
    if begun and begun.kind == "redo" and begun.sha256 == sha256:
        return begun
    if state and same and not _half_compiled(begun):
        return Change("returned", path, sha256) if state.gone or begun else None
    if state and not state.gone:
        return Change("revised", path, sha256)
    if prefix in vacated and not _half_compiled(begun):
        return Change("renamed", path, sha256, _take_nearest(vacated, prefix, path, begun))
    return Change("added", path, sha256)


def _take_nearest(
    vacated: dict[str, list[str]], prefix: str, path: str, begun: Change | None
) -> str:
    """Of several gone files with the same bytes, the one that this file most likely was."""
    paths = vacated[prefix]
    previous = begun.previous if begun and begun.previous in paths else None
    name = places.name_of(path)
    previous = previous or next(
        (p for p in paths[:_COMPARED] if places.name_of(p) == name), paths[0]
    )
    paths.remove(previous)
    if not paths:
        del vacated[prefix]
    return previous

"""What a request changed, written down step by step, so that it can be taken back."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from rawikid.files import make_folders
from rawikid.wiki.store.revisions import StoredRevision

FORMAT_VERSION = 1
MOST_CHANGES = 500
_OPEN = "open"


class UndoStep(msgspec.Struct, frozen=True, omit_defaults=True):
    """One step: a file's two versions, or the ids of decisions."""

    write: tuple[StoredRevision, StoredRevision] | None = None
    decided: tuple[str, ...] = ()


class UndoLog:
    """A change is open until its last step. Then it is filed under the ids of its decisions.

    Callers hold the store's turn.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder and folder / f"changes-{FORMAT_VERSION}"
        self._steps: list[UndoStep] | None = None
        self._may_be_unfinished = True

    @property
    def is_open(self) -> bool:
        return self._steps is not None

    def open(self) -> None:
        self._steps = []

    def note(self, done: UndoStep) -> None:
        """Called before a step is made. Outside a change it does nothing."""
        if self._steps is None:
            return
        self._steps.append(done)
        if self._folder:
            make_folders(self._folder, private=True)
            with (self._folder / _OPEN).open("ab") as stream:
                stream.write(b"\n" + msgspec.json.encode(done))
                stream.flush()
                os.fsync(stream.fileno())

    def stop(self) -> list[UndoStep]:
        """The steps so far. Until `close`, the change counts as cut short."""
        steps, self._steps = self._steps or [], None
        return steps

    def take_unfinished(self) -> list[UndoStep]:
        """Once, the steps of the change that was open when the daemon last stopped."""
        look, self._may_be_unfinished = self._may_be_unfinished, False
        return _read(self._folder / _OPEN) if look and self._folder else []

    def close(self, steps: Iterable[UndoStep]) -> None:
        """File the change under the decisions of these steps, or with none, drop it."""
        if not self._folder or not (file := self._folder / _OPEN).exists():
            return
        if name := "-".join([id for done in steps for id in done.decided][:20]):
            file.replace(file.with_name(name))
        file.unlink(missing_ok=True)
        for old in self._files()[:-MOST_CHANGES]:
            old.unlink()

    def of(self, decision: str) -> list[UndoStep]:
        files = [file for file in self._files() if decision in file.name.split("-")]
        return _read(files[-1]) if files else []

    def erase(self, unwanted: Callable[[StoredRevision], bool]) -> None:
        for file in self._files():
            if any(unwanted(one) for done in _read(file) for one in done.write or ()):
                file.unlink()

    def _files(self) -> list[Path]:
        found = self._folder.glob("*") if self._folder else ()
        return sorted(found, key=lambda file: file.stat().st_mtime_ns)


def _read(file: Path) -> list[UndoStep]:
    steps = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for line in file.read_bytes().splitlines():
            # A line that a crash cut short announced a step that was never made.
            with suppress(msgspec.MsgspecError, UnicodeError):
                steps.append(msgspec.json.decode(line, type=UndoStep))
    return steps

"""The steps of one change, kept in its journal until the log has its conclusion."""

from contextlib import suppress

from rawiki.errors import Conflict
from rawikid.wiki import journal, log, places
from rawikid.wiki.changes import Change
from rawikid.wiki.journal import Journal, Step
from rawikid.wiki.logbook import Logbook
from rawikid.wiki.shelf import Shelf


def open_journals(shelf: Shelf, logbook: Logbook) -> dict[str, Journal]:
    """The work that has not concluded. A crash can leave the journal of work that has."""
    journals, ledger = journal.read_journals(shelf.layout()), logbook.ledger
    for path in [path for path, one in journals.items() if one.serial < ledger.state(path).serial]:
        del journals[path]
        with suppress(OSError):
            journal.remove_journal(shelf.layout(), path)
    return journals


class Progress:
    """Takes up an interrupted try at the same change.

    It is `disturbed` if a try at another version has written to the wiki.
    """

    def __init__(self, shelf: Shelf, logbook: Logbook, change: Change, compiler: str) -> None:
        self.compiler = compiler
        self.steps: list[Step] = []
        self._shelf = shelf
        self._logbook = logbook
        self._change = change
        self._opened = False
        with shelf.lock:
            self._serial = logbook.ledger.state(change.path).serial
            earlier = journal.read_journal(shelf.layout(), change.path)
            if earlier and earlier.serial < self._serial:
                earlier = None
            self.disturbed = earlier is not None and earlier.change.needs_compiler
            if earlier:
                self._take_up(earlier)

    @property
    def articles(self) -> list[str]:
        with self._shelf.lock:
            paths = (self._shelf.catalog.followed(step.article) for step in self.steps)
            return list(dict.fromkeys(filter(None, paths)))

    def citing(self, source: str) -> list[str]:
        with self._shelf.lock:
            return self._shelf.catalog.citing(source)

    def open(self) -> None:
        if not self._opened:
            begun = Journal(self._change, self._serial, self.compiler, self.steps)
            journal.write_journal(self._shelf.layout(), begun)
            self._opened = True

    def record(self, step: Step) -> None:
        """Called just before each write."""
        self._require_unconcluded()
        self.steps.append(step)
        try:
            if self._opened:
                journal.append_step(self._shelf.layout(), self._change.path, step)
            self.open()
        except OSError:
            self.steps.pop()
            raise

    def fields(self) -> list[log.Field]:
        """What the log says of the steps."""
        with self._shelf.lock:
            ledger = self._logbook.ledger
            return [
                (key, value)
                for key, value in journal.step_fields(self.steps)
                # A source that is still there is compiled again when it changes, and no sooner.
                if key != "Uncited" or ledger.state(value).gone or self._removes(value)
            ]

    def conclude(self, entry: log.Entry) -> None:
        with self._shelf.lock:
            self._require_unconcluded()
            self._logbook.append(entry)
            self.close()

    def close(self) -> None:
        if self._opened:
            journal.remove_journal(self._shelf.layout(), self._change.path)

    def _removes(self, path: str) -> bool:
        return self._change.kind == "removed" and self._change.path == path

    def _require_unconcluded(self) -> None:
        if self._logbook.ledger.state(self._change.path).serial > self._serial:
            raise Conflict(f"The compile of {self._change.path} has ended. Take the next source.")

    def _take_up(self, earlier: Journal) -> None:
        self.steps = earlier.steps
        while self.steps and self._never_made(self.steps[-1]):
            self.steps.pop()
        old, new = earlier.change, self._change
        if old.needs_compiler and (old.sha256 != new.sha256 or not new.needs_compiler):
            fields = [
                ("Pending", "The source changed before this version was finished."),
                ("Raw", log.version(old.path, old.sha256)),
                ("Compiler", earlier.compiler or "none"),
                *self.fields(),
            ]
            self._logbook.append(log.Entry("ingest", places.stem_of(old.path), tuple(fields)))
            self.steps = [Step(s.article, "done", other=s.other, moved=s.moved) for s in self.steps]
        self.open()

    def _never_made(self, step: Step) -> bool:
        entry = self._shelf.catalog.entries.get(step.article)
        return step.before == (entry.stamp if entry else "")

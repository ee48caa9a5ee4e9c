"""A compile in progress: its steps stay in a journal until its entry is in the log."""

from contextlib import suppress

from rawiki.errors import Conflict
from rawikid.wiki.article import log_entry, places
from rawikid.wiki.log import journal
from rawikid.wiki.log.changes import Change
from rawikid.wiki.log.file import LogFile
from rawikid.wiki.log.journal import Journal, Step
from rawikid.wiki.store.articles import ArticleStore


def open_journals(store: ArticleStore, log_file: LogFile) -> dict[str, Journal]:
    """The work that has not concluded. A crash can leave the journal of work that has."""
    journals, log_state = journal.read_journals(store.layout()), log_file.log_state
    for path in [
        path for path, one in journals.items() if one.serial < log_state.state(path).serial
    ]:
        del journals[path]
        with suppress(OSError):
            journal.remove_journal(store.layout(), path)
    return journals


class OpenCompile:
    """Takes up an interrupted try at the same change.

    It is `disturbed` if a try at another version has written to the wiki.
    """

    def __init__(
        self, store: ArticleStore, log_file: LogFile, change: Change, compiler: str
    ) -> None:
        self.compiler = compiler
        self.steps: list[Step] = []
        self._store = store
        self._log_file = log_file
        self._change = change
        self._opened = False
        with store.lock:
            self._serial = log_file.log_state.state(change.path).serial
            earlier = journal.read_journal(store.layout(), change.path)
            if earlier and earlier.serial < self._serial:
                earlier = None
            self.disturbed = earlier is not None and earlier.change.needs_compiler
            if earlier:
                self._take_up(earlier)

    @property
    def articles(self) -> list[str]:
        with self._store.lock:
            paths = (self._store.catalog.followed(step.article) for step in self.steps)
            return list(dict.fromkeys(filter(None, paths)))

    def citing(self, source: str) -> list[str]:
        with self._store.lock:
            return self._store.catalog.citing(source)

    def open(self) -> None:
        if not self._opened:
            begun = Journal(self._change, self._serial, self.compiler, self.steps)
            journal.write_journal(self._store.layout(), begun)
            self._opened = True

    def record(self, step: Step) -> None:
        """Called just before each write."""
        self._require_unconcluded()
        self.steps.append(step)
        try:
            if self._opened:
                journal.append_step(self._store.layout(), self._change.path, step)
            self.open()
        except OSError:
            self.steps.pop()
            raise

    def fields(self) -> list[log_entry.Field]:
        """What the log says of the steps."""
        with self._store.lock:
            log_state = self._log_file.log_state
            return [
                (key, value)
                for key, value in journal.step_fields(self.steps)
                # A source that is still there is compiled again when it changes, and no sooner.
                if key != "Uncited" or log_state.state(value).gone or self._removes(value)
            ]

    def conclude(self, entry: log_entry.LogRecord) -> None:
        with self._store.lock:
            self._require_unconcluded()
            self._log_file.append(entry)
            self.close()

    def close(self) -> None:
        if self._opened:
            journal.remove_journal(self._store.layout(), self._change.path)

    def _removes(self, path: str) -> bool:
        return self._change.kind == "removed" and self._change.path == path

    def _require_unconcluded(self) -> None:
        if self._log_file.log_state.state(self._change.path).serial > self._serial:
            raise Conflict(f"The compile of {self._change.path} has ended. Take the next source.")

    def _take_up(self, earlier: Journal) -> None:
        self.steps = earlier.steps
        while self.steps and self._never_made(self.steps[-1]):
            self.steps.pop()
        old, new = earlier.change, self._change
        if old.needs_compiler and (old.sha256 != new.sha256 or not new.needs_compiler):
            fields = [
                ("Pending", "The source changed before this version was finished."),
                ("Raw", log_entry.version(old.path, old.sha256)),
                ("Compiler", earlier.compiler or "none"),
                *self.fields(),
            ]
            self._log_file.append(
                log_entry.LogRecord("ingest", places.stem_of(old.path), tuple(fields))
            )
            self.steps = [Step(s.article, "done", other=s.other, moved=s.moved) for s in self.steps]
        self.open()

    def _never_made(self, step: Step) -> bool:
        entry = self._store.catalog.entries.get(step.article)
        return step.before == (entry.stamp if entry else "")

"""One change of one source, from its first edit to its entry in the log."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NoReturn

from rawiki.protocol.compile import Compiled
from rawikid.sources.document import ReadSource, Source
from rawikid.text.markdown.escapes import one_line
from rawikid.text.plain import shortened, well_formed
from rawikid.wiki.article import log_entry
from rawikid.wiki.article.article import ClaimBlock
from rawikid.wiki.check.claims import Sources
from rawikid.wiki.check.meaning import Judge
from rawikid.wiki.editor import naming
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.outdated import SourceState, stands, with_current_citations
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.log.changes import Change
from rawikid.wiki.log.journal import Step
from rawikid.wiki.log.open_compile import OpenCompile
from rawikid.wiki.log.state import Unfinished
from rawikid.wiki.log.verdicts import DISPUTED, NEW, UPDATE, checked_verdicts, in_order

# Room for a model's notes on a long source, in a log that people read.
LONGEST_NOTE = 4000


class Compilation:
    """All that a compiler may do with one source. It ends with `finish` or `put_off`."""

    def __init__(
        self,
        change: Change,
        source: Source,
        read: ReadSource,
        progress: OpenCompile,
        session: EditSession,
        judge: Judge,
    ) -> None:
        self.change = change
        self.source = source
        self.stop = session.stop
        self.editor = Editor(session, Sources(read, source), judge, asked=change.kind == "redo")
        self.result: Compiled | None = None
        self._progress = progress
        self._session = session
        self._notes: list[str] = []
        with session.store.lock:
            log_state = session.log_file.log_state
            self._state = log_state.state(change.previous or change.path)
            begun = Unfinished(change.sha256[: log_entry.HASH_CHARS], progress.compiler)
            known = log_state.unfinished.get(change.path, begun)
        resumes = (known.sha256, known.compiler) == (begun.sha256, begun.compiler)
        self.resume_at = known.offset if resumes else 0
        self.resume_note = known.note if resumes else ""

    @property
    def finished(self) -> bool:
        return self.result is not None

    @property
    def articles(self) -> list[str]:
        """The articles that this compile has written to, before any interruption too."""
        return self._progress.articles

    @property
    def deleted(self) -> list[str]:
        """The articles that earlier versions of the source went into, and a person deleted."""
        with self._session.store.lock:
            log_state, catalog = self._session.log_file.log_state, self._session.store.catalog
            paths = () if self.change.kind == "redo" else self._state.articles
            return [path for path in paths if naming.is_deleted(catalog, log_state, path)]

    @property
    def earned(self) -> list[str]:
        return in_order({step.verdict for step in self._progress.steps})

    def claims(self) -> list[ClaimBlock]:
        """The claims that cite this source."""
        found: list[ClaimBlock] = []
        for path in self._progress.citing(self.change.path):
            if article := self._session.find(path):
                found += [claim for claim in article.claims if self.change.path in claim.sources]
        return found

    def stale(self) -> list[ClaimBlock]:
        """The claims with a quotation that this version of the source lacks."""
        return [
            claim
            for claim in self.claims()
            if any(
                citation.path == self.change.path and not stands(self.editor.sources, citation)
                for citation in claim.citations
            )
        ]

    def credit_articles(self) -> None:
        """Count as this compile's what was written from the source ahead of it."""
        path = self.change.path
        for entry in (one for one in self.editor.citing(path) if path in one.standing_sources):
            verdicts = [NEW if entry.sources[0] == path else UPDATE]
            if entry.disputed:
                own = (one for one in self.editor.read(entry.path).claims if path in one.sources)
                verdicts += [DISPUTED] * any(claim.against for claim in own)
            self._progress.steps += (Step(entry.path, verdict=one) for one in verdicts)

    def check_stop(self) -> None:
        self._session.check_stop()

    def note(self, text: str) -> None:
        """Add a line to the next entry of the log."""
        if text := _note(text):
            self._notes.append(text)

    def checkpoint(self, offset: int, note: str = "") -> None:
        """Log that the source is done up to an offset. A later try goes on from there."""
        self.resume_at, self.resume_note = offset, _note(note)
        so_far = [("So far", self.resume_note)] if self.resume_note else []
        self._log_unfinished([("Checkpoint", f"character {offset}"), *so_far])

    def put_off(self, reason: str, code: str = "put_off", own_fault: bool = False) -> NoReturn:
        self.abandon(reason)
        raise PutOff(reason, code, own_fault)

    def abandon(self, reason: str) -> None:
        """Log why the source stays pending, unless that is what the log already says."""
        reason = _note(reason) or "No reason was given."
        with self._session.store.lock:
            known = self._session.log_file.log_state.unfinished.get(self.change.path)
            same = known and known.reason == reason and self.change.sha256.startswith(known.sha256)
            if not same and not self.finished:
                stopped = [("Stopped at", f"character {self.resume_at}")] if self.resume_at else []
                self._log_unfinished([("Pending", reason), *stopped])

    def finish(
        self, verdicts: Collection[str] | None = None, notes: Iterable[str] = ()
    ) -> Compiled:
        """Log the verdict, which must be one that the edits bear out."""
        if self.result is None:
            earned = self.earned
            if not earned and self.change.kind == "redo" and self.claims():
                # The claims were left as they are, and so is the verdict that they earned.
                earned, verdicts = list(self._state.verdicts), None
            elif not (self.articles or verdicts) and self.change.kind == "added" and self.claims():
                earned = [NEW]  # an undo has brought its claims back already
            final = checked_verdicts(verdicts, earned)
            steps = self._progress.steps
            started = {step.article for step in steps if step.verdict == NEW}
            if started >= {step.article for step in steps if step.verdict == UPDATE} and started:
                # An article that was written in several steps is only new.
                final = [verdict for verdict in final if verdict != UPDATE]
            for text in notes:
                self.note(text)
            fields = [("Disposition", ", ".join(final)), *self._fields(self._progress.fields())]
            self._progress.conclude(log_entry.LogRecord("ingest", self._title, tuple(fields)))
            self.result = Compiled(self.change.path, self.change.kind, final, self.articles)
        return self.result

    def already_done(self) -> Compiled | None:
        """The logged result, if this very version was compiled since the change was seen."""
        if self.result:
            return self.result
        state, change = self._state, self.change
        same = state.sha256 == change.sha256[: log_entry.HASH_CHARS] and not state.gone
        if same and change.kind != "redo" and not self._progress.disturbed:
            self._progress.close()
            return Compiled(change.path, change.kind, list(state.verdicts), [])
        return None

    def prepare(self) -> None:
        """Complete what a crash cut in half, and mark the claims that this version has dropped."""
        for step in [step for step in self._progress.steps[-3:] if step.other]:
            try:
                self.editor.complete(step)
            except Refusal as refusal:
                self.note(f"A link or move of {step.article} is half made. {refusal.message}")
        same = self._state.sha256 == self.change.sha256[: log_entry.HASH_CHARS]
        state = SourceState(self.change.path, changed=self._progress.disturbed or not same)
        citing = self._progress.citing(state.path)
        for problem in update_citations(self._session, citing, self.editor.sources, state):
            self.note(problem)

    @property
    def _title(self) -> str:
        return shortened(one_line(self.source.title))

    def _fields(self, steps: list[log_entry.Field]) -> list[log_entry.Field]:
        notes, self._notes = self._notes, []
        return [
            ("Raw", log_entry.version(self.change.path, self.change.sha256)),
            ("Change", self.change.kind),
            ("Compiler", self._progress.compiler),
            *steps,
            *(("Note", note) for note in dict.fromkeys(notes)),
        ]

    def _log_unfinished(self, fields: list[log_entry.Field]) -> None:
        with self._session.store.lock:
            if self.change.kind == "redo":
                # Nothing else would tell that this compiled version is pending again.
                self._progress.open()
            fields += self._fields([("Article", path) for path in self.articles])
            self._session.log_file.append(log_entry.LogRecord("ingest", self._title, tuple(fields)))


Compiler = Callable[[Compilation], None]


def update_citations(
    session: EditSession, paths: Iterable[str], sources: Sources, state: SourceState
) -> list[str]:
    """Bring the articles that cite a source in line with it. Gives the problems met."""
    problems = []
    layout, today = session.store.layout(), session.today
    edit = partial(with_current_citations, layout, state=state, sources=sources, today=today)
    for path in sorted(paths):
        session.check_stop()
        try:
            session.change(path, edit, Step("", verdict=UPDATE))
        except Refusal as refusal:
            problems += [] if refusal.code == "missing" else [refusal.message]
    return problems


def _note(text: str) -> str:
    return shortened(one_line(well_formed(text)), LONGEST_NOTE)

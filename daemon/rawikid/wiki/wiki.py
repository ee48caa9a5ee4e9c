"""The wiki of one base, as the daemon uses it."""

import datetime
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from rawiki.errors import Unavailable
from rawiki.protocol.compile import Compiled
from rawiki.protocol.wiki import ArticleSummary, ArticleView, Finding
from rawikid.bases.layout import Layout
from rawikid.settings import WikiSettings
from rawikid.sources.document import ReadSource, SourceError
from rawikid.text.markdown.blocks import COMPILER, Author, Authorship
from rawikid.wiki.article import log_entry, places
from rawikid.wiki.article.article import Article
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.check.claims import Sources
from rawikid.wiki.check.masking import MaskedSources
from rawikid.wiki.check.meaning import PATIENCE_SECONDS, Judge
from rawikid.wiki.editor.compilation import Compilation, Compiler, update_citations
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.enforcement import Enforcer
from rawikid.wiki.editor.following import follow
from rawikid.wiki.editor.index_page import write_index_page
from rawikid.wiki.editor.moves import follow_moves
from rawikid.wiki.editor.outdated import SourceState
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.errors import Interrupted, PutOff, Refusal
from rawikid.wiki.lint.kept import KeptFindings
from rawikid.wiki.lint.run import check_article, lint_wiki
from rawikid.wiki.log.adoption import adoptable, adoption_entry
from rawikid.wiki.log.changes import Change, pending_changes, with_exclusions
from rawikid.wiki.log.file import LogFile
from rawikid.wiki.log.journal import Step, step_fields
from rawikid.wiki.log.line_endings import OtherEndings
from rawikid.wiki.log.open_compile import OpenCompile, open_journals
from rawikid.wiki.publishing import published
from rawikid.wiki.store import permissions
from rawikid.wiki.store.articles import ArticleStore
from rawikid.wiki.store.catalog import Advice
from rawikid.wiki.store.exclusions import opts_out
from rawikid.wiki.store.listing import ArticleListing
from rawikid.wiki.store.rulings import Rulings
from rawikid.wiki.store.vault import is_template
from rawikid.wiki.views import Shown, Views

Stop = Callable[[], bool]
_AUTHORS: dict[str, Author] = {"agent": "model", "external": "assistant"}


def _never() -> bool:
    return False


class Wiki:
    """The entry point to one wiki: compiling, editing, lint and the views.

    Opening reads and writes nothing. `on_write` hears of each path that is written.

    One compile runs at a time. Lint and the views may run beside it. The articles' revisions are
    kept in the folder `past`.
    """

    def __init__(
        self,
        layout: Callable[[], Layout],
        read: ReadSource,
        checker: Checker,
        settings: WikiSettings,
        on_write: Callable[[str], None],
        now: Callable[[], datetime.datetime] = datetime.datetime.now,
        past: Path | None = None,
    ) -> None:
        self.settings = settings
        self.checker = checker
        self.enforcer = Enforcer()
        self._read = MaskedSources(read)
        self.source = read
        self._store = ArticleStore(layout, on_write, past)
        self._log_file = LogFile(self._store, on_write, now)
        self.views = Views(self._session(), self._read)
        self._other_endings = OtherEndings(layout)
        self._indexed = -1
        self._findings = KeptFindings()

    def take_advice(self, advice: Callable[[], Advice]) -> None:
        """Have lint pass on what the plan advises."""
        self._store.advice = advice

    def is_foreign(self) -> bool:
        with self._store.lock:
            return self._log_file.is_foreign

    def refresh(self, paths: Iterable[str] | None = None) -> None:
        self._store.refresh(paths)

    def follow_permissions(self, scopes: Collection[str]) -> None:
        """Of the sources in these files and folders."""
        with self._store.lock:
            catalog, starts = self._store.catalog, tuple(scopes)
            sources = (one for one in self._log_file.log_state.states if one.startswith(starts))
            paths = {path for source in sources for path in catalog.citing(source)}
            permissions.follow(self.layout, map(catalog.entries.__getitem__, paths))

    def changes(
        self,
        sources: Mapping[str, str],
        adopt: bool = True,
        is_ignored: Callable[[str], bool] = lambda path: False,
    ) -> list[Change]:
        """What is pending. Sources that another tool's articles cite are not.

        With `adopt` they are logged, so that a later revision is seen as one.
        """
        with self._session().turn(), self._store.lock:
            self.follow_exclusions(sources)
            journals = open_journals(self._store, self._log_file)
            begun = {path: journal.change for path, journal in journals.items()}
            if not adopt:
                theirs = set(adoptable(self._store, self._log_file, sources)) - begun.keys()
                sources = {path: sha256 for path, sha256 in sources.items() if path not in theirs}
            elif entry := adoption_entry(self._store, self._log_file, sources, begun):
                try:
                    self._log_file.append(entry)
                except OSError:
                    self._log_file.log_state.apply(entry)
            entries = self._store.catalog.entries.values()
            # A path that a person has typed may be a typo, and never have been a source.
            own = (e for e in entries if e.own)
            cited = {p for e in own for p in e.standing_sources if p not in e.foreign_sources}
            log_state = self._log_file.log_state
            changes = pending_changes(sources, log_state, begun, cited, self._other_endings)
            rulings = self._store.rulings
            excluded = {p for p, sha256 in sources.items() if rulings.excluding(p, sha256)}
            excluded |= {c.path for c in changes if c.kind == "removed" and is_ignored(c.path)}
            return with_exclusions(changes, log_state, excluded)

    def follow_exclusions(self, sources: Mapping[str, str]) -> None:
        """Note where the excluded files are now, so that each stays out under any name."""
        with self._store.lock:
            exclusions, file = self._store.rulings.exclusions, self._store.kept_out
            now = exclusions.followed(self.layout, sources, self._log_file.log_state.present)
            if (wanted := set(now)) != set(exclusions.files) and not self.damage:
                known = set(file.lines)
                file.add(one for one in now if one not in known)
                file.erase(lambda one: one not in wanted)

    @property
    def damage(self) -> str:
        """The place of a decision that cannot be read, if there is one."""
        return self._store.damage

    def find_quotations_again(self, hashes: Mapping[str, str], stop: Stop = _never) -> None:
        """For when our reading of the sources has changed, though their bytes have not."""
        with self.editing("follow", "Quotations follow a new reading", stop=stop) as editor:
            for path, sha256 in self.compiled().items():
                if sha256 and hashes.get(path, "").startswith(sha256):
                    citing = [entry.path for entry in editor.citing(path)]
                    state = SourceState(path, changed=False, reread=True)
                    with suppress(SourceError):
                        update_citations(editor.session, citing, editor.sources, state)

    def drop_old_revisions(self) -> None:
        with self._store.lock:
            self._store.revisions.drop_old(self._store.catalog.entries)

    @property
    def rulings(self) -> Rulings:
        return self._store.rulings

    def let_go(self, sources: Iterable[str]) -> None:
        """Log that these sources, which a decision excludes, are no longer compiled."""
        with self._store.lock:
            states = self._log_file.log_state.states
            known = [path for path in sources if path in states and states[path].sha256]
        for path in known:
            self._follow(Change("excluded", path, ""), False, _never)

    def enforce(self, background: bool = False) -> None:
        """Keep what people have decided by hand, and bring the articles in line with it all.

        Raises `PutOff` if a person is at work on one.
        """
        with self._store.lock:
            deleted = self._store.catalog.deleted - self._log_file.log_state.deleted
            for path in sorted(deleted - self._store.catalog.entries.keys()):
                self.log("delete", places.stem_of(path), [("Deleted article", path)])
        with self.editing("decide", "Articles follow the decisions", background) as editor:
            self.enforcer.run(editor)

    def has_conflict(self) -> bool:
        """Whether git could not merge the log, without which nothing can be written."""
        with self._store.lock:
            return self._log_file.log_state.conflicted

    def compiled_count(self) -> int:
        with self._store.lock:
            return len(self._log_file.log_state.present)

    def compiled(self) -> dict[str, str]:
        with self._store.lock:
            return self._log_file.log_state.versions()

    def changed_since(self, revision: int) -> tuple[int, list[str]]:
        """The present revision, and the articles that came, changed or went since an earlier."""
        with self._store.lock:
            return self._store.catalog.revision, self._store.catalog.changed_since(revision)

    def verdicts(self, path: str, sha256: str) -> list[str]:
        with self._store.lock:
            state = self._log_file.log_state.state(path)
        if state.gone:
            return []
        same = state.sha256 == sha256[: log_entry.HASH_CHARS]
        return list(state.verdicts) * (same or state.sha256 in self._other_endings(path, sha256))

    def begin(
        self,
        change: Change,
        name: str,
        background: bool = False,
        stop: Stop = _never,
        ahead: str = "",
    ) -> Compilation:
        """Start on a source as it is now, or go on where an earlier try stopped.

        `ahead` is the hash of a version from which the articles have just been written.
        """
        if change.after:
            self._follow(change.after, background, stop)
        source = self._read(change.path)
        change = replace(change, sha256=source.sha256, after=None)
        by_pattern, done = self.rulings.excluding(source.path, source.sha256), None
        if by_pattern or opts_out(source.document) or is_template(self.layout, source.path):
            excluded = Change("excluded", change.path, "" if by_pattern else change.sha256)
            done = self._follow(excluded, background, stop)
        progress = OpenCompile(self._store, self._log_file, change, name)
        origin, why = Authorship(_AUTHORS.get(name, "compiler")), f"{change.kind}: {change.path}"
        session = self._session(progress.record, background, stop, origin, why)
        judge = self._judge(session, background, PATIENCE_SECONDS if name == "external" else None)
        compilation = Compilation(change, source, self._read, progress, session, judge)
        compilation.result = done
        if not done and (
            ahead != source.sha256 or self._log_file.log_state.state(source.path).serial
        ):
            compilation.prepare()
        return compilation

    def compile(
        self,
        change: Change,
        compiler: Compiler | None,
        *,
        background: bool = False,
        stop: Stop = _never,
        name: str = "builtin",
        ahead: str = "",
    ) -> Compiled:
        """Raises `PutOff`, `Interrupted`, `SourceError` or `OSError`, and the change stays."""
        if not change.needs_compiler:
            return self._follow(change, background, stop)
        if compiler is None:
            raise PutOff("There is no compiler for this source.", "no_compiler")
        compilation = self.begin(change, name, background, stop, ahead)
        if done := compilation.already_done():
            return done
        try:
            compiler(compilation)
        except Refusal as refusal:
            compilation.put_off(refusal.message, "refused", own_fault=True)
        except PutOff as put_off:
            if put_off.code != "keep_off":
                compilation.abandon(put_off.reason)
            raise
        except Interrupted:
            if compilation.articles:
                compilation.abandon("The compile was interrupted.")
            raise
        if compilation.result is None:
            compilation.put_off("The compiler ended with no verdict.", "no_verdict", own_fault=True)
        return compilation.result

    @contextmanager
    def editing(
        self,
        operation: str,
        title: str,
        background: bool = False,
        stop: Stop = _never,
        patience: float | None = None,
        steps: list[Step] | None = None,
        author: Author = "compiler",
    ) -> Iterator[Editor]:
        """An editor for work other than a compile. What it writes is logged as one entry."""
        steps = [] if steps is None else steps
        origin = Authorship(author, held=operation in ("query", "edit"))
        session = self._session(steps.append, background, stop, origin, f"{operation}: {title}")
        try:
            yield self._editor(
                session, background, asked=operation in ("query", "write"), patience=patience
            )
        finally:
            if steps:
                self.log(operation, title, step_fields(steps))

    def log(self, operation: str, title: str, fields: Iterable[log_entry.Field] = ()) -> None:
        with self._store.lock:
            self._log_file.append(log_entry.LogRecord(operation, title, tuple(fields)))

    def flush(self, background: bool = False) -> float | None:
        """End a batch: follow moves and decisions, bring index.md up to date, and sync the log.

        Gives the seconds after which to call it again, if a person was at work on an article.
        """
        again = None
        if self._store.catalog.moves:
            with suppress(PutOff):
                editor = self._editor(self._session(background=True))
                moves, problems = follow_moves(editor)
                notes = [("Note", problem) for problem in problems]
                for old, new in moves.items():
                    fields, notes = [("Article", new), ("Moved from", old), *notes], []
                    self.log("move", places.stem_of(new), fields)
        try:
            self.enforce(background)
        except PutOff as put_off:
            again = put_off.retry_after
        with self._store.lock:
            revision = self._store.catalog.revision
            if revision != self._indexed and write_index_page(self._store, lambda entry: entry.own):
                self._indexed = revision
            self._log_file.sync()
        return again

    @property
    def layout(self) -> Layout:
        return self._store.layout()

    def article(self, path: str) -> Article:
        """As it is on disk now. Raises `Refusal` if there is none."""
        return self._session().open(path)[1]

    def entries(self) -> list[ArticleListing]:
        with self._store.lock:
            return list(self._store.catalog.entries.values())

    def citing_entries(self, source: str) -> list[ArticleListing]:
        with self._store.lock:
            catalog = self._store.catalog
            return [catalog.entries[path] for path in catalog.citing(source)]

    def list_articles(self, present: Container[str] | None = None) -> list[ArticleSummary]:
        """Given the sources that are `present`, as they are published."""
        return self.views.list_articles(self._published(present))

    def read_article(
        self, path: str, text: str | None = None, present: Container[str] | None = None
    ) -> ArticleView:
        return self.views.read_article(path, text, self._published(present))

    def _published(self, present: Container[str] | None) -> Shown | None:
        return None if present is None else partial(published, self.reader(), present=present)

    def check(
        self, sources: Mapping[str, str], path: str, text: str | None = None
    ) -> list[Finding]:
        """Lint's findings of one article. Nothing is written."""
        return check_article(self.reader(), sources, path, text)

    def check_all(
        self, hashes: Callable[[], Mapping[str, str]], files: Sequence[object]
    ) -> list[Finding]:
        """`files` are objects that stay the same for as long as the sources' `hashes` do."""
        return self._findings.of(self.reader(), files, hashes)

    def reader(self) -> Editor:
        """An editor for reading, which never asks the checker."""
        judge = Judge(self.checker, asks=False, listed_names=self._names)
        return Editor(self._session(), Sources(self._read), judge, asked=False)

    def lint(
        self,
        sources: Mapping[str, str],
        fix: bool = False,
        prune: bool = False,
        *,
        background: bool = False,
        stop: Stop = _never,
        unlogged: Callable[[str], None] = lambda reason: None,
    ) -> list[Finding]:
        """A run that changes nothing works on a read-only wiki too, and says it is `unlogged`."""
        self.refresh()
        steps: list[Step] = []
        editor = self._editor(self._session(steps.append, background, stop, why="lint"), background)
        try:
            findings = lint_wiki(editor, sources, fix, prune)
        except BaseException:
            if steps:  # the log alone keeps what was pruned
                self.log("lint", "interrupted", step_fields(steps))
            raise
        self._findings.note(findings)
        fixed = sum(finding.fixed for finding in findings)
        counts = Counter(finding.rule for finding in findings if not finding.fixed)
        fields = [("Open", f"{rule} {count}") for rule, count in sorted(counts.items())]
        with self._store.lock:
            is_news = [value for _, value in fields] != self._log_file.log_state.open_findings
        if background and not (steps or is_news):
            return findings
        try:
            self.log("lint", f"{len(findings)} found, {fixed} fixed", fields + step_fields(steps))
        except (OSError, Unavailable) as error:
            if steps:
                raise
            unlogged(error.strerror or "" if isinstance(error, OSError) else error.message)
        return findings

    def _editor(
        self,
        session: EditSession,
        background: bool = False,
        asked: bool = False,
        patience: float | None = None,
    ) -> Editor:
        judge = self._judge(session, background, patience)
        return Editor(session, Sources(self._read), judge, asked)

    def _judge(self, session: EditSession, background: bool, patience: float | None) -> Judge:
        return Judge(self.checker, session.check_stop, patience, not background, True, self._names)

    def _names(self, name: str) -> list[str]:
        with self._store.lock:
            return [one for e in self._store.catalog.named(name) for one in (e.title, *e.aliases)]

    def _session(
        self,
        on_step: Callable[[Step], None] = lambda step: None,
        background: bool = False,
        stop: Stop = _never,
        origin: Authorship = COMPILER,
        why: str = "upkeep",
    ) -> EditSession:
        keep_off = self.settings.keep_off_seconds if background else 0
        return EditSession(self._store, self._log_file, on_step, keep_off, stop, origin, why)

    def _follow(self, change: Change, background: bool, stop: Stop) -> Compiled:
        why = f"{change.kind}: {change.path}"
        session = partial(self._session, background=background, stop=stop, why=why)
        articles = follow(change, session, self._read)
        return Compiled(
            change.path, change.kind, self.verdicts(change.path, change.sha256), articles
        )

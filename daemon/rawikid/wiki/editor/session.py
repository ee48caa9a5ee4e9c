"""The one way to write an article: a three-way merge with the file as it is now."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from msgspec.structs import replace

from rawiki.errors import RawikiError
from rawikid.bases.layout import is_article
from rawikid.sources.document import SourceError
from rawikid.text.markdown.blocks import COMPILER, Authorship, Blocks, render, set_apart
from rawikid.wiki.article import disputes, labels, outline, repeats
from rawikid.wiki.article.article import Article, is_empty, read_article
from rawikid.wiki.article.log_entry import LogRecord
from rawikid.wiki.article.merging import merged
from rawikid.wiki.article.style import Style, style_of
from rawikid.wiki.errors import Interrupted, PutOff, Refusal
from rawikid.wiki.log.differences import differences
from rawikid.wiki.log.file import LogFile
from rawikid.wiki.log.journal import Step, step_fields
from rawikid.wiki.store.articles import ArticleStore, Loaded
from rawikid.wiki.store.decisions import StoredDecision
from rawikid.wiki.store.revisions import StoredRevision
from rawikid.wiki.store.undo_log import UndoStep

# A save that truncates the file, or renames it away first, is over within this time.
SAVE_SECONDS = 0.05
_TRIES = 5
_RETRY_SECONDS = 2.0
_CONFLICT_SECONDS = 30.0

Edit = Callable[[Article], Blocks]


class EditSession:
    """One piece of work, whose new blocks have this `origin`. `why` names it in the history.

    `on_step` hears of each write just before it is made. With `keep_off_seconds`, an article
    that a person has just saved is left alone. Only their own request may `overrule` their text.
    """

    def __init__(
        self,
        store: ArticleStore,
        log_file: LogFile,
        on_step: Callable[[Step], None],
        keep_off_seconds: float,
        stop: Callable[[], bool],
        origin: Authorship = COMPILER,
        why: str = "",
    ) -> None:
        self.store = store
        self.log_file = log_file
        self.stop = stop
        self.origin = origin
        self._why = why
        self._on_step = on_step
        self._keep_off_seconds = keep_off_seconds
        self._written: set[str] = set()

    @property
    def today(self) -> str:
        return self.log_file.now().date().isoformat()

    @property
    def style(self) -> Style:
        catalog = self.store.catalog
        return style_of(catalog.traits, catalog.by_others) if self.log_file.is_foreign else Style()

    def check_stop(self) -> None:
        if self.stop():
            raise Interrupted

    def open(self, path: str) -> tuple[Loaded, Article]:
        """An article as it is on disk, wherever a person has moved it."""
        if not is_article(path) or "/." in path or "\0" in path or "//" in path:
            raise Refusal(
                "path", f"{path!r} is no article. Give a path such as wiki/topic/name.md."
            )
        with self.store.lock:
            loaded = self._load(self.store.catalog.followed(path) or path)
            if loaded.stored is None and loaded.path in self.store.catalog.entries:
                time.sleep(SAVE_SECONDS)
                self.store.refresh()
                loaded = self._load(self.store.catalog.followed(path) or path)
            if loaded.stored is None:
                raise Refusal("missing", f"There is no article {path}. List the articles.")
            return loaded, self.store.article(loaded)

    def find(self, path: str) -> Article | None:
        """None if it is gone, or cannot be read. Lint reports the second as `unreadable`."""
        try:
            return self.open(path)[1]
        except Refusal:
            return None

    def meant(self, path: str) -> tuple[Loaded, Article]:
        """With what a stale or partial save lacks, and without what a paste has left wrong."""
        with self.store.lock:
            loaded, article = self.open(path)
            save = self.store.saves.get(loaded.path)
        if loaded.conflict:
            return loaded, article
        article = self._read(article, save.blocks) if save else article
        article = self._read(article, disputes.without_lone_sides(article))
        blocks = outline.without_repeated_keys(set_apart(article.blocks))
        blocks = labels.untangled(blocks, article.namesakes) if article.namesakes else blocks
        article = self._read(article, outline.without(blocks, repeats.needless(article)))
        return loaded, replace(article, blocks=disputes.recorded(article))

    def kept_off(self, loaded: Loaded) -> float:
        """The seconds for which this work must still leave an article alone."""
        return max(0.0, self._keep_off_seconds - age_of_save(loaded))

    def require_free(self, loaded: Loaded) -> None:
        if loaded.conflict:
            reason = f"{loaded.path} has a merge conflict on line {loaded.conflict}. Resolve it."
            raise PutOff(reason, "keep_off", False, _CONFLICT_SECONDS)
        if seconds := self.kept_off(loaded):
            raise PutOff(f"A person has just saved {loaded.path}.", "keep_off", False, seconds)

    def change(
        self, path: str, edit: Edit, step: Step | None = None, overrule: bool = False
    ) -> str | None:
        """Make an edit. Gives the path if anything changed."""
        with self.turn():
            base = self.meant(path)[1]
            return self.write(base, edit(base), step, overrule)

    def write(
        self, base: Article, blocks: Blocks, step: Step | None = None, overrule: bool = False
    ) -> str | None:
        """Carry the changes from `base` to `blocks` over to the file. No blocks remove it."""
        if not overrule and _typed(base.blocks) != _typed(blocks):
            raise Refusal("by_person", f"This edit would change a person's text in {base.path}.")
        ours = self._read(base, blocks)
        with self.turn():
            for _ in range(_TRIES):
                with self.store.lock:
                    loaded, now = self.meant(base.path)
                    if not blocks and now.text != base.text:
                        raise Refusal("invalid", f"{now.path} was saved meanwhile, so it stays.")
                    is_same = now.blocks == base.blocks or not blocks
                    new = blocks if is_same else merged(base, ours, now, overrule)
                    if self._is_needless(loaded, now, new):
                        return None
                    self.require_free(loaded)
                    if age_of_save(loaded) >= SAVE_SECONDS and self._put(loaded, now, new, step):
                        return loaded.path
                time.sleep(SAVE_SECONDS)
        reason = f"{base.path} keeps changing, or is open for writing."
        raise PutOff(reason, "keep_off", False, _RETRY_SECONDS)

    def blank(self, path: str, title: str) -> Article:
        return read_article(self.store.layout(), path, outline.started(title, self.style))

    def start(self, blank: Article, blocks: Blocks, step: Step) -> None:
        with self.turn(), self.store.lock:
            loaded = self._load(blank.path)
            if loaded.stored is None and self._put(loaded, blank, blocks, step):
                return
            self.store.refresh([blank.path])
        raise Refusal("exists", f"{blank.path} exists. Add to it instead.", blank.path)

    def decide(self, decisions: Iterable[StoredDecision]) -> list[StoredDecision]:
        with self.turn(), self.store.lock:
            named = [replace(self.store.decisions.named(one), date=self.today) for one in decisions]
            new = self.store.decisions.lacking(named)
            self.store.undo_log.note(UndoStep(decided=tuple(one.id for one in new)))
            self.store.decisions.file.add(new)
        for one in (one for one in named if not one.changes_nothing):
            self.note(Step(one.article, fields=(("Decided", one.told),)))
        return named

    def keep_hand_edits(self) -> None:
        """Write down and log what people's edits have decided, before anything hides it."""
        with self.store.lock:
            if implied := [replace(one, date=self.today) for one in self.store.implied()]:
                self.store.decisions.file.add(implied)
                steps = (Step(one.article, fields=(("Decided", one.told),)) for one in implied)
                self.log_file.append(LogRecord("decide", "By hand", tuple(step_fields(steps))))

    def note(self, step: Step) -> None:
        """Have the log tell of something that was no write to an article."""
        self._on_step(step)

    def remark(self, text: str, article: str = "") -> None:
        """Add a line of free text to the log's entry."""
        self.note(Step(article, fields=(("Note", text),)))

    @contextmanager
    def turn(self) -> Iterator[None]:
        """No other work writes meanwhile. A change that a kill cut short is taken back first."""
        with self.store.turn:
            if steps := self.store.undo_log.take_unfinished():
                logged: list[Step] = []
                why = "Took back a change that was cut short"
                session = EditSession(self.store, self.log_file, logged.append, 0, bool, why=why)
                session._abandon(steps)
                with self.store.lock:
                    self.log_file.append(LogRecord("decide", why, tuple(step_fields(logged))))
            yield

    @contextmanager
    def together(self) -> Iterator[None]:
        """All of it is written, or none. An `undo` of one of its decisions finds its steps."""
        with self.turn():
            if self.store.undo_log.is_open:
                yield
                return
            self.store.undo_log.open()
            try:
                yield
            except BaseException:
                self._abandon(self.store.undo_log.stop())
                raise
            self.store.undo_log.close(self.store.undo_log.stop())

    def take_back(self, steps: Sequence[UndoStep]) -> list[str]:
        """Write each article's earlier value back. What has come since stays."""
        writes = [done.write for done in steps if done.write]
        after = {new.path: new for _, new in writes}
        before = {old.path: old for old, _ in reversed(writes)}
        for path in sorted(before, key=lambda path: bool(after[path].text)):
            old, new = (
                read_article(self.store.layout(), path, one[path].blocks) for one in (before, after)
            )
            if not new.blocks and self._load(path).stored is None:
                if old.blocks:
                    self.start(new, old.blocks, Step(""))
            elif self.find(path):
                self.change(path, partial(self._reverted, new, old), Step(""), overrule=True)
        return list(before)

    def _reverted(self, new: Article, old: Article, now: Article) -> Blocks:
        is_untouched = now.text == new.text and now.path == new.path
        blocks = old.blocks if is_untouched else merged(new, old, now, overrule=True)
        return () if not old.blocks and is_empty(self._read(now, blocks)) else blocks

    def _abandon(self, steps: Sequence[UndoStep]) -> None:
        with self.store.lock:
            ids = {id for done in steps for id in done.decided}
            self.store.decisions.file.erase(lambda one: one.id in ids)
        try:
            self.take_back(steps)
        finally:
            self.store.undo_log.close(())

    def _read(self, article: Article, blocks: Blocks) -> Article:
        if blocks == article.blocks:
            return article
        return read_article(self.store.layout(), article.path, blocks)

    def _is_needless(self, loaded: Loaded, now: Article, new: Blocks) -> bool:
        """An older or half-written file is left to its writer, unless there is news for it."""
        held = {one.fingerprint for one in now.blocks if one.origin.held}
        if render(new) != now.text or any(b.origin.held and b.fingerprint not in held for b in new):
            return False
        save = self.store.saves.get(loaded.path)
        return save.waits if save else render(new) == render(loaded.blocks)

    def _put(self, loaded: Loaded, old: Article, blocks: Blocks, step: Step | None) -> bool:
        if damage := self.store.damage:
            raise PutOff(f"{damage} cannot be read. Mend or delete it.", "keep_off", False, 60)
        self.keep_hand_edits()
        layout, path = self.store.layout(), old.path
        if blocks:
            title = self._read(old, blocks).title if not old.blocks else old.title
            blocks = outline.tidied(layout, path, title, blocks, self.style, self.today)
        unsigned = [at for at, block in enumerate(blocks) if not block.origin.author]
        blocks = outline.with_origin(blocks, unsigned * self.origin.held, held=True)
        new = self._read(old, outline.with_origin(blocks, unsigned, author=self.origin.author))
        blocks = disputes.recorded(new)
        step = step or Step("")
        step = replace(
            step,
            article=path,
            before=loaded.stamp,
            verdict=step.verdict if _said(old) != _said(new) else "",
            fields=(*step.fields, *(() if step.moved or step.quiet else differences(old, new))),
        )

        def announce() -> None:
            was = old.blocks if loaded.stored else ()
            self.store.undo_log.note(
                UndoStep((StoredRevision.of(path, was), StoredRevision.of(path, blocks)))
            )
            if render(blocks) != render(loaded.blocks):
                self._on_step(step)

        is_written = self.store.write(loaded, blocks, announce, self._why, path in self._written)
        self._written.add(path)
        return is_written

    def _load(self, path: str) -> Loaded:
        try:
            with self.store.lock:
                return self.store.load(path)
        except SourceError as error:
            raise Refusal("encoding", f"{path} cannot be read. {error.message}") from None
        except RawikiError as error:
            raise Refusal("path", error.message) from None


def age_of_save(loaded: Loaded) -> float:
    """The seconds since a person saved a file. Endless if the editor wrote it last."""
    if loaded.stored is None or loaded.stamp in loaded.record.written:
        return float("inf")
    age = time.time() - loaded.stored.modified
    # A file from a machine whose clock is ahead must not be kept off until that time.
    return max(age, 0.0) if age > -1 else float("inf")


def _typed(blocks: Blocks) -> list[str]:
    return [block.text for block in blocks if not block.own]


def _said(article: Article) -> list[tuple[str, str]]:
    return [(claim.id, claim.status) for claim in article.claims]

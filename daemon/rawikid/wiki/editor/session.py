"""Making an edit beside a person who may be editing the same article."""

import time
from collections.abc import Callable, Iterable
from functools import partial

from msgspec.structs import replace

from rawiki.errors import RawikiError
from rawikid.bases.layout import is_article
from rawikid.sources.document import SourceError
from rawikid.text.markdown.blocks import Blocks, render, set_apart
from rawikid.wiki.errors import Interrupted, PutOff, Refusal
from rawikid.wiki.format import forms, labels, outline, repeats
from rawikid.wiki.format.article import Article, read_article
from rawikid.wiki.format.log_entry import LogEntry
from rawikid.wiki.format.style import Style, style_of
from rawikid.wiki.log.differences import differences
from rawikid.wiki.log.file import LogFile
from rawikid.wiki.log.journal import Step, step_fields
from rawikid.wiki.store.articles import ArticleStore, Loaded
from rawikid.wiki.store.decisions import Decision

# A save that truncates the file, or renames it away first, is over within this time.
SAVE_SECONDS = 0.05
_TRIES = 5
_RETRY_SECONDS = 2.0
_CONFLICT_SECONDS = 30.0

Edit = Callable[[Article], Blocks]


class EditSession:
    """Every write to an article goes through `change` or `start`.

    `on_step` hears of each write just before it is made. With `keep_off_seconds`, an article
    that a person has just saved is left alone.
    """

    def __init__(
        self,
        store: ArticleStore,
        log_file: LogFile,
        on_step: Callable[[Step], None],
        keep_off_seconds: float,
        stop: Callable[[], bool],
    ) -> None:
        self.store = store
        self.log_file = log_file
        self._on_step = on_step
        self._keep_off_seconds = keep_off_seconds
        self.stop = stop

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
        """An article as it is now, wherever a person has moved it."""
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
        """Make an edit, again if somebody saved meanwhile. Gives the path if anything changed.

        `edit` runs outside the store's lock, since it may have to parse a source.
        """
        for _ in range(_TRIES):
            loaded, article = self.open(path)
            text, article = article.text, self.mended(loaded, article)
            blocks = edit(article)
            if render(blocks) == text:
                return None
            self.require_free(loaded)
            with self.store.lock:
                settled = age_of_save(loaded) >= SAVE_SECONDS
                unchanged = settled and self._load(loaded.path).stamp == loaded.stamp
                if unchanged and self._write(loaded, article, blocks, step, overrule):
                    return loaded.path
            time.sleep(SAVE_SECONDS)
        raise PutOff(
            f"{path} keeps changing, or is open for writing.", "keep_off", False, _RETRY_SECONDS
        )

    def mended(self, loaded: Loaded, article: Article) -> Article:
        """Without what a merge, a paste or a deletion has left wrong in the editor's blocks."""
        with self.store.lock:
            alone = [one for one in self.store.alone(article) if article.blocks[one.block].own]
        copies = repeats.needless(article)
        blocks = outline.without_repeated_keys(set_apart(article.blocks))
        if loaded.conflict or not (
            alone or copies or article.namesakes or blocks != article.blocks
        ):
            return article
        blocks = labels.untangled(blocks, article.namesakes)
        for claim in alone:
            plain = forms.claim(forms.prose_of(blocks[claim.block]))
            blocks = outline.with_block(blocks, claim.block, plain)
        return read_article(self.store.layout(), article.path, outline.without(blocks, copies))

    def decide(self, decisions: Iterable[Decision]) -> list[Decision]:
        with self.store.lock:
            named = [replace(self.store.decisions.named(one), date=self.today) for one in decisions]
            self.store.decisions.add(named)
        for one in named:
            self.note(Step(one.article, fields=(("Decided", one.told),)))
        return named

    def keep_hand_edits(self) -> None:
        """Write down and log what people's edits have decided, before anything hides it."""
        with self.store.lock:
            if implied := [replace(one, date=self.today) for one in self.store.implied()]:
                self.store.decisions.add(implied)
                self.store.revocable.update(one.id for one in implied)
                steps = (Step(one.article, fields=(("Decided", one.told),)) for one in implied)
                self.log_file.append(LogEntry("decide", "By hand", tuple(step_fields(steps))))

    def note(self, step: Step) -> None:
        """Have the log tell of something that was no write to an article."""
        self._on_step(step)

    def blank(self, path: str, title: str) -> Article:
        return read_article(self.store.layout(), path, outline.started(title, self.style))

    def start(self, blank: Article, blocks: Blocks, step: Step, overrule: bool = False) -> None:
        with self.store.lock:
            loaded = self._load(blank.path)
            if loaded.stored is None and self._write(loaded, blank, blocks, step, overrule):
                return
            self.store.refresh([blank.path])
        raise Refusal("exists", f"{blank.path} exists. Add to it instead.", blank.path)

    def _write(
        self, loaded: Loaded, old: Article, blocks: Blocks, step: Step | None, overrule: bool
    ) -> bool:
        if old.path in self.store.hand_edits:
            self.keep_hand_edits()
        layout = self.store.layout()
        if blocks:
            blocks = outline.tidied(layout, old.path, old.title, blocks, self.style, self.today)
        new = read_article(layout, old.path, blocks)
        step = step or Step("")
        step = replace(
            step,
            article=old.path,
            before=loaded.stamp,
            verdict=step.verdict if _said(old) != _said(new) else "",
            fields=(*step.fields, *(() if step.moved or step.quiet else differences(old, new))),
        )
        return self.store.write(loaded, blocks, partial(self._on_step, step), overrule)

    def _load(self, path: str) -> Loaded:
        try:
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


def _said(article: Article) -> list[tuple[str, str]]:
    return [(claim.id, claim.status) for claim in article.claims]

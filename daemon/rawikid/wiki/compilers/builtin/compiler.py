"""Compiling with no language model: read, plan, gather, compare, write, link.

What is due stands in the store as marks, so the work can stop anywhere and go on later.
"""

import shutil
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import structlog

from rawikid.models.service import Models, ModelUnavailable
from rawikid.wiki.article.log_entry import HASH_CHARS
from rawikid.wiki.check.meaning import PATIENCE_SECONDS, Judge
from rawikid.wiki.compilers.builtin import disputes, revising
from rawikid.wiki.compilers.builtin.comparing import disagree
from rawikid.wiki.compilers.builtin.gathering import Gathering
from rawikid.wiki.compilers.builtin.store import Mark
from rawikid.wiki.compilers.builtin.writing import Writing
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.store.cache import is_damage
from rawikid.wiki.store.catalog import Advice
from rawikid.wiki.wiki import Stop, Wiki

log = structlog.get_logger()

# With more new sources waiting, their articles are written first, each once.
FEW_WAITING = 8
_LOADING_SECONDS = 60.0
_WORK: tuple[Mark, ...] = ("retire", "write", "compare", "link", "check")


class BuiltinCompiler:
    """One for each base, used by one thread at a time. `folder` may be deleted at any time.

    `ahead` gives the hashes of new sources to write from before they are compiled. `on_progress`
    hears how many steps are left, and of the last.
    """

    def __init__(
        self,
        models: Models,
        folder: Path,
        ahead: Callable[[], Mapping[str, str]] = dict,
        on_progress: Callable[[int, str], None] = lambda left, detail: None,
    ) -> None:
        self.models = models
        self._folder, self._ahead, self._on_progress = folder, ahead, on_progress
        self.gathering = Gathering(folder)
        self._store = self.gathering.store

    def close(self) -> None:
        self.gathering.close()

    def __call__(self, compilation: Compilation) -> None:
        try:
            with self.mending():
                self._compile(compilation)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self._compile(compilation)

    def is_behind(self, wiki: Wiki) -> bool:
        with self.mending():
            is_due = any(map(self._store.marked, _WORK))
            return is_due or not self._is_gathered(wiki.reader(), self._versions(wiki.reader()))

    def update_subjects(self, wiki: Wiki, background: bool, stop: Stop, seconds: float) -> bool:
        """Do what is due, for about so long. True if all is done."""
        until, title = time.monotonic() + seconds, "Articles of subjects"
        if not self.is_behind(wiki):
            return True
        editing = wiki.editing("subjects", title, background, stop)
        try:
            with self.mending(), editing as editor:
                patience = 0 if background else PATIENCE_SECONDS
                judge = Judge(wiki.checker, editor.session.check_stop, patience, not background)
                for left, detail in self._steps(editor, judge):
                    self._on_progress(left + 1, detail)
                    if time.monotonic() > until:
                        return False
        except BaseException:
            self._on_progress(0, "")
            raise
        self._on_progress(0, "")
        return True

    def fit_to_go_ahead(self, wiki: Wiki, new: Mapping[str, str]) -> dict[str, str]:
        """Those of some new sources that no article quotes in another version."""
        with self.mending():
            known = self._store.versions()
        return {
            path: sha256
            for path, sha256 in new.items()
            if known.get(path) == sha256[:HASH_CHARS] or not wiki.citing_entries(path)
        }

    def catch_up(self, editor: Editor) -> None:
        """Bring the plan and the evidence in line with the compiled sources. It writes nothing."""
        list(self._catch_up(editor, self._versions(editor)))

    def write_subject(self, wiki: Wiki, name: str, stop: Stop) -> str | None:
        """Make or refresh one article, whatever its rank. None if the sources hold too little."""
        with self.mending(), wiki.editing("write", name, stop=stop) as editor:
            self.catch_up(editor)
            if not (found := self.gathering.named(editor, name)):
                return None
            writing = self._writing(editor)
            path, _ = writing.write(*found, asked=True)
            writing.link(path)
            return path or None

    def advice(self) -> Advice:
        """What the last plan suggests, for lint. Safe to call from any thread."""
        store = type(self._store)(self._folder)
        try:
            pairs = (one.partition("\n")[::2] for one in store.marked("maybe same"))
            return Advice(store.marked("unplanned"), list(pairs), store.marked("due"))
        except (sqlite3.Error, OSError):
            return Advice()
        finally:
            store.database.close()

    def _writing(self, editor: Editor) -> Writing:
        return Writing(editor, self.gathering, self.models)

    @contextmanager
    def mending(self) -> Iterator[None]:
        """Discard stores that turn out to be damaged. They are filled again from the sources."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            self.close()
            if is_damage(error):
                shutil.rmtree(self._folder, ignore_errors=True)
            raise

    def _versions(self, editor: Editor) -> dict[str, str]:
        return {path: one[:HASH_CHARS] for path, one in self._ahead().items()} | editor.compiled()

    def _is_gathered(self, editor: Editor, versions: Mapping[str, str]) -> bool:
        return self._store.versions() == versions and self.gathering.is_current(editor.rulings)

    def _catch_up(
        self, editor: Editor, versions: Mapping[str, str], news: Collection[str] = ()
    ) -> Iterator[int]:
        if news or not self._is_gathered(editor, versions):
            yield from self.gathering.read(editor, versions)
            self._store.mark("retire", [""])
            news = {*news, *(self._ahead().keys() - self._store.versions().keys())}
            has_article = self._writing(editor).article_of
            self.gathering.gather(editor, versions, news, lambda one: bool(has_article(one)))

    def _steps(self, editor: Editor, judge: Judge) -> Iterator[tuple[int, str]]:
        """Raises `PutOff` at the end if a person is at work on an article."""
        for left in self._catch_up(editor, self._versions(editor)):
            yield left, "reading"
        writing, store, put_off = self._writing(editor), self._store, list[PutOff]()
        if store.marked("retire"):
            writing.retire()
            store.unmark("retire", [""])
        for mark, work in self._kinds_of_work(editor, writing, judge).items():
            names = self._due(editor, mark)
            for done, name in enumerate(names, 1):
                try:
                    put_off += self._do(mark, name, work)
                except ModelUnavailable as error:
                    if error.loading:
                        put_off.append(
                            PutOff(str(error), "checker_loading", False, _LOADING_SECONDS)
                        )
                    break
                yield len(names) - done, f"{mark}: {name}"
        if put_off:
            raise put_off[0]
        store.mark_only("gone", ())

    def _kinds_of_work(
        self, editor: Editor, writing: Writing, judge: Judge
    ) -> dict[Mark, Callable[[str], object]]:
        planned = self.gathering.planned(editor).subjects
        unasked = Judge(judge.checker, asks=False)
        return {
            "write": lambda key: (
                key in planned and writing.write(planned[key], self._store.pool(key))
            ),
            "compare": lambda path: self._compare(editor, writing, unasked, path),
            "link": writing.link,
            "check": lambda path: self._compare(editor, writing, judge, path),
        }

    def _due(self, editor: Editor, mark: Mark) -> list[str]:
        """The main subjects come first."""
        ranks = {key: at for at, key in enumerate(self.gathering.planned(editor).subjects)}
        return sorted(self._store.marked(mark), key=lambda name: ranks.get(name, 0))

    def _do(self, mark: Mark, name: str, work: Callable[[str], object]) -> list[PutOff]:
        try:
            work(name)
        except PutOff as put_off:
            if put_off.code != "keep_off":
                raise
            return [put_off]
        except Refusal as refusal:
            log.info("left as it is", work=mark, why=refusal.code)
        self._store.unmark(mark, [name])
        return []

    def _compare(self, editor: Editor, writing: Writing, judge: Judge, path: str) -> None:
        """What it takes the checker to tell is left for a judge that may ask it."""
        gathering, planned = self.gathering, self.gathering.planned(editor)
        extracts_of = partial(gathering.extracts, editor)
        pairs = disputes.rivals_of(path, gathering.sentences, extracts_of, planned.main_subjects)
        if path in planned.main_subjects and (
            main := writing.article_of(planned.subjects[planned.main_subjects[path]])
        ):
            pairs += disputes.rivals_in(editor.read(main.path), extracts_of(path))
        for pair in pairs:
            try:
                if not disagree(pair.old.text, pair.new.text, pair.near, judge):
                    continue
            except ModelUnavailable:
                if judge.asks:
                    raise
                self._store.mark("check", [path])
                continue
            keys = (
                key for one in (pair.old, pair.new) for *_, key in planned.matcher.find(one.text)
            )
            named = filter(None, (writing.article_of(planned.subjects[key]) for key in keys))
            citing = (
                e for one in (*pair.old.quotes, *pair.new.quotes) for e in editor.citing(one.path)
            )
            with suppress(Refusal):
                disputes.mark(
                    editor, pair, planned.sections, [one.path for one in (*named, *citing)]
                )

    def _compile(self, compilation: Compilation) -> None:
        editor, path, store = compilation.editor, compilation.source.path, self._store
        version = compilation.source.sha256[:HASH_CHARS]
        revising.make_way(compilation)
        if path in self._ahead() and (known := store.known(path)) and known.version == version:
            compilation.credit_articles()
            compilation.finish()
            return
        revising.revise(compilation, self.gathering.extracts(editor, path))
        list(self._catch_up(editor, self._versions(editor) | {path: version}, [path]))
        writing, planned = self._writing(editor), self.gathering.planned(editor)
        fed = known.fed if (known := store.known(path)) else frozenset()
        main, judge = planned.main_subjects.get(path), Judge(editor.judge.checker, asks=False)
        if main and editor.citing(path) == [] and writing.article_of(planned.subjects[main]):
            self._compare(editor, writing, judge, path)  # so that a denial is never a plain claim
        for key in (one for one in self._due(editor, "write") if one in fed):
            if key == main:
                self._write_main_subject(compilation, writing, key)
            else:
                self._work(compilation, "write", key, self._kinds_of_work(editor, writing, judge))
        work = self._kinds_of_work(editor, writing, judge)
        self._work(compilation, "compare", path, work)
        if due := [
            planned.subjects[k].title
            for k in store.marked("due")
            if k in fed & planned.subjects.keys()
        ]:
            compilation.note(f"Due for their authors: {', '.join(due)}.")
        for article in set(store.marked("link")).intersection(compilation.articles):
            self._work(compilation, "link", article, work)
        compilation.finish()

    def _work(
        self,
        compilation: Compilation,
        mark: Mark,
        name: str,
        work: Mapping[Mark, Callable[[str], object]],
    ) -> None:
        for put_off in self._do(mark, name, work[mark]):
            compilation.note(f"An article is left for later. {put_off.reason}")

    def _write_main_subject(self, compilation: Compilation, writing: Writing, key: str) -> None:
        """The source waits for this article, and its entry in the log tells what was left out."""
        subject = self.gathering.planned(compilation.editor).subjects[key]
        try:
            if not writing.article_of(subject) and (deleted := compilation.deleted):
                raise Refusal(
                    "deleted", f"A person deleted {deleted[0]}, so it is not written again."
                )
            refusals = writing.write(subject, self._store.pool(key))[1]
        except Refusal as refusal:
            refusals = [refusal]
        for one in refusals:
            compilation.note(f"Left out: {one.message}")
        self._store.unmark("write", [key])

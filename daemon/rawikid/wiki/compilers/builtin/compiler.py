"""Compiling one source with no language model. Each step can be made again after a crash."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from rawikid.models.service import Models, ModelUnavailable
from rawikid.text.markdown.blocks import Author
from rawikid.text.plain import folded
from rawikid.wiki.check.meaning import PATIENCE_SECONDS, Judge
from rawikid.wiki.compilers.builtin import periodicals
from rawikid.wiki.compilers.builtin.disputes import dispute_steps
from rawikid.wiki.compilers.builtin.meaning import Meaning, meaning_of
from rawikid.wiki.compilers.builtin.source_article import SourceArticle
from rawikid.wiki.compilers.builtin.subject_articles import SubjectArticles
from rawikid.wiki.compilers.builtin.triage import Triage
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.format import places
from rawikid.wiki.format.article import DIGEST, SUBJECT
from rawikid.wiki.keeping import reshaping
from rawikid.wiki.store.memo import is_damage
from rawikid.wiki.subjects.reading import Reading
from rawikid.wiki.subjects.store import Mark
from rawikid.wiki.wiki import Stop, Wiki

# With more sources waiting, the subjects' articles are written once, after all of them.
FEW_WAITING = 8


class BuiltinCompiler:
    """One for each base. `folder` holds stores that may be deleted at any time.

    `waiting` gives the number of sources that are about to be compiled.
    """

    def __init__(self, models: Models, folder: Path, waiting: Callable[[], int] = int) -> None:
        self.models = models
        self.subjects = SubjectArticles(folder)
        self._waiting = waiting
        self._triage = Triage(folder)
        self._meaning: Meaning | None = None

    def close(self) -> None:
        self._triage.close()
        self.subjects.store.close()

    def __call__(self, compilation: Compilation, subjects_later: bool = False) -> None:
        try:
            with self._mending():
                self._compile(compilation, subjects_later)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self._compile(compilation, subjects_later)

    def update_subjects(self, wiki: Wiki, background: bool, stop: Stop, seconds: float) -> bool:
        """Write what compiles have left for later, for about so long. True if all is done."""
        until = time.monotonic() + seconds
        with self._mending():
            self.subjects.heed(wiki.rulings)
            if not self.subjects.is_behind(wiki.compiled()):
                return True
            title = "Articles of subjects"
            with wiki.editing("subjects", title, background, stop, author=self._author) as editor:
                patience = 0 if background else PATIENCE_SECONDS
                judge = Judge(wiki.checker, editor.session.check_stop, patience, not background)
                disputes = dispute_steps(editor, self.subjects.store, judge)
                steps = chain(self.subjects.steps(editor), disputes)
                return all(time.monotonic() < until for _ in steps)

    def revisit_subjects(self) -> None:
        with self._mending():
            self.subjects.store.mark(Mark.READ, self.subjects.store.versions())

    def write_subject(self, wiki: Wiki, name: str, stop: Stop) -> str | None:
        with self._mending(), wiki.editing("write", name, stop=stop, author=self._author) as editor:
            return self.subjects.write(editor, name)

    @property
    def _author(self) -> Author:
        return "model" if self.subjects.wording else "compiler"

    @contextmanager
    def _mending(self) -> Iterator[None]:
        """Discard a store that turns out to be damaged. It is filled again from the sources."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                self.subjects.store.discard()
            self.subjects.forget_choice()
            raise

    def _compile(self, compilation: Compilation, subjects_later: bool) -> None:
        reading, editor = Reading(compilation.source), compilation.editor
        at_once = not subjects_later and self._waiting() <= FEW_WAITING
        at_once = at_once and self.subjects.is_nearly_done(editor)
        _make_way(compilation)
        self.subjects.record(reading)
        self.subjects.names.catch_up(editor)
        self._meaning = meaning_of(self.models, self._meaning, compilation.check_stop)
        try:
            self._write_own(compilation, reading, self._meaning)
        except ModelUnavailable as error:
            compilation.note(f"Triage went by words alone. {error}")
            self._write_own(compilation, reading, None)
        try:
            for _ in self.subjects.steps(editor) if at_once else ():
                compilation.check_stop()
        except PutOff as put_off:
            compilation.note(f"A subject's article is left for later. {put_off.reason}")
        compilation.finish()

    def _write_own(
        self, compilation: Compilation, reading: Reading, meaning: Meaning | None
    ) -> None:
        """The article of the one thing that a source is about, its digest, or its series."""
        editor, store = compilation.editor, self.subjects.store
        own = SourceArticle(compilation, reading, self._triage, meaning)
        if own.is_empty:
            compilation.note("The source holds no statement.")
            return
        own.revise()
        named = self.subjects.named(editor, reading.key) if reading.key else []
        article = editor.read(named[0].path) if named else None
        decided = [one for one in named if not one.kind and editor.rulings.other_names(one.title)]
        subject = next((one.path for one in named if one.kind == SUBJECT or one in decided), None)
        held = own.holders(subject)
        if not held and (deleted := compilation.deleted):
            compilation.note(f"A person deleted {deleted[0]}, so it is not written again.")
        elif article and not subject and periodicals.is_series(reading, store, article):
            own.note(editor.compose(article.path, periodicals.series(reading, store, article)))
        elif reading.is_issue and reading.passages and all(one.kind == DIGEST for one in held):
            self._write_digest(compilation, reading, held[0].path if held else None)
        else:
            own.write([one.path for one in held] or ([subject] if subject else []))

    def _write_digest(self, compilation: Compilation, reading: Reading, path: str | None) -> None:
        editor = compilation.editor
        if path:
            editor.compose(path, periodicals.digest(reading, editor.read(path)))
            return
        composition, folder = periodicals.digest(reading, None), periodicals.digest_folder(reading)
        try:
            editor.create_composed(reading.title.text, folder, composition)
        except Refusal as refusal:
            if refusal.code == "exists" and refusal.path:
                path = refusal.path
                editor.add(path, [s for s in composition.statements if not editor.rejects(path, s)])
            elif refusal.code == "deleted":
                compilation.note(f"A person deleted {refusal.path}, so it is not written again.")
            elif refusal.code == "rejected":
                compilation.note(refusal.message)
            else:
                raise


def _make_way(compilation: Compilation) -> None:
    """A new note of a vault gets the `[[links]]` to its name, which an article may have had."""
    editor, path = compilation.editor, compilation.source.path
    stem = places.stem_of(path)
    for entry in editor.titled(stem) if path.endswith(".md") else ():
        if (
            entry.own
            and folded(places.stem_of(entry.path)) == folded(stem)
            and editor.is_note(stem)
        ):
            try:
                reshaping.move(editor, entry.path, entry.title, overrule=False)
            except Refusal as refusal:
                compilation.note(f"An article has this note's name. {refusal.message}")

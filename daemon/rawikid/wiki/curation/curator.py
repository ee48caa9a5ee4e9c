"""Carrying out each request as one change, with one entry in the log and one reply."""

from collections.abc import Callable, Mapping, Sequence

from rawiki.protocol import curation as wire
from rawikid.bases.layout import is_article
from rawikid.text.plain import shortened
from rawikid.wiki.article import places
from rawikid.wiki.curation import deciding, purging, reshaping, restoring
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.removal import remove_sources
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.decisions import StoredDecision
from rawikid.wiki.wiki import Wiki

# What was decided, and what to say if that is not all.
Outcome = tuple[Sequence[StoredDecision], str]


class Curator:
    """An article is given by its path, or by a title or alias that only it has."""

    def __init__(self, wiki: Wiki, kb: str, hashes: Callable[[], Mapping[str, str]]) -> None:
        self._wiki, self._kb, self._hashes = wiki, kb, hashes

    def decisions(self) -> list[wire.Decision]:
        return [_told(one) for one in self._wiki.rulings.decisions if not one.changes_nothing]

    def settle(self, article: str, claim: str, both: bool = False) -> wire.Decided:
        return self._of_claim(deciding.reconcile if both else deciding.settle, article, claim)

    def reject(self, article: str, claim: str) -> wire.Decided:
        return self._of_claim(deciding.reject, article, claim)

    def confirm(self, article: str, claim: str) -> wire.Decided:
        return self._of_claim(deciding.confirm, article, claim)

    def dismiss(self, name: str) -> wire.Decided:
        def act(editor: Editor) -> Outcome:
            had = "" if editor.titled(name) else " It had no article, so none was removed."
            decisions = deciding.dismiss(editor, name)
            return decisions, decisions[0].told + had

        return self._do("decide", name, act)

    def alias(self, name: str, other: str) -> wire.Decided:
        return self._do("merge", name, lambda editor: (deciding.alias(editor, name, other), ""))

    def undo(self, id: str) -> wire.Decided:
        told = next((one.told for one in self._wiki.rulings.decisions if one.id == id), id)
        title = f"Undo: {shortened(told, 80)}"
        return self._do("decide", title, lambda e: ([], deciding.undo(e, id).undone().told))

    def merge(self, article: str, into: str) -> wire.Decided:
        old, new = self._path(article), self._path(into)
        return self._do("merge", places.stem_of(new), lambda e: (reshaping.merge(e, old, new), ""))

    def rename(self, article: str, title: str, topic: str) -> wire.Decided:
        """A `title` that is a path under wiki/ gives the folder too."""
        old = self._path(article)
        if title.startswith("wiki/") or ("/" in title and title.endswith(".md")):
            path = title if title.endswith(".md") else f"{title.rstrip('/')}/"
            folder, _, file = path.removeprefix("wiki/").rpartition("/")
            topic, title = topic or folder, file.removesuffix(".md")
            title = "" if title == places.stem_of(old) else title
        name = shortened(title.strip()) or places.stem_of(old)
        return self._do("retitle", name, lambda e: (reshaping.rename(e, old, title, topic), ""))

    def delete(self, article: str, force: bool) -> wire.Decided:
        path = self._path(article)
        title = places.stem_of(path)
        return self._do("delete", title, lambda e: (reshaping.delete(e, path, force), ""))

    def tidy(self) -> wire.Decided:
        return self._do("delete", "Unplanned articles", lambda e: (reshaping.tidy(e), ""))

    def history(self, article: str) -> wire.Revisions:
        path = self._path(article, deleted_too=True)
        return wire.Revisions(self._kb, path, restoring.history(self._wiki.reader(), path))

    def restore(self, article: str, revision: str = "") -> wire.Decided:
        path = self._path(article, deleted_too=True)

        def act(editor: Editor) -> Outcome:
            restoring.restore(editor, path, revision)
            return [], f"{path} is restored."

        return self._do("restore", places.stem_of(path), act, path)

    def exclude(self, pattern: str, purge: bool) -> wire.Decided:
        def act(editor: Editor) -> Outcome:
            decisions, sources = purging.exclude(editor, pattern, self._hashes(), purge)
            self._wiki.follow_exclusions(self._hashes())
            words = purging.words_of(editor, sources) if purge else None
            notes = remove_sources(editor.session, sources)
            self._wiki.let_go(sources)
            if words:
                purging.purge(editor, words)
            for entry in {one.path: one for p in sources for one in editor.citing(p)}.values():
                notes.append(f"What a person wrote in {entry.path} still cites or names one.")
            for note in notes:
                editor.session.remark(note)
            count = f"{len(sources)} source{'s' * (len(sources) != 1)}"
            if not purge:
                return decisions, f"{decisions[0].told} It matches {count} now."
            said = f"The words of {count} were erased from the articles, the index and the log."
            editor.session.note(Step("", fields=(("Purged", said),)))
            return decisions, f"{said} Backups and git's history still have them."

        return self._do("purge" if purge else "exclude", shortened(pattern), act)

    def _of_claim(
        self, decide: Callable[[Editor, str, str], list[StoredDecision]], article: str, claim: str
    ) -> wire.Decided:
        path = self._path(article)
        return self._do("decide", places.stem_of(path), lambda e: (decide(e, path, claim), ""))

    def _path(self, typed: str, deleted_too: bool = False) -> str:
        editor = self._wiki.reader()
        if is_article(typed):
            is_past = deleted_too and not editor.entry(typed) and restoring.history(editor, typed)
            return typed if is_past else editor.read(typed).path
        entries = editor.titled(typed)
        paths = [entry.path for entry in entries]
        if deleted_too and all(entry.title.casefold() != typed.casefold() for entry in entries):
            paths = restoring.former_articles(editor, typed) or paths
        if len(paths) > 1:
            raise Refusal("invalid", f"That may be {' or '.join(paths[:5])}. Give the path.")
        if not paths:
            raise Refusal("missing", f"There is no article {typed!r}. Give its path or its title.")
        return paths[0]

    def _do(
        self, operation: str, title: str, act: Callable[[Editor], Outcome], path: str = ""
    ) -> wire.Decided:
        self._wiki.enforce()
        steps: list[Step] = []
        with self._wiki.editing(operation, title, steps=steps) as editor:
            # A purge keeps nothing by which to take it back, and is finished instead.
            is_purge = operation == "purge"
            try:
                with editor.session.turn() if is_purge else editor.session.together():
                    decisions, message = act(editor)
                    self._enforce(editor)
            except BaseException:
                steps.clear()
                raise
            if is_purge:  # a removed article's name is its source's words too
                steps[:] = [one for one in steps if not one.article or editor.entry(one.article)]
        articles = list(dict.fromkeys(step.article for step in steps if step.article))
        message = message or " ".join(one.told for one in decisions)
        rejections = [one for one in decisions if one.kind == "reject"]
        if others := [one for one in articles if rejections and one != rejections[0].article]:
            message += f" It was also taken out of {', '.join(others)}."
        return wire.Decided(
            self._kb,
            message,
            list(map(_told, decisions)),
            articles,
            next((one.article for one in decisions if one.merged or one.renamed), path or None),
            [value for step in steps for key, value in step.fields if key == "Note"],
        )

    def _enforce(self, editor: Editor) -> None:
        try:
            self._wiki.enforcer.run(editor)
        except PutOff as put_off:
            note = f"Another article follows later. {put_off.reason}"
            editor.session.remark(note)


def _told(one: StoredDecision) -> wire.Decision:
    where = one.article or None
    return wire.Decision(one.id, one.kind, one.date, one.told, where, one.by_hand, one.is_guessed)

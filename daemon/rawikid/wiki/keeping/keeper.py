"""Each request as one entry of the log, and what its maker is told."""

from collections.abc import Callable, Mapping, Sequence

from rawiki.protocol import keeping as wire
from rawikid.bases.layout import is_article
from rawikid.text.plain import shortened
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.withholding import withhold
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format import places
from rawikid.wiki.keeping import deciding, purging, reshaping
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.decisions import Decision
from rawikid.wiki.wiki import Wiki

# What was decided, what to say if that is not all, and the article that has come of it.
Outcome = tuple[Sequence[Decision], str, str | None]


class Keeper:
    """An article is given by its path, or by a title or alias that only it has."""

    def __init__(self, wiki: Wiki, kb: str, hashes: Callable[[], Mapping[str, str]]) -> None:
        self._wiki, self._kb, self._hashes = wiki, kb, hashes

    def decisions(self) -> list[wire.Decision]:
        return list(map(_told, self._wiki.rulings.decisions))

    def settle(self, article: str, claim: str, both: bool = False) -> wire.Decided:
        return self._of_claim(deciding.reconcile if both else deciding.settle, article, claim)

    def reject(self, article: str, claim: str) -> wire.Decided:
        return self._of_claim(deciding.reject, article, claim)

    def confirm(self, article: str, claim: str) -> wire.Decided:
        return self._of_claim(deciding.confirm, article, claim)

    def dismiss(self, name: str) -> wire.Decided:
        return self._do("decide", name, lambda editor: (deciding.dismiss(editor, name), "", None))

    def alias(self, name: str, other: str) -> wire.Decided:
        return self._do("merge", name, lambda e: (deciding.alias(e, name, other), "", None))

    def undo(self, id: str) -> wire.Decided:
        def act(editor: Editor) -> Outcome:
            return [], f"Taken back: {deciding.undo(editor, id).told}", None

        return self._do("decide", f"Undo {shortened(id, 20)}", act)

    def merge(self, article: str, into: str) -> wire.Decided:
        old, new = self._path(article), self._path(into)

        def act(editor: Editor) -> Outcome:
            return [], f"{old} is now part of {new}.", reshaping.merge(editor, old, new)

        return self._do("merge", places.stem_of(new), act)

    def rename(self, article: str, title: str, topic: str) -> wire.Decided:
        old = self._path(article)

        def act(editor: Editor) -> Outcome:
            new = reshaping.rename(editor, old, title, topic)
            return [], f"{old} is now “{editor.read(new).title}”, in {new}.", new

        return self._do("retitle", shortened(title.strip()) or places.stem_of(old), act)

    def delete(self, article: str, force: bool) -> wire.Decided:
        path = self._path(article)
        title = places.stem_of(path)
        return self._do("delete", title, lambda e: (reshaping.delete(e, path, force), "", None))

    def exclude(self, pattern: str, purge: bool) -> wire.Decided:
        def act(editor: Editor) -> Outcome:
            decisions, sources = purging.exclude(editor, pattern, self._hashes(), purge)
            notes = purging.purge(editor, sources) if purge else withhold(editor.session, sources)
            self._wiki.let_go(sources)
            for entry in {one.path: one for p in sources for one in editor.citing(p)}.values():
                notes.append(f"What a person wrote in {entry.path} still cites or names one.")
            for note in notes:
                editor.session.note(Step("", fields=(("Note", note),)))
            count = f"{len(sources)} source{'s' * (len(sources) != 1)}"
            if not purge:
                return decisions, f"{decisions[0].told} It matches {count} now.", None
            said = f"The words of {count} were erased from the articles, the index and the log."
            editor.session.note(Step("", fields=(("Purged", said),)))
            return decisions, f"{said} Backups and git's history still have them.", None

        return self._do("purge" if purge else "exclude", shortened(pattern), act)

    def _of_claim(
        self, decide: Callable[[Editor, str, str], list[Decision]], article: str, claim: str
    ) -> wire.Decided:
        path = self._path(article)
        return self._do(
            "decide", places.stem_of(path), lambda e: (decide(e, path, claim), "", None)
        )

    def _path(self, typed: str) -> str:
        if is_article(typed):
            return self._wiki.article(typed).path
        paths = [entry.path for entry in self._wiki.titled(typed)]
        if len(paths) > 1:
            raise Refusal("invalid", f"That may be {' or '.join(paths[:5])}. Give the path.")
        if not paths:
            raise Refusal("missing", f"There is no article {typed!r}. Give its path or its title.")
        return paths[0]

    def _do(self, operation: str, title: str, act: Callable[[Editor], Outcome]) -> wire.Decided:
        self._wiki.uphold()
        steps: list[Step] = []
        with self._wiki.editing(operation, title, steps=steps) as editor:
            decisions, message, path = act(editor)
            self._wiki.upholder.run(editor)
            if operation == "purge":  # a removed article's name is its source's words too
                steps[:] = [one for one in steps if not one.article or editor.entry(one.article)]
        return wire.Decided(
            self._kb,
            message or " ".join(one.told for one in decisions),
            list(map(_told, decisions)),
            list(dict.fromkeys(step.article for step in steps if step.article)),
            path,
            [value for step in steps for key, value in step.fields if key == "Note"],
        )


def _told(one: Decision) -> wire.Decision:
    return wire.Decision(one.id, one.kind, one.date, one.told, one.article or None, one.by_hand)

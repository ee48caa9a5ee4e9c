"""Compiling one source with no language model. Each step can be made again after a crash."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rawikid.models.service import Models, ModelUnavailable
from rawikid.wiki.compilers.builtin import growth
from rawikid.wiki.compilers.builtin.meaning import Meaning, meaning_of
from rawikid.wiki.compilers.builtin.merging import Known, Said, disagree
from rawikid.wiki.compilers.builtin.outline import headings_for
from rawikid.wiki.compilers.builtin.selection import key_passages
from rawikid.wiki.compilers.builtin.titles import key_phrase, title_of
from rawikid.wiki.compilers.builtin.triage import Neighbour, Subject, Triage
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.editor.quotations import Quote, Statement
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format.article import Article, Claim, claim_id
from rawikid.wiki.subjects.passages import Run, passages
from rawikid.wiki.subjects.statements import is_error_page, statements

# A source adds this many links. An article that has the most gets no more.
NEW_LINKS = 3
MOST_LINKS = 10
BOILERPLATE = 2
_TITLES_TRIED = 20


class BuiltinCompiler:
    """One for each base. `folder` holds a cache that may be deleted at any time."""

    def __init__(self, models: Models, folder: Path) -> None:
        self.models = models
        self._triage = Triage(folder)
        self._meaning: Meaning | None = None

    def close(self) -> None:
        self._triage.close()

    def __call__(self, compilation: Compilation) -> None:
        document = compilation.source.document
        found = [] if is_error_page(document) else passages(statements(document))
        if not found:
            compilation.finish(notes=["The source holds no statement."])
            return
        self._meaning = meaning_of(self.models, self._meaning, compilation.check_stop)
        try:
            _Work(compilation, found, self._triage, self._meaning).run()
        except ModelUnavailable as error:
            compilation.note(f"Triage went by words alone. {error}")
            _Work(compilation, found, self._triage, None).run()
        compilation.finish()


class _Work:
    def __init__(
        self,
        compilation: Compilation,
        found: list[Run],
        triage: Triage,
        meaning: Meaning | None,
    ) -> None:
        self._compilation, self._editor = compilation, compilation.editor
        self._triage, self._meaning = triage, meaning
        self._likeness = meaning.likeness if meaning else None
        self._path = compilation.source.path
        self._title = title_of(compilation.source, found)
        self._chosen = key_passages(found, self._title.text)
        texts = [passage.text for passage in self._chosen]
        self._subject = Subject(self._title, compilation.topic, texts, len(found))
        self._said = Said(compilation.source, self._title.text, found)

    def run(self) -> None:
        for claim in self._compilation.stale():
            with suppress(Refusal):
                self._revise(claim)
        held = Counter(claim.article for claim in self._compilation.claims() if not claim.against)
        if not held and (deleted := self._compilation.deleted):
            self._compilation.note(f"A person deleted {deleted[0]}, so it is not written again.")
            return
        near = self._triage.neighbours(self._editor, self._subject, self._meaning)
        homes = [path for path, _ in held.most_common()] or [n.path for n in near if n.same_topic][
            :1
        ]
        self._drop_boilerplate([one.path for one in near if one.path not in homes])
        home = self._join(homes) if homes else self._start()
        if home is None:
            return
        others = [one for one in near if one.related and one.path != home]
        for other in others:
            with suppress(Refusal):
                self._dispute_elsewhere(home, other)
        if self._compilation.earned:
            self._link(home, others)
            self._split(home)

    def _revise(self, claim: Claim) -> None:
        heir = self._said.heir(claim, self._editor.read(claim.article))
        if heir is None:
            return
        id = self._editor.revise(claim.article, claim.id, heir.statement())
        article = self._editor.read(claim.article)
        first, *sides = edits.group_of(article, article.claim(id))
        for side in sides:
            if id in (first.id, side.id) and not disagree(first.text, side.text, self._likeness):
                self._editor.resolve(article.path, side.id)

    def _drop_boilerplate(self, others: list[str]) -> None:
        """A sentence that one article after another has is about none of them."""
        holders = Counter(claim.id for path in others for claim in self._editor.read(path).claims)
        own = [one for one in self._chosen if holders[claim_id(one.text)] < BOILERPLATE]
        self._chosen = own or self._chosen

    def _start(self) -> str | None:
        if not (new := self._statements(self._chosen)):
            return None
        title = self._title.text
        if not self._title.given and self._editor.titled(title):
            # Triage has found that article to be on something else.
            title = key_phrase(self._subject.texts, self._editor.titled)
        try:
            return self._editor.create(title, self._compilation.topic, new)
        except Refusal as refusal:
            if refusal.code == "exists" and refusal.path:
                return self._join([refusal.path])
            if refusal.code != "deleted":
                raise
            self._compilation.note(f"A person deleted {refusal.path}, so it is not written again.")
            return None

    def _join(self, homes: list[str]) -> str:
        """Add to the first article what none of them says, nor any part split off from it."""
        home = self._editor.read(homes[0])
        paths = list(dict.fromkeys([home.path, *homes[1:], *self._parts(home)]))
        for path in paths:
            for claim, passage in self._objections(path, near=True):
                with suppress(Refusal):
                    self._editor.dispute(path, claim.id, passage.statement())
        known = Known([self._editor.read(path) for path in paths], self._path)
        new: dict[str, list[Run]] = {}
        for passage in self._chosen:
            # A second citation lets a claim outlive either source.
            if (same := known.same(passage)) and self._path not in same.sources:
                new.setdefault(same.article, []).append(passage)
            elif not same and not known.covers(passage):
                new.setdefault(home.path, []).append(passage)
        for path, fresh in new.items():
            self._editor.add(path, self._statements(fresh, home))
        return home.path

    def _parts(self, article: Article) -> list[str]:
        entry = self._editor.entry(article.path)
        linked = filter(None, map(self._editor.entry, entry.links if entry else ()))
        return [one.path for one in linked if growth.is_part(one.title, article.title)]

    def _statements(self, fresh: Sequence[Run], home: Article | None = None) -> list[Statement]:
        """Markup can hide a number from the editor's check. Such a sentence is left out."""
        headings = dict(
            zip(self._chosen, headings_for(self._chosen, self._title, home), strict=True)
        )
        checked = []
        for statement in (passage.statement(headings[passage]) for passage in fresh):
            with suppress(Refusal):
                self._editor.check(statement)
                checked.append(statement)
        return checked

    def _objections(self, path: str, near: bool) -> list[tuple[Claim, Run]]:
        """A passage can stand in an article only once, so it objects to one claim."""
        found = self._said.objections(self._editor.read(path), near, self._likeness)
        return list({passage.text: (claim, passage) for claim, passage in found}.values())

    def _dispute_elsewhere(self, home: str, other: Neighbour) -> None:
        """The reader of either article sees both sides."""
        for claim, passage in self._objections(other.path, near=other.same_topic):
            own = self._editor.read(home).find(claim_id(passage.text))
            if own and own.status == "current" and claim.citations:
                quotes = tuple(Quote(one.quote, one.path) for one in claim.citations)
                self._editor.dispute(home, own.id, Statement(claim.text, quotes))
            self._editor.dispute(other.path, claim.id, passage.statement())

    def _link(self, home: str, others: list[Neighbour]) -> None:
        for other in others[:NEW_LINKS]:
            entries = filter(None, map(self._editor.entry, (home, other.path)))
            if all(len(one.links) + len(one.names) < MOST_LINKS or not one.own for one in entries):
                with suppress(Refusal):
                    self._editor.link(home, other.path)

    def _split(self, home: str) -> None:
        article = self._editor.read(home)
        if moved := growth.overflow(article):
            for title in islice(growth.part_titles(article, moved), _TITLES_TRIED):
                with suppress(Refusal):
                    self._editor.split(home, [claim.id for claim in moved], title)
                    return

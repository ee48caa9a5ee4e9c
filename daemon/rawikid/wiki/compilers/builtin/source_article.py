"""A source about one thing gives that thing's article, or adds to it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from rawikid.wiki.check.quotations import Quote, Statement
from rawikid.wiki.compilers.builtin import growth
from rawikid.wiki.compilers.builtin.gathering import is_gathered
from rawikid.wiki.compilers.builtin.meaning import Meaning
from rawikid.wiki.compilers.builtin.merging import Known, Said, disagree
from rawikid.wiki.compilers.builtin.outline import headings_for
from rawikid.wiki.compilers.builtin.triage import Neighbour, Newcomer, Triage
from rawikid.wiki.editor import edits
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format.article import SERIES, Article, Claim, claim_id
from rawikid.wiki.store.listing import Listing
from rawikid.wiki.subjects.excerpts import Excerpt, excerpts_of
from rawikid.wiki.subjects.passages import Run
from rawikid.wiki.subjects.reading import Reading
from rawikid.wiki.subjects.titles import key_phrase

# A source adds this many links. An article that has the most gets no more.
NEW_LINKS = 3
MOST_LINKS = 20
BOILERPLATE = 2
_TITLES_TRIED = 20


class SourceArticle:
    def __init__(
        self, compilation: Compilation, reading: Reading, triage: Triage, meaning: Meaning | None
    ) -> None:
        self._compilation, self._editor = compilation, compilation.editor
        self._triage, self._meaning = triage, meaning
        self._likeness = meaning.likeness if meaning else None
        self._path, self._title = compilation.source.path, reading.title
        found, document = reading.passages, compilation.source.document
        plain = reading.is_error_page or (reading.is_issue and found)
        self._excerpts = [] if plain else excerpts_of(document, self._title.text, len(found))
        key = sorted(reading.key_passages, key=lambda one: one.first.offset)
        self._chosen = [one for one in key if not any(_holds(e, one) for e in self._excerpts)]
        texts = [one.text for one in key] or [one.caption for one in self._excerpts]
        self._newcomer = Newcomer(self._title, compilation.topic, texts, len(found))
        self._said = Said(compilation.source, self._title.text, found)

    @property
    def is_empty(self) -> bool:
        return not self._newcomer.texts

    def note(self, refusals: Iterable[Refusal]) -> None:
        for refusal in refusals:
            self._compilation.note(f"Left out: {refusal.message}")

    def revise(self) -> None:
        """Put the source's new words in the place of those that it has dropped."""
        for claim in self._compilation.stale():
            if not claim.by_person:
                with self._noting():
                    self._revise(claim)

    def holders(self, subject: str | None) -> list[Listing]:
        """The articles that the source has gone into as a whole, the one with most of it first."""
        held = Counter(
            claim.article
            for claim in self._compilation.claims()
            if not claim.against
            and (
                claim.article == subject
                or (article := self._editor.read(claim.article)).kind == SERIES
                or not is_gathered(article, claim, ())
            )
        )
        return list(filter(None, (self._editor.entry(path) for path, _ in held.most_common())))

    def write(self, homes: list[str]) -> None:
        near = self._triage.neighbours(self._editor, self._newcomer, self._meaning)
        homes = homes or [one.path for one in near if one.same_topic][:1]
        self._drop_boilerplate([one.path for one in near if one.path not in homes])
        home = self._join(homes) if homes else self._start()
        if home is None:
            return
        others = [one for one in near if one.related and one.path != home]
        for other in others:
            with self._noting():
                self._dispute_elsewhere(home, other)
        if self._compilation.earned:
            self._link(home, others)
            self._split(home)

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.note([refusal])

    def _revise(self, claim: Claim) -> None:
        if claim.body:
            for one in self._excerpts:
                if claim.text.startswith(one.caption):
                    self._editor.revise(claim.article, claim.id, one.statement(""))
                    break
            return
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
        claims = (claim for path in others for claim in self._editor.read(path).claims)
        holders = Counter(claim.id for claim in claims if claim.status != "outdated")
        own = [one for one in self._chosen if holders[claim_id(one.text)] < BOILERPLATE]
        self._chosen = own or self._chosen

    def _start(self) -> str | None:
        new = self._statements([*self._chosen, *self._excerpts])
        if not new:
            return None
        title = self._title.text
        if not self._title.given and self._editor.titled(title):
            # Triage has found that article to be on something else.
            title = key_phrase(self._newcomer.texts, self._editor.titled)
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
                with self._noting():
                    self._editor.dispute(path, claim.id, passage.statement())
        articles = [self._editor.read(path) for path in paths]
        known = Known(articles, self._path)
        fresh: list[Run | Excerpt] = [one for one in self._excerpts if not known.quotes(one.body)]
        again: dict[str, list[Statement]] = {}
        for passage in self._chosen:
            # A second citation lets a claim outlive either source.
            if (same := known.same(passage)) and self._path not in same.sources:
                if not self._editor.rejects(same.article, second := _corroborating(same, passage)):
                    again.setdefault(same.article, []).append(second)
            elif not same and not known.covers(passage):
                fresh.append(passage)
        again.setdefault(home.path, []).extend(self._statements(fresh, home))
        for path, statements in again.items():
            with self._noting():
                self._editor.add(path, statements)
        return home.path

    def _parts(self, article: Article) -> list[str]:
        entry = self._editor.entry(article.path)
        linked = filter(None, map(self._editor.entry, entry.links if entry else ()))
        return [one.path for one in linked if growth.is_part(one.title, article.title)]

    def _statements(
        self, fresh: Sequence[Run | Excerpt], home: Article | None = None
    ) -> list[Statement]:
        """Those that the editor accepts, in the source's order and under its headings."""
        every: list[Run | Excerpt] = sorted([*self._chosen, *self._excerpts], key=_offset)
        above = [one.first.headings if isinstance(one, Run) else one.headings for one in every]
        checked = []
        for one, heading in zip(every, headings_for(above, self._title, home), strict=True):
            if one in fresh:
                with self._noting():
                    self._editor.check(
                        statement := one.statement(heading), home.path if home else ""
                    )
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
                self._editor.dispute(home, own.id, Statement(claim.text, _quotes(claim)))
            self._editor.dispute(other.path, claim.id, passage.statement())

    def _link(self, home: str, others: list[Neighbour]) -> None:
        for other in others[:NEW_LINKS]:
            entries = filter(None, map(self._editor.entry, (home, other.path)))
            if all(len(one.links) + len(one.names) < MOST_LINKS or not one.own for one in entries):
                with self._noting():
                    self._editor.link(home, other.path)

    def _split(self, home: str) -> None:
        article = self._editor.read(home)
        refusals = []
        if moved := growth.overflow(article):
            for title in islice(growth.part_titles(article, moved), _TITLES_TRIED):
                try:
                    self._editor.split(home, [claim.id for claim in moved], title)
                except Refusal as refusal:
                    refusals.append(refusal)
                else:
                    return
        self.note(refusals[-1:])


def _offset(one: Run | Excerpt) -> int:
    return one.first.offset if isinstance(one, Run) else one.body.near


def _holds(excerpt: Excerpt, passage: Run) -> bool:
    start = passage.first.offset
    return excerpt.body.near <= start < excerpt.end or start == excerpt.lead.near


def _quotes(claim: Claim) -> tuple[Quote, ...]:
    return tuple(Quote(one.quote, one.path) for one in claim.citations)


def _corroborating(claim: Claim, passage: Run) -> Statement:
    """In another script or spelling, the claim keeps its own words."""
    new = passage.statement()
    if claim_id(passage.text) == claim.id:
        return new
    return Statement(claim.text, (*_quotes(claim), *new.quotes))

"""What a source's passages are to the claims that an article has: repeats, heirs or objections."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from rawikid.sources.document import Source
from rawikid.text.plain import squeezed
from rawikid.text.sentences import sentences
from rawikid.text.terms import overlap, share, terms
from rawikid.wiki.check.quotations import Quote
from rawikid.wiki.compilers.builtin.conflicts import (
    Likeness,
    Setting,
    contradicts,
    restates,
    same_setting,
)
from rawikid.wiki.compilers.builtin.facts import fact_of
from rawikid.wiki.format import places
from rawikid.wiki.format.article import Article, Claim, claim_id
from rawikid.wiki.subjects.passages import Run
from rawikid.wiki.subjects.words import wording_key

# A revised sentence keeps this much of its words. Under the same heading, less will do.
HEIR = 0.55
SAME_HEADING = 0.2
# Sentences that share less are not worth taking apart: within one topic, and between two.
COMPARED_NEAR = 0.15
COMPARED_FAR = 0.55
# Each sentence of an article is compared with at most this many of the source.
RIVALS = 3


class Said:
    """All that one source says."""

    def __init__(self, source: Source, title: str, found: Sequence[Run]) -> None:
        self._source, self._title, self._found = source, title, found

    def heir(self, claim: Claim, article: Article) -> Run | None:
        """The passage that has taken the place of a claim's lost quotation."""
        wanted = frozenset(terms(claim.text))

        def likeness(passage: Run) -> float:
            same_heading = claim.heading in passage.first.headings[-1:]
            return overlap(wanted, terms(passage.text)) + SAME_HEADING * same_heading

        standing = {one.id for one in article.claims if self._source.path in one.sources}
        likely = (self._found[place] for place, _ in self._sharing(wanted, HEIR - SAME_HEADING))
        fresh = [one for one in likely if claim_id(one.text) not in standing - {claim.id}]
        best = max(fresh, key=likeness, default=None)
        return best if best and likeness(best) >= HEIR else None

    def objections(
        self, article: Article, near: bool, likeness: Likeness | None
    ) -> Iterator[tuple[Claim, Run]]:
        """The passages that contradict a claim. `near` tells that both are on one topic."""
        around = frozenset(term for claim in article.claims for term in terms(claim.text))
        answered = {one.against or one.id for one in article.claims if self._upholds(one)}
        for claim in article.claims:
            if claim.status == "outdated" or claim.against or claim.id in answered or claim.body:
                continue
            name = places.name_of(min(claim.sources, default=""))
            there = Setting(article.title, claim.heading, name, around)
            for sentence in sentences(claim.text):
                if passage := self._objection(sentence, there, near, likeness):
                    yield claim, passage
                    break

    def _upholds(self, claim: Claim) -> bool:
        return claim.status != "outdated" and self._source.path in claim.sources

    def _objection(
        self, sentence: str, there: Setting, near: bool, likeness: Likeness | None
    ) -> Run | None:
        rivals = self._sharing(frozenset(terms(sentence)), COMPARED_NEAR if near else COMPARED_FAR)
        if not rivals:
            return None
        if any(wording_key(text) == wording_key(sentence) for _, text in rivals):
            return None
        old = fact_of(sentence)
        facts = [(self._found[place], fact_of(text)) for place, text in rivals]
        # A source that says both is telling two cases apart.
        if any(restates(old, new) for _, new in facts):
            return None
        for passage, new in facts:
            heading = "".join(passage.first.headings[-1:])
            here = Setting(self._title, heading, places.name_of(self._source.path), self._around)
            comparable = (near or passage.self_contained) and same_setting(new, here, old, there)
            if comparable and contradicts(new, old, near, likeness):
                return passage
        return None

    def _sharing(self, wanted: frozenset[str], least: float) -> list[tuple[int, str]]:
        """The sentences that overlap most with these terms, each with its passage's place."""
        scored = (
            (-score, place, text)
            for place, text, own in self._sentences
            if (score := 2 * len(wanted & own) / (len(wanted) + len(own) or 1)) >= least
        )
        return [(place, text) for _, place, text in sorted(scored)[:RIVALS]]

    @cached_property
    def _sentences(self) -> list[tuple[int, str, frozenset[str]]]:
        return [
            (place, sentence.text, frozenset(terms(sentence.text)))
            for place, passage in enumerate(self._found)
            for sentence in passage.sentences
        ]

    @cached_property
    def _around(self) -> frozenset[str]:
        return frozenset().union(*(own for _, _, own in self._sentences))


class Known:
    """What some articles say already."""

    def __init__(self, articles: Sequence[Article], source: str) -> None:
        claims = [one for each in articles for one in each.claims if one.status != "outdated"]
        self._claims = {wording_key(claim.text): claim for claim in claims}
        self._sentences = [
            (one, frozenset(terms(one))) for c in claims for one in sentences(c.text)
        ]
        # A claim that a person has reworded still rests on its quotation.
        self._quoted = {
            squeezed(citation.quote)
            for claim in claims
            for citation in claim.citations
            if citation.path == source
        }

    def same(self, passage: Run) -> Claim | None:
        return self._claims.get(wording_key(passage.text))

    def quotes(self, quote: Quote) -> bool:
        return squeezed(quote.text) in self._quoted

    def covers(self, passage: Run) -> bool:
        return all(
            squeezed(one.quote) in self._quoted or self._restated(one.text)
            for one in passage.sentences
        )

    def _restated(self, text: str) -> bool:
        own = frozenset(terms(text))
        likely = (old for old, theirs in self._sentences if share(own, theirs) >= COMPARED_FAR)
        return any(restates(fact_of(text), fact_of(old)) for old in likely)


def disagree(one: str, other: str, likeness: Likeness | None) -> bool:
    """Whether two claims that were set against each other still belong there."""
    pairs = ((fact_of(a), fact_of(b)) for a in sentences(one) for b in sentences(other))
    return any(contradicts(first, second, True, likeness) for first, second in pairs)

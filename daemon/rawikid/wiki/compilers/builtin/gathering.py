"""What the sources say of one subject, as the composition of its article."""

from collections.abc import Collection, Sequence

from rawikid.text.markdown.blocks import Author
from rawikid.text.wording import is_unspaced
from rawikid.wiki.check.quotations import Statement
from rawikid.wiki.editor.composition import Composition, is_replaceable
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.format import places
from rawikid.wiki.format.article import SUBJECT, Article, Claim
from rawikid.wiki.subjects import aspects
from rawikid.wiki.subjects.evidence import WORTHWHILE, Point, arranged, best_of, room_for
from rawikid.wiki.subjects.mentions import is_only_within
from rawikid.wiki.subjects.opening import CANDIDATES, opening
from rawikid.wiki.subjects.store import Evidence, TermStore

# Only the sources that say most about a subject are weighed, so that its cost has a bound.
SOURCES_WEIGHED = 40
# An article that has a source of its own, or another author, takes fewer and better passages.
ROOM_BESIDE = 6
WORTHWHILE_BESIDE = 0.9


def is_gathered(article: Article, claim: Claim, own_sources: Collection[str]) -> bool:
    """Whether a claim is there for mentioning the subject, and so may give way to a better one."""
    placed = article.kind == SUBJECT or claim.heading in aspects.GATHERED_HEADINGS
    return placed and bool(claim.citations) and claim.sources.isdisjoint(own_sources)


def disputed_quotations(editor: Editor) -> set[str]:
    articles = (editor.read(entry.path) for entry in editor.entries() if entry.disputed)
    claims = (claim for one in articles for claim in one.claims if claim.status == "disputed")
    return {citation.quote for claim in claims for citation in claim.citations}


def gathered(
    store: TermStore,
    keys: Sequence[str],
    title: str,
    aliases: Sequence[str],
    article: Article | None,
    fewest_sources: int,
    author: Author = "compiler",
    borrowed: Collection[str] = (),
    disputed: Collection[str] = (),
    longer: Collection[str] = (),
) -> Composition:
    """Only claims that yield to the `author` give way.

    The sources that another author has `borrowed` from, by path or by name, are told already.
    A quotation that is `disputed` somewhere is not taken, since it would look sure here. Nor is
    one that belongs to a subject with a `longer` name.
    """
    homes, mentioning = store.homed(keys), store.mentioning(keys)
    claims = article.claims if article else ()
    kept = [
        claim
        for claim in claims
        if article is None
        or claim.status != "current"
        or not (is_gathered(article, claim, homes) and is_replaceable(article, claim, author))
    ]
    own = [one for one in kept if article and not is_gathered(article, one, homes)]
    beside = article is not None and (article.kind != SUBJECT or any(one.citations for one in own))
    told = {path for claim in own for path in claim.sources} if beside else set()
    used = {one for one in mentioning if one in borrowed or places.name_of(one) in borrowed}
    told |= used
    quoted = {one.quote for claim in kept for one in claim.citations}.union(disputed)

    def fresh(found: list[Evidence]) -> list[Evidence]:
        untold = (one for one in found if one.source.path not in told)
        return [one for one in untold if " ".join(one.passage.first.quote.split()) not in quoted]

    evidence = fresh(store.evidence(keys, SOURCES_WEIGHED))
    proper = [one for one in evidence if not is_only_within(one.passage.text, keys, longer)]
    evidence = proper if len({one.source for one in proper}) >= fewest_sources else evidence
    said = [claim.text for claim in kept if claim.status != "outdated"]
    if beside:
        chosen = best_of(evidence, said, ROOM_BESIDE, 2, WORTHWHILE_BESIDE)
    else:
        room = max(fewest_sources, room_for(len(mentioning)) - len(said))
        first = opening(fresh(store.leads(keys, CANDIDATES)), title)
        chosen = best_of(evidence, said, room, fewest_sources, WORTHWHILE, first)
    chinese = is_unspaced(" ".join(said[:3] or [same[0].passage.text for same in chosen]))
    points = arranged(chosen, keys, aspects.elsewhere(chinese) * beside, chinese)
    statements = list(map(_statement, points))
    return Composition(
        statements,
        frozenset(one for one, point in zip(statements, points, strict=True) if point.dated),
        frozenset({claim.id for claim in claims} - {claim.id for claim in kept}),
        aliases,
        article.kind if article else SUBJECT,
        frozenset(mentioning - used),
        chinese,
    )


def _statement(point: Point) -> Statement:
    each = [one.passage.statement(point.heading, one.source.path) for one in point.evidence]
    return Statement(each[0].text, tuple(q for one in each for q in one.quotes), point.heading)

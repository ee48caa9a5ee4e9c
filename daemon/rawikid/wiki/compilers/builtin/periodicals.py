"""A source about many things gets a short digest. Sources that share a title are a series."""

from msgspec.structs import replace

from rawikid.wiki.check.quotations import Statement
from rawikid.wiki.editor.composition import Composition
from rawikid.wiki.format.article import DIGEST, SERIES, Article
from rawikid.wiki.subjects.aspects import over_time
from rawikid.wiki.subjects.reading import Reading
from rawikid.wiki.subjects.store import TermStore
from rawikid.wiki.subjects.words import wording_key

DIGEST_CLAIMS = 3
SERIES_CLAIMS = 40
# With further citations, what several sources repeat outlives the latest of them.
SERIES_CITATIONS = 3
# Under a title that is no periodical's, so many sources, or so many dates, make a series.
SERIES_SOURCES = 8
SERIES_DATES = 4
# So do three figures for one thing.
SERIES_SIDES = 3


def digest_folder(reading: Reading) -> str:
    return "摘要" if reading.chinese else "digests"


def digest(reading: Reading, article: Article | None) -> Composition:
    chosen = sorted(reading.key_passages[:DIGEST_CLAIMS], key=lambda one: one.first.offset)
    own = (one for one in article.claims if one.status == "current") if article else ()
    replacing = (one.id for one in own if one.sources == {reading.source.path})
    return Composition(
        [one.statement() for one in chosen], replacing=frozenset(replacing), kind=DIGEST
    )


def is_series(reading: Reading, store: TermStore, article: Article) -> bool:
    dates = [source.date for source in store.latest(reading.key, SERIES_SOURCES)]
    sides = [claim.against for claim in article.claims if claim.against]
    return (
        article.kind == SERIES
        or len(dates) >= (2 if reading.is_periodical else SERIES_SOURCES)
        or len(set(filter(None, dates))) >= SERIES_DATES
        or (
            len(dates) > SERIES_SIDES and any(sides.count(one) + 1 >= SERIES_SIDES for one in sides)
        )
    )


def series(reading: Reading, store: TermStore, article: Article) -> Composition:
    """The latest sources, each with what it says that no later one does."""
    latest = store.latest(reading.key, SERIES_CLAIMS)
    each, heading = max(1, SERIES_CLAIMS // len(latest)), over_time(reading.chinese)
    summaries = [(source, store.summary(source)) for source in latest]
    seen, statements, dated = set[str](), [], set[Statement]()
    saying: dict[str, list[Statement]] = {}
    for source, summary in summaries:
        for one in summary:
            saying.setdefault(wording_key(one.text), []).append(one.statement(heading, source.path))
    for source, summary in summaries:
        fresh = [one for one in summary if wording_key(one.text) not in seen]
        fresh.sort(key=lambda one: len(saying[wording_key(one.text)]) > 1)
        for one in sorted(fresh[:each], key=lambda one: -one.first.offset):
            seen.add(wording_key(one.text))
            same = saying[wording_key(one.text)][:SERIES_CITATIONS]
            quotes = tuple(quote for each in same for quote in each.quotes)
            statements.append(replace(same[0], quotes=quotes))
            dated.update(statements[-1:] if source.date else ())
    homes = store.homed([reading.key])
    own = (one for one in article.claims if one.citations and one.sources <= homes)
    replacing = frozenset(one.id for one in own)
    return Composition(
        statements[::-1], frozenset(dated), replacing, (), SERIES, frozenset(homes), reading.chinese
    )

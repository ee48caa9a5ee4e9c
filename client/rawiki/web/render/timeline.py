"""An article's dated claims as points on a line of time."""

from contextlib import suppress
from datetime import date

import msgspec

from rawiki.protocol.wiki import ArticleView, Claim

_FEWEST_DAYS = 3
_MOST_TICKS = 8


class TimelinePoint(msgspec.Struct, frozen=True):
    """A dated claim on the timeline.

    `x` is a percentage of the line, and `citation` the number of the claim's first.
    """

    x: float
    claim: Claim
    citation: int


class Timeline(msgspec.Struct, frozen=True):
    points: list[TimelinePoint]
    ticks: list[tuple[float, str]]
    first: str
    last: str


def timeline_of(article: ArticleView) -> Timeline | None:
    """None where too few days are known to show a timeline."""
    numbers = {citation.label: n for n, citation in enumerate(article.citations, 1)}
    dated: list[tuple[date, Claim]] = []
    for claim in article.claims:
        if claim.date and claim.labels and claim.labels[0] in numbers:
            with suppress(ValueError):
                dated.append((date.fromisoformat(f"{claim.date}-01-01"[:10]), claim))
    days = sorted({day for day, _ in dated})
    if len(days) < _FEWEST_DAYS:
        return None
    first, last = days[0], days[-1]

    def x(day: date) -> float:
        return round(100 * (day - first) / (last - first), 2)

    years = range(first.year + 1, last.year + 1, (last.year - first.year) // _MOST_TICKS + 1)
    return Timeline(
        [TimelinePoint(x(day), claim, numbers[claim.labels[0]]) for day, claim in dated],
        [(x(date(year, 1, 1)), str(year)) for year in years],
        first.isoformat(),
        last.isoformat(),
    )

"""The passage that opens a subject's article: the one that a stranger can best start with."""

from collections.abc import Collection, Sequence

from rawikid.wiki.subjects.leads import Lead
from rawikid.wiki.subjects.mentions import whole_uses
from rawikid.wiki.subjects.store import Evidence
from rawikid.wiki.subjects.words import name_key

CANDIDATES = 8
# Added to a passage's score as a lead.
FULL_NAME = 0.9
# Dated sources explain a thing when they first tell of it.
EARLY = 0.4


def opening(leads: Sequence[Evidence], title: str) -> Evidence | None:
    key, dates = name_key(title), sorted({one.source.date for one in leads} - {""})

    def fitness(one: Evidence) -> float:
        date = one.source.date
        return (
            one.score
            + FULL_NAME * any(whole_uses(one.passage.first.text, [key]))
            + EARLY * (1 - dates.index(date) / len(dates) if date else 0.5)
        )

    return max(leads, key=fitness, default=None)


def defines(evidence: Evidence, keys: Collection[str]) -> bool:
    lead = Lead(evidence.passage, bool(evidence.source.date))
    return any(lead.defines(start, rest) for start, rest in whole_uses(lead.text, keys))

"""Which subjects have articles. One near the limit keeps its article, or its lack of one."""

from collections.abc import Callable, Mapping
from math import inf

from rawikid.wiki.subjects.choice import Choice

# In shares of the room for subjects: a rank that always gains an article, one that always loses it,
# and the most articles.
ALWAYS = 0.85
NEVER = 1.25
MOST = 1.02


def changes(
    choice: Choice,
    articles: Mapping[str, list[str]],
    has_article: Callable[[tuple[str, ...]], bool],
) -> tuple[list[str], list[str]]:
    """The keys of subjects that gain an article, and those of these `articles` that lose theirs."""
    room = choice.room
    ranks = {key: rank for rank, keys in enumerate(choice.ranked) for key in keys}
    ranked = {
        path: min((ranks.get(key, inf) for key in keys), default=inf)
        for path, keys in articles.items()
    }
    losing = [path for path, rank in ranked.items() if rank >= NEVER * room]
    gaining: list[str] = []
    count = len(ranked) - len(losing)
    for rank, keys in enumerate(choice.ranked[:room]):
        if (rank < ALWAYS * room or count + len(gaining) < room) and not has_article(keys):
            gaining.append(keys[0])
    marginal = sorted((-rank, path) for path, rank in ranked.items() if room <= rank < NEVER * room)
    excess = max(0, count + len(gaining) - int(MOST * room) - 1)
    return gaining, losing + [path for _, path in marginal[:excess]]

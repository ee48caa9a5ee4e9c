"""Subjects that are so nearly one that the weaker gets no article of its own."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from rawikid.text.terms import stem
from rawikid.wiki.subjects.ranking import Term

# A name stands for one of its words if it is in this share of the sources that have the word.
STANDS_FOR = 0.3


def distinct(
    ranked: Iterable[tuple[str, ...]],
    terms: Mapping[str, Term],
    is_defined: Callable[[tuple[str, ...]], bool],
) -> Iterator[tuple[str, ...]]:
    """Of "cold brewing" and "cold-brewed tea", only the first, unless much else is brewed.

    A proper name is a subject of its own. So is one that a source defines, if it shares one word.
    """
    spread: dict[str, int] = {}
    for term in terms.values():
        if len(term.words) == 1:
            spread[stem(term.key)] = max(term.usage.sources, spread.get(stem(term.key), 0))
    taken: set[str] = set()
    names: set[frozenset[str]] = set()
    for keys in ranked:
        named = [terms[key] for key in keys if key in terms]
        own = {
            word
            for term in named
            for word in map(stem, term.words)
            if not word.isdigit() and term.usage.sources >= STANDS_FOR * spread.get(word, 1e9)
        }
        stems = {frozenset(map(stem, term.words)) for term in named if len(term.words) > 1}
        apart = taken.isdisjoint(own) or any(term.is_proper for term in named)
        if apart or (is_defined(keys) and all(len(a & b) < 2 for a in stems for b in names)):
            yield keys
            taken |= own
            names |= stems

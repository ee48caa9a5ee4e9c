"""The one score: the probability that a candidate holds the answer.

It is a logistic regression, whose weights `python -m bench.answers fit` writes.
"""

import math
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files

import msgspec

from rawikid.answer.candidates import Pool
from rawikid.answer.exact import unsaid
from rawikid.answer.stretches import Stretch
from rawikid.text.terms import share, terms

Signals = dict[str, float]
# What the words of a question in another language cannot tell.
BY_WORDS = ("words", "unsaid", "named")
# What an answer gives up in probability to be shorter by a thousand characters.
_BREVITY = 0.25


class Weights(msgspec.Struct, frozen=True):
    """An answer needs the probability `sure`. `usual` stands in for a signal that is missing."""

    sure: float
    bias: float
    signals: Signals
    usual: Signals

    def probability(self, signals: Mapping[str, float]) -> float:
        known = {**self.usual, **signals}
        odds = self.bias + sum(weight * known[name] for name, weight in self.signals.items())
        return 1 / (1 + math.exp(-odds))


WEIGHTS = msgspec.convert(
    tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8")), Weights
)


def worth(probability: float, characters: int) -> float:
    return probability - _BREVITY * min(characters, 700) / 1000


def signals_of(pool: Pool, read: Sequence[tuple[Stretch, float]]) -> list[Signals]:
    if not read:
        return []
    best_logit, best_hit = max(logit for _, logit in read), max(one.score for one, _ in read)
    words = [pool.share(one.terms, one.setting_terms) for one, _ in read]
    titles = [share(terms(one.source.title), pool.weights) for one, _ in read]
    found = []
    for (one, logit), held, title in zip(read, words, titles, strict=True):
        row = one.passages[0].row
        signals = {
            "reranker": logit,
            "reranker_behind": logit - best_logit,
            "reranker_nearby": max(other for near, other in read if near.overlaps(one)),
            "search": one.score,
            "search_behind": one.score - best_hit,
            "length": math.log(1 + len(one.terms - pool.weights.keys())),
            "row": float(bool(row)),
            "words": pool.share(one.terms),
            "words_with_context": held,
            "words_nearby": pool.share(set(terms(one.paragraph)), one.setting_terms),
            "words_behind": held - max(words),
            "unsaid": len(unsaid(pool.question, one)) / max(1, len(pool.question.marks)),
            "named_behind": title - max(titles),
            "named_row": share(terms(row.cells[0]), pool.weights) if row else 0,
        }
        found.append(
            {k: v for k, v in signals.items() if not (pool.foreign and k.startswith(BY_WORDS))}
        )
    return found

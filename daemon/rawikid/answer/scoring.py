"""The one score: the probability that a candidate holds the answer.

It is a logistic regression, whose weights `python -m bench.answers fit` writes.
"""

import math
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import pairwise

import msgspec

from rawikid.answer.candidates import Shortlist
from rawikid.answer.exact import is_addressed, unsaid
from rawikid.answer.stretches import Stretch
from rawikid.text.terms import share, terms
from rawikid.text.words import length

Signals = dict[str, float]
# Signals whose names start so tell nothing of a question in another language.
BY_WORDS = ("words", "named")
# What an answer gives up in probability to be shorter by a thousand characters.
_BREVITY = 0.3
# The reranker learned on short questions, and rates all passages lower for a long one.
_USUAL_WORDS = 10


class AnswerWeights(msgspec.Struct, frozen=True):
    """An answer needs the probability `sure`. `usual` stands in for a signal that is missing."""

    sure: float
    bias: float
    signals: Signals
    usual: Signals

    def probability(self, signals: Mapping[str, float]) -> float:
        known = {**self.usual, **signals}
        odds = self.bias + sum(weight * known[name] for name, weight in self.signals.items())
        return 1 / (1 + math.exp(-odds))

    def is_sure(self, signals: Signals) -> bool:
        """More text is likelier to hold an answer, but is no sign that there is one."""
        return self.probability(signals | {"wider": 0}) >= self.sure

    def worth(self, signals: Signals, characters: int) -> tuple[bool, float]:
        """The candidate with the most is chosen."""
        cost = _BREVITY * min(characters, 700) / 1000
        return self.is_sure(signals), self.probability(signals) - cost


WEIGHTS = msgspec.convert(
    tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8")), AnswerWeights
)


def signals_of(pool: Shortlist, read: Sequence[tuple[Stretch, float]]) -> list[Signals]:
    """What is `behind` counts from the best candidate's."""
    found = []
    for one, logit in read:
        core = min(len(other.text) for other, _ in read if other.overlaps(one))
        found.append(
            {
                "reranker": logit,
                "reranker_behind": logit,
                "search_behind": one.score,
                "wider": 0 if one.passages[0].mark else math.log((len(one.text) + 1) / (core + 1)),
                "words": pool.share(one.terms, one.title_terms),
                "words_nearby": pool.share(set(terms(one.paragraph)), one.terms, one.setting_terms),
                "words_behind": pool.share(one.terms, one.setting_terms),
                "words_rival": float(_has_rival(pool, one)),
                "named_unsaid": len(unsaid(pool.question, one)) / max(1, len(pool.question.marks)),
                "named_behind": share(one.title_terms, pool.weights),
                "named_speaker": float(pool.is_named_speaker(one)),
                "asked": math.log(max(length(pool.wording), _USUAL_WORDS) / _USUAL_WORDS),
                "named_cell": float(is_addressed(pool.question, one)),
            }
        )
    for name in [name for name in found[0] if name.endswith("behind")] if found else ():
        best = max(signals[name] for signals in found)
        for signals in found:
            signals[name] -= best
    return [
        {
            name: value
            for name, value in one.items()
            if not (pool.foreign and name.startswith(BY_WORDS))
        }
        for one in found
    ]


def _has_rival(pool: Shortlist, stretch: Stretch) -> bool:
    """Whether it has "green tea" for the question's "black tea", which another passage has."""
    said = terms(f"{stretch.setting}\n{stretch.paragraph}")
    others = {second for first, second in pairwise(said) if first not in pool.weights}
    asked = pool.phrases.intersection(pairwise(terms(pool.wording)))
    return any(second in others and first not in said for first, second in asked)

"""nDCG, recall and reciprocal rank, as trec_eval defines them."""

from collections.abc import Sequence
from math import log2
from statistics import fmean

import msgspec

from rawiki.evaluation.dataset import GradedQuery

DEPTH = 10


class Scores(msgspec.Struct, frozen=True):
    ndcg: float
    recall: float
    mrr: float


def score(questions: Sequence[GradedQuery], rankings: Sequence[Sequence[str]]) -> Scores:
    """The means over all questions. A ranking holds documents' ids, best first."""
    rows = [_score_one(*pair) for pair in zip(questions, rankings, strict=True)]
    return Scores(*map(fmean, zip(*rows, strict=True)))


def _score_one(question: GradedQuery, ranking: Sequence[str]) -> tuple[float, float, float]:
    # Some sets take their queries from the corpus, and BEIR does not count such a match.
    others = (each for each in ranking if each != question.id or each in question.grades)
    top = list(dict.fromkeys(others))[:DEPTH]
    found = [question.grades.get(each, 0) for each in top]
    ranks = [rank for rank, grade in enumerate(found, 1) if grade > 0]
    if not ranks:
        return 0.0, 0.0, 0.0
    ideal = sorted((grade for grade in question.grades.values() if grade > 0), reverse=True)
    return _gain(found) / _gain(ideal[:DEPTH]), len(ranks) / len(ideal), 1 / ranks[0]


def _gain(grades: Sequence[int]) -> float:
    return sum(max(grade, 0) / log2(rank + 1) for rank, grade in enumerate(grades, 1))

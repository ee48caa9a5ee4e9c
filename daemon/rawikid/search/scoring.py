"""From signals to a score: a weighted sum of them is the log odds that a passage is evidence."""

import numpy as np

from rawikid.search.signals import Signals
from rawikid.search.weights import Scores

RERANKED = 10


def log_odds(s: Signals) -> Scores:
    words = s.bm25 + 0.15 * s.phrase
    fused = np.where(np.isnan(s.meaning), 1.2 * words, 0.8 * words + 0.1 * s.meaning)
    if s.mode == "semantic":
        fused = 0.15 * s.meaning
    return 9 * fused - 2.3


def deep_log_odds(odds: Scores, verdicts: Scores, foreign: Scores) -> Scores:
    return odds + 0.2 * verdicts


def explain(signals: Signals, number: int) -> dict[str, float]:
    return {"fused": float(log_odds(signals)[number])}


def probability(odds: Scores) -> Scores:
    return 1 / (1 + np.exp(-odds))

import numpy as np

from rawikid.search.signals import Signals
from rawikid.search.weights import Scores


def score(s: Signals, mode: str) -> Scores:
    words = s.bm25 + 0.15 * s.phrase
    fused = np.where(np.isnan(s.meaning), 1.2 * words, 0.8 * words + 0.1 * s.meaning)
    if mode == "semantic":
        fused = 0.15 * s.meaning
    return 1 / (1 + np.exp(-(9 * fused - 2.3)))

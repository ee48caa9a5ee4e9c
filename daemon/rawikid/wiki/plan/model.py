"""The fitted judgement of names. `python -m bench.plan.fit` writes its weights."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.wiki.plan.corpus import Hashes

Floats = NDArray[np.floating]
FILE = Path(__file__).with_name("weights.json")


class Table(msgspec.Struct, frozen=True):
    """The features of some names, and the hashes of each one's first and last word."""

    columns: Mapping[str, Floats]
    firsts: Hashes
    lasts: Hashes


class Linear(msgspec.Struct, frozen=True):
    """Logits of one or more outcomes. `firsts` and `lasts` weigh words, by `word_id`."""

    bias: list[float]
    columns: dict[str, list[float]]
    firsts: dict[int, list[float]]
    lasts: dict[int, list[float]]

    def logits(self, table: Table) -> Floats:
        values = np.array([table.columns[name] for name in self.columns], np.float32)
        logits = np.einsum("cn,co->no", values, np.array(list(self.columns.values()))) + self.bias
        for weights, hashes in ((self.firsts, table.firsts), (self.lasts, table.lasts)):
            for at, word in enumerate(word_id(hashes).tolist()):
                if word in weights:
                    logits[at] += weights[word]
        return np.asarray(logits)


class Trees(msgspec.Struct, frozen=True):
    """Boosted trees, each complete: fork n leads to 2n + 1, or above its limit to 2n + 2."""

    bias: float
    columns: list[str]
    forks: list[list[int]]
    limits: list[list[float]]
    leaves: list[list[float]]

    def logits(self, table: Table) -> Floats:
        values = np.array([table.columns[name] for name in self.columns], np.float32).T.copy()
        forks, limits, leaves = np.array(self.forks), np.array(self.limits), np.array(self.leaves)
        rows, trees = np.arange(len(values))[:, None], np.arange(len(forks))
        at = np.zeros((len(values), len(trees)), np.intp)
        for _ in range(forks.shape[1].bit_length()):
            at = 2 * at + 1 + (values[rows, forks[trees, at]] > limits[trees, at])
        return np.asarray(leaves[trees, at - forks.shape[1]].sum(1) + self.bias)


class Model(msgspec.Struct, frozen=True):
    """A subject is a name that is real, by the mean of two models, and that is discussed."""

    stamp: int  # differs with the weights
    neighbours: list[str]
    real: Linear
    real_trees: Trees
    discussed: Linear
    kinds: Linear

    def is_real(self, table: Table) -> Floats:
        return _chance((self.real.logits(table)[:, 0] + self.real_trees.logits(table)) / 2)

    def is_discussed(self, table: Table) -> Floats:
        return _chance(self.discussed.logits(table)[:, 0])

    def kind_chances(self, table: Table) -> Floats:
        odds = np.exp(self.kinds.logits(table))
        return np.asarray(odds / odds.sum(1, keepdims=True))


@cache
def fitted() -> Model:
    return msgspec.json.decode(FILE.read_bytes(), type=Model)


def word_id(hashes: Hashes) -> Hashes:
    return hashes % np.uint64(2**31 - 1)


def _chance(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits)))

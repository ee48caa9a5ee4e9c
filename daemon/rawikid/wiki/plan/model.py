"""The fitted judgement of names. `python -m bench.plan.fit` writes its weights."""

import math
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.wiki.plan.words import HAN, name_words

Floats = NDArray[np.floating]
FILE = Path(__file__).with_name("weights.json")
# Past this logit a name is real, and only what is said of it counts.
SURELY_REAL = 2.0
# How much likelier than its logit of being real a much discussed name may be.
_DOUBT = 1.3
# The features of some names, by column.
Table = Mapping[str, Floats]


class Linear(msgspec.Struct, frozen=True):
    """Logits of some outcomes. A column weighs them for spaced scripts, then for Chinese."""

    columns: dict[str, tuple[list[float], list[float]]]
    traits: dict[int, list[float]] = {}

    def logits(self, table: Table) -> Floats:
        values = np.array([table[name] for name in self.columns], np.float32)
        spaced, han = np.einsum("cn,cso->sno", values, np.array(list(self.columns.values())))
        return np.asarray(np.where(table["first han"][:, None] > 0, han, spaced))

    def with_traits(self, logits: Sequence[float], traits: Sequence[int]) -> list[float]:
        weights = (self.traits[one] for one in traits if one in self.traits)
        return list(map(sum, zip(logits, *weights, strict=True)))


class Trees(msgspec.Struct, frozen=True):
    """Boosted trees, each complete: fork n leads to 2n + 1, or above its limit to 2n + 2."""

    bias: float
    columns: list[str]
    forks: list[list[int]]
    limits: list[list[float]]
    leaves: list[list[float]]

    def logits(self, table: Table) -> Floats:
        values = np.array([table[name] for name in self.columns], np.float32).T.copy()
        forks, limits, leaves = np.array(self.forks), np.array(self.limits), np.array(self.leaves)
        rows, trees = np.arange(len(values))[:, None], np.arange(len(forks))
        at = np.zeros((len(values), len(trees)), np.intp)
        for _ in range(forks.shape[1].bit_length()):
            at = 2 * at + 1 + (values[rows, forks[trees, at]] > limits[trees, at])
        return np.asarray(leaves[trees, at - forks.shape[1]].sum(1) + self.bias)


class Model(msgspec.Struct, frozen=True):
    """Whether a name is real, by the mean of two models; how much it is discussed; its kind."""

    stamp: int  # differs with the weights
    neighbours: list[str]
    real: Linear
    real_trees: Trees
    discussed: Linear
    real_weight: float
    kinds: Linear

    def real_logits(self, table: Table) -> Floats:
        """The sum of both models by the counts alone, for `is_real`."""
        return self.real.logits(table)[:, 0] + self.real_trees.logits(table)

    def is_real(self, counted: float, traits: Sequence[int]) -> float:
        """A logit."""
        return self.real.with_traits([counted], traits)[0] / 2

    def probability(self, real: float, discussed: float) -> float:
        """That a name is a subject, from the two logits. No amount of use makes "Yeah" one."""
        return chance(min(discussed + self.real_weight * min(real, SURELY_REAL), real + _DOUBT))


@cache
def fitted() -> Model:
    return msgspec.json.decode(FILE.read_bytes(), type=Model)


def traits_of(name: str) -> list[int]:
    """Hashes of how a name begins and ends: "Mr.", "Act", "-ism", 张, 州."""
    words = name_words(name)
    if not words:
        return []
    first, last = words[0].key, words[-1].key
    if words[0].shape & words[-1].shape & HAN:
        import rjieba

        key = "".join(word.key for word in words)
        whole, size = rjieba.tag(key, True), min(len(key), 4)
        traits = [f"^{key[0]}", f"{key[-1]}$", f"{key[-2:]}$", f"{whole[-1][1][:2]} {len(whole)}"]
        traits += [f"{rjieba.tag(key[0], False)[0][1][:2]} first of {size}", f"{size} long"]
    else:
        traits = [f"^{first} {len(words) > 1}", f"{last}$", f"-{last[-2:]}", f"-{last[-3:]}"]
    return [zlib.crc32(one.encode(errors="replace")) for one in dict.fromkeys(traits)]


def chance(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))

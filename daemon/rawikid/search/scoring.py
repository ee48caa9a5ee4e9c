"""From signals to a score: the logistic function of their weighted sum."""

import math
import tomllib
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from rawikid.search.selection import SCORE_DIGITS
from rawikid.search.signals import Signals
from rawikid.search.weights import Scores

Table = dict[str, float]

# `python -m bench.tune` writes these files.
_TABLES: dict[str, dict[str, Table]] = {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text())
    for file in files(__package__).joinpath("tables").iterdir()
}
# The passages that the cross-encoder reads. Each takes 30 to 60 ms on two cores.
RERANKED = 20
# A passage that is closer in meaning than chance comes is a hit even if it shares no word. It then
# scores 0.22, and the rest of its base rises with it, so that the order stays.
_PARAPHRASE_ODDS = -1.25
# So is one that scores 0.5 by keywords alone. Such passages keep their order by this slope.
_FLOOR_SLOPE = 0.1
# The day that is asked for leads by this much what only shares its month or its number.
_DAY_LEAD = 1.0
# These tell whether a base is about the question, and were fitted on bases of one script each. In
# a base of two they must not reorder, so all passages get the parts of the one that leads.
_OF_THE_BASE = ("crowd", "size")


def tables_for(embedder: str) -> dict[str, Table]:
    """The weights that were fitted for a model of this name, or else the general ones."""
    return _TABLES.get(embedder.rstrip("/").rpartition("/")[2], _TABLES["general"])


def parts(signals: Signals, tables: dict[str, Table] | None = None) -> dict[str, Scores]:
    """What each signal adds to each passage's log odds."""
    tables = tables or tables_for(signals.embedder)
    if signals.mode == "semantic":
        return _weighed(signals.values, tables["semantic"])
    kinds = [tables["keyword"], tables["hybrid"], tables["foreign"]]
    kind = signals.has_vector * (1 + signals.foreign)
    found = {
        name: value * np.array([table.get(name, 0) for table in kinds])[kind]
        for name, value in signals.values.items()
    }
    found["bm25"] += found.pop("root")
    meaning, is_mixed = signals.values["meaning"], (kind == 1).any() and (kind == 2).any()
    if is_mixed:
        own = total({name: part for name, part in found.items() if name not in _OF_THE_BASE})
        leader = np.where(kind > 0, own, -np.inf).argmax()
        found |= {
            name: np.where(kind > 0, found[name][leader], found[name]) for name in _OF_THE_BASE
        }
    if (total(_weighed(signals.values, tables["paraphrase"])) >= 0).any():
        short = _PARAPHRASE_ODDS - total(found)[meaning.argmax()]
        found["paraphrase"] = max(short, 0) * (kind == 1)
    if is_mixed:
        found["script"] = _held_back(total(found), meaning, kind == 1) * (kind == 2)
    by_words = total(_weighed(signals.values, tables["keyword"]))
    floor = np.where(by_words >= 0, _PARAPHRASE_ODDS + _FLOOR_SLOPE * by_words, -np.inf)
    # A day in a file's name is in no vector, so the words alone speak for it.
    found["words"] = np.maximum(np.where(signals.on_day, by_words, floor) - total(found), 0)
    if signals.on_day.any():
        odds = total(found)
        dated = odds[signals.on_day]
        weakest = dated[dated >= 0].min(initial=dated.max())
        behind = weakest - _DAY_LEAD - odds[signals.off_day].max(initial=-np.inf)
        found["day"] = signals.off_day * min(behind, 0)
    return found


def _held_back(odds: Scores, meaning: Scores, native: NDArray[np.bool_]) -> Scores:
    """A foreign passage is spared the words, so it may lead native ones only if it is closer."""
    behind = meaning[native].max() - meaning
    ceiling = max(odds[native].max(), _PARAPHRASE_ODDS) - behind
    return np.where(behind > 0, np.minimum(ceiling - odds, 0), 0)


def deep_parts(
    odds: Scores, verdicts: Scores, foreign: NDArray[np.bool_], tables: dict[str, Table]
) -> dict[str, Scores]:
    """The same after reranking, where `verdicts` are the cross-encoder's logits."""
    ones = np.ones(len(odds))
    values = {
        "odds": odds,
        "verdict": verdicts,
        "best_verdict": ones * verdicts.max(),
        "bias": ones,
    }
    native, across = (_weighed(values, tables[name]) for name in ("deep", "deep_foreign"))
    return {name: np.where(foreign, across[name], native[name]) for name in values}


def total(parts: dict[str, Scores]) -> Scores:
    odds: Scores = np.sum(list(parts.values()), axis=0)
    return odds


def tempered(odds: float) -> float:
    """Above an even score the odds grow slowly, or all strong hits would score 1.00 alike."""
    return math.log1p(odds) if odds > 0 else odds


def as_score(odds: float) -> float:
    return round((1 + math.tanh(odds / 2)) / 2, SCORE_DIGITS)


def _weighed(values: dict[str, Scores], table: Table) -> dict[str, Scores]:
    return {name: value * table.get(name, 0) for name, value in values.items()}

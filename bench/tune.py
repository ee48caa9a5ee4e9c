"""Fit the weights of the score on the training queries, and write them to search/tables/.

Weights that order passages are fitted first, so that a right one comes first in each set alike.
Then a logistic regression on each query's best passage tells real questions from unrelated ones,
and the bias is set so that the default `min_score` keeps a stated share of the real ones.
"""

import argparse
import math
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from bench.sets import CROSS_LANGUAGE, SETS, strangers
from bench.signals import Sample, Verdicts, collect, open_models
from rawiki.evaluation.metrics import score
from rawiki.protocol.search import DEFAULT_MIN_SCORE
from rawikid.search import scoring
from rawikid.search.scoring import Table
from rawikid.settings import EmbedderSettings

WORDS = ["bm25", "root", "nearby", "adjacent", "telling"]
KEPT, KEPT_ACROSS = 0.963, 0.895
# The small bases have too few questions for so fine a share.
KEPT_IN_SMALL = 0.9
BY_CHANCE = 0.05
# No training question is a quotation, so this weight is chosen, as a share of BM25's.
PHRASE_SHARE = 0.3
# Flattens the regression's log odds, or all good hits would score 1.00 alike.
SOFTNESS = 0.35
DEEP_REAL, DEEP_STRANGE = 200, 28
CUT = math.log(DEFAULT_MIN_SCORE / (1 - DEFAULT_MIN_SCORE))


class Query(msgspec.Struct):
    """Some passages of one sample."""

    sample: Sample
    corpus: str
    documents: list[str]
    values: dict[str, np.ndarray]
    foreign: np.ndarray

    @property
    def real(self) -> bool:
        return self.sample.origin == self.corpus

    @property
    def base(self) -> str:
        return f"{self.corpus}, small" if self.sample.small else self.corpus

    @property
    def right(self) -> np.ndarray:
        return np.array([each in self.sample.question.grades for each in self.documents])

    def odds(self, table: Table) -> np.ndarray:
        return sum(weight * self.values[name] for name, weight in table.items())


def fit_order(queries: list[Query], names: list[str]) -> Table:
    usable = [
        query for query in queries if query.real and query.right.any() and not query.sample.small
    ]
    rows = np.concatenate([np.stack([q.values[name] for name in names], 1) for q in usable])
    right = np.concatenate([query.right for query in usable])
    sizes = np.array([len(query.documents) for query in usable])
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(usable)), sizes)
    _, corpus, counts = np.unique(
        [q.corpus for q in usable], return_inverse=True, return_counts=True
    )
    share = 1 / counts[corpus]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = rows @ weights
        mass = np.exp(odds - np.maximum.reduceat(odds, starts)[owner])
        whole, good = np.add.reduceat(mass, starts), np.add.reduceat(mass * right, starts) + 1e-300
        slope = rows.T @ (share[owner] * (mass / whole[owner] - mass * right / good[owner]))
        return share @ np.log(whole / good), slope

    # A further word in common must never lower a score.
    bounds = [(0 if name in WORDS else None, None) for name in names]
    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(names, found, strict=True))


def calibrate(queries: list[Query], order: Table, context: list[str], kept: float) -> Table:
    rows = [[q.odds(order).max(), *(q.values[name][0] for name in context)] for q in queries]
    real = [query.real for query in queries]
    scale, *rest = SOFTNESS * LogisticRegression(C=10, max_iter=2000).fit(rows, real).coef_[0]
    table = {name: scale * weight for name, weight in order.items()}
    table |= dict(zip(context, rest, strict=True))
    shares = {
        q.base: min(kept, KEPT_IN_SMALL) if q.sample.small else kept for q in queries if q.real
    }
    floors = [
        np.quantile([q.odds(table).max() for q in queries if q.real and q.base == base], 1 - share)
        for base, share in shares.items()
    ]
    if "bm25" in table:
        table["phrase"] = PHRASE_SHARE * (table["bm25"] + table["root"])
    return {name: round(float(w), 3) for name, w in (table | {"bias": CUT - min(floors)}).items()}


def by_script(queries: list[Query]) -> tuple[list[Query], list[Query]]:
    across = [query.foreign.mean() > 0.5 for query in queries]
    native = [q for q, a in zip(queries, across, strict=True) if not a]
    foreign = [q for q, a in zip(queries, across, strict=True) if a]
    return (
        [query for query in native if not (query.real and query.corpus == CROSS_LANGUAGE)],
        [query for query in foreign if not query.real or query.corpus == CROSS_LANGUAGE],
    )


def beyond_chance(queries: list[Query]) -> Table:
    """Weights whose sum is positive for a `meaning` that few unrelated questions reach."""

    def reached(small: bool) -> float:
        strange = [q for q in queries if not q.real and q.sample.small == small]
        bases = {query.base for query in strange}
        closest = ([q.values["topic"][0] for q in strange if q.base == base] for base in bases)
        return max(float(np.quantile(each, 1 - BY_CHANCE)) for each in closest)

    rise = (reached(False) - reached(True)) / max(q.values["size"][0] for q in queries)
    return {"meaning": 1, "size": round(-float(rise), 3), "bias": round(-reached(True), 3)}


def fit_plain(queries: list[Query]) -> dict[str, Table]:
    native, foreign = by_script(queries)
    order = fit_order(native, [*WORDS, "meaning", "length"])
    words = {name: order[name] for name in WORDS}
    # Few foreign passages share words with a question, so words keep their native proportions.
    for query in foreign:
        query.values["words"] = query.odds(words)
    across = fit_order(foreign, ["words", "meaning", "length"])
    share = across.pop("words")
    across |= {name: share * weight for name, weight in words.items()}
    return {
        "keyword": calibrate(native, fit_order(native, WORDS), ["terms"], KEPT),
        "hybrid": calibrate(native, order, ["terms", "crowd", "size"], KEPT),
        "foreign": calibrate(foreign, across, ["crowd", "terms"], KEPT_ACROSS),
        "paraphrase": beyond_chance(native),
        "semantic": calibrate(native + foreign, {"meaning": 1}, [], KEPT_ACROSS),
    }


def reranked(query: Query, tables: dict[str, Table], verdicts: Verdicts) -> Query:
    odds = scoring.total(scoring.parts(query.sample.signals, tables))
    best = np.argsort(-odds)[: scoring.RERANKED]
    read = verdicts.of(query.sample.question.text, [query.sample.texts[at] for at in best])
    ones = np.ones(len(best))
    values = {"odds": odds[best], "verdict": read, "best_verdict": ones * read.max(), "bias": ones}
    documents = [query.documents[at] for at in best]
    return Query(query.sample, query.corpus, documents, values, query.foreign[best])


def fit_deep(queries: list[Query]) -> dict[str, Table]:
    return {
        name: calibrate(part, fit_order(part, ["odds", "verdict"]), ["best_verdict"], kept)
        for name, part, kept in zip(
            ("deep", "deep_foreign"), by_script(queries), (KEPT, KEPT_ACROSS), strict=True
        )
    }


def report(label: str, queries: list[Query], odds: list[np.ndarray]) -> None:
    for base, name in {query.base: query.corpus for query in queries}.items():
        own = [(q, each) for q, each in zip(queries, odds, strict=True) if q.base == base]
        real = [(query, each) for query, each in own if query.real]
        rankings = [[query.documents[at] for at in np.argsort(-each)] for query, each in real]
        ndcg = score([query.sample.question for query, _ in real], rankings).ndcg
        shown = {
            origin: np.mean([each.max() >= CUT for q, each in own if q.sample.origin == origin])
            for origin in (name, *strangers(name))
        }
        shares = ", ".join(f"{origin} {share:.2f}" for origin, share in shown.items())
        print(f"{label:7} {base:18} nDCG {ndcg:.4f}; questions with hits: {shares}")


def tune(samples: dict[str, list[Sample]], verdicts: Verdicts) -> dict[str, Table]:
    queries = [
        Query(sample, name, sample.documents, dict(sample.signals.values), sample.signals.foreign)
        for name in SETS
        for sample in samples[name]
    ]
    tables = fit_plain(queries)
    plain = [scoring.total(scoring.parts(query.sample.signals, tables)) for query in queries]
    report("hybrid", queries, plain)
    deep = [
        reranked(query, tables, verdicts)
        for name in SETS
        for origin in SETS
        for query in [q for q in queries if (q.base, q.sample.origin) == (name, origin)][
            : DEEP_REAL if name == origin else DEEP_STRANGE
        ]
    ]
    verdicts.save()
    tables |= fit_deep(deep)
    report("before", deep, [query.values["odds"] for query in deep])
    parts = [
        scoring.deep_parts(q.values["odds"], q.values["verdict"], q.foreign, tables) for q in deep
    ]
    report("deep", deep, list(map(scoring.total, parts)))
    return tables


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds retrieval/")
    parser.add_argument("keep", type=Path, help="a folder in which vectors last between runs")
    options = parser.parse_args()
    with open_models() as models:
        keep = options.keep.resolve()
        collected = {name: collect(options.data / "retrieval", name, keep, models) for name in SETS}
        fitted = tune(collected, Verdicts(keep / "verdicts.pickle", models))
    head = (
        b"# The weight of each signal, written by `python -m bench.tune`. See docs/search.md.\n\n"
    )
    model = EmbedderSettings().model.rpartition("/")[2]
    file = Path(scoring.__file__).with_name("tables") / f"{model}.toml"
    file.write_bytes(head + msgspec.toml.encode(fitted))

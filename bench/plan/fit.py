"""Fit the plan's weights, and write them to wiki/plan/weights.json.

Whether a name is real, and its kind, are fitted on the model-labelled names of labels.tsv and on
the subjects that people listed. Whether a real name is discussed is fitted on those lists alone.
"""

import argparse
import hashlib
import pickle
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from wordfreq import top_n_list

from bench.plan import corpora
from rawikid.wiki.plan import key_of
from rawikid.wiki.plan.corpus import Corpus
from rawikid.wiki.plan.features import candidates_in
from rawikid.wiki.plan.model import FILE, Linear, Model, Table, Trees, word_id
from rawikid.wiki.plan.reading import BREAK, SEPARATOR, read
from rawikid.wiki.plan.subject import KINDS

Array = NDArray[Any]

LABELS = Path(__file__).with_name("labels.tsv")
NO_SUBJECT = "-"
_COMMONEST = [*top_n_list("en", 130), *top_n_list("zh", 90)]
NEIGHBOURS = list(
    dict.fromkeys(
        [*f'{BREAK.key},.:;"()?!-/《》', "'s", *map(key_of, filter(str.isalpha, _COMMONEST))]
    )
)
# The lists differ in what sort of thing they name, so only how much is said is learnt from them.
DISCUSSED = ["uses", "most in windows", "most in sources", "wordings"]
# The listed corpora are all of about one size. That a use counts for more in a smaller base is
# chosen: this weight goes to the logarithm of how many times smaller it is.
_SMALLER, _USUAL_WORDS = 0.6, 300_000
_DEPTH = 4
# A first or last word has a weight if so many labelled names have it.
_LEAST_NAMES = 3


class Sample(msgspec.Struct):
    """A corpus's candidates. `labels` has a kind, `NO_SUBJECT`, or nothing where none was given."""

    columns: list[str]
    values: Array
    firsts: Array
    lasts: Array
    keys: list[str]
    labels: Array
    listed: Array

    def table(self, rows: Array) -> Table:
        values = self.values[rows].astype(np.float32).T
        return Table(
            dict(zip(self.columns, values, strict=True)), self.firsts[rows], self.lasts[rows]
        )


def label_id(name: str) -> str:
    return hashlib.sha256(key_of(name).encode()).hexdigest()[:10]


def samples(data: Path, cache: Path) -> dict[str, Sample]:
    labels: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for line in LABELS.read_text().splitlines():
        if not line.startswith("#"):
            corpus, label, names = line.split("\t")
            labels[corpus] |= dict.fromkeys(names.split(), label)
    cache.mkdir(parents=True, exist_ok=True)
    found = {}
    for name in corpora.KINDS:
        if not (file := cache / f"{name}.pickle").exists():
            file.write_bytes(pickle.dumps(_counted(data, name)))
        columns, values, firsts, lasts, names = pickle.loads(file.read_bytes())
        kinds = {
            key_of(one): listed.get("kind", "")
            for listed in corpora.listed_in(data, name)
            for one in (listed["title"], *listed["aliases"])
        }
        keys = list(map(key_of, names))
        own = np.array([labels[name].get(label_id(one), "") for one in names], object)
        listed = np.array([key in kinds for key in keys])
        for at in np.flatnonzero(listed & (own == "")):
            # A newsletter links to a topic by any words, and the novel's people have no kind.
            own[at] = kinds[keys[at]] or {"novel": "person", "optech": ""}.get(name[:6], "concept")
        found[name] = Sample(columns, values, firsts, lasts, keys, own, listed)
    return found


def _counted(data: Path, name: str) -> tuple[list[str], Array, Array, Array, list[str]]:
    readings = [read(source) for source in corpora.sources_of(data, name)]
    corpus = Corpus([one.tokens for one in readings])
    written = ["", *(word for one in readings for word in one.written.split(SEPARATOR))]
    tables, names = [], []
    for batch in candidates_in(corpus):
        tables.append(batch.table(NEIGHBOURS))
        spans = zip(batch.examples.starts, batch.examples.ends, strict=True)
        names += ["".join(written[start:end]).strip(" -`.") for start, end in spans]
    values = np.vstack([np.array(list(one.columns.values()), np.float16).T for one in tables])
    firsts = np.concatenate([one.firsts for one in tables])
    lasts = np.concatenate([one.lasts for one in tables])
    return list(tables[0].columns), values, firsts, lasts, names


def fit(corpora: Sequence[Sample]) -> Model:
    table = _joined(one.table(one.labels != "") for one in corpora)
    labels = np.concatenate([one.labels[one.labels != ""] for one in corpora])
    real = labels != NO_SUBJECT
    named = _joined(one.table((one.labels != "") & (one.labels != NO_SUBJECT)) for one in corpora)
    kinds = _linear(named, np.array([KINDS.index(one) for one in labels[real]]), 0.1)
    linear = _linear(table, real, 0.05)
    model = Model(0, NEIGHBOURS, linear, _trees(table, real), linear, kinds)
    model = msgspec.structs.replace(model, discussed=_discussed(model, corpora))
    return msgspec.structs.replace(model, stamp=zlib.crc32(msgspec.json.encode(model)))


def _discussed(model: Model, corpora: Sequence[Sample]) -> Linear:
    """Listed names against the other real ones. Each side of each corpus weighs the same."""
    tables, listed, weights = [], [], []
    for one in corpora:
        if one.listed.any():
            rows = one.listed | (np.arange(len(one.keys)) % 5 == 0)
            tables.append(one.table(rows))
            listed.append(own := one.listed[rows])
            others = np.where(own, 0, model.is_real(tables[-1]) ** 2)
            weights.append(100 * (own / own.sum() + others / others.sum()))
    table = _joined(tables)
    values = np.array([table.columns[name] for name in DISCUSSED]).T
    found = LogisticRegression(C=0.1, max_iter=1000)
    found.fit(values, np.concatenate(listed), np.concatenate(weights))
    columns = dict(zip(DISCUSSED, _rounded(found.coef_.T), strict=True))
    bias = found.intercept_ + _SMALLER * np.log(_USUAL_WORDS)
    columns |= {"rate": [_SMALLER], "uses": [round(columns["uses"][0] - _SMALLER, 3)]}
    return Linear(_rounded(bias), columns, {}, {})


def _linear(table: Table, targets: Array, freedom: float) -> Linear:
    names = [name for name, values in table.columns.items() if values.std() > 0.015]
    values = np.array([table.columns[name] for name in names]).T
    mean, spread = values.mean(0), values.std(0).clip(0.2)
    parts, known = [(values - mean) / spread], []
    for ids in (word_id(table.firsts), word_id(table.lasts)):
        counts = Counter(ids.tolist())
        known.append(sorted(word for word in counts if counts[word] >= _LEAST_NAMES))
        parts.append(3.0 * (ids[:, None] == np.array(known[-1], np.uint64)))
    found = LogisticRegression(C=freedom, max_iter=500).fit(np.hstack(parts, dtype="f4"), targets)
    own, firsts, lasts = np.split(found.coef_.T, [len(names), len(names) + len(known[0])])
    return Linear(
        _rounded(found.intercept_ - (mean / spread) @ own),
        dict(zip(names, _rounded(own / spread[:, None]), strict=True)),
        dict(zip(known[0], _rounded(3 * firsts), strict=True)),
        dict(zip(known[1], _rounded(3 * lasts), strict=True)),
    )


def _trees(table: Table, targets: Array) -> Trees:
    names = [name for name, values in table.columns.items() if values.std() > 0.03]
    found = HistGradientBoostingClassifier(
        max_iter=200,
        max_depth=_DEPTH,
        learning_rate=0.08,
        max_features=0.2,
        max_bins=32,
        random_state=0,
    ).fit(np.array([table.columns[name] for name in names]).T, targets)
    forks, limits, leaves = [], [], []
    for [tree] in found._predictors:
        # A leaf above the last level stands for both of its children.
        nodes = [tree.nodes[0]]
        for at in range(2**_DEPTH - 1):
            node = nodes[at]
            nodes += [node if node["is_leaf"] else tree.nodes[node[to]] for to in ("left", "right")]
        forks.append([int(node["feature_idx"]) for node in nodes[: 2**_DEPTH - 1]])
        limits.append([node["num_threshold"] for node in nodes[: 2**_DEPTH - 1]])
        leaves.append([node["value"] for node in nodes[2**_DEPTH - 1 :]])
    bias = round(found._baseline_prediction.item(), 3)
    return Trees(bias, names, forks, _rounded(np.array(limits)), _rounded(np.array(leaves)))


def _joined(tables: Iterable[Table]) -> Table:
    parts = list(tables)
    return Table(
        {name: np.concatenate([one.columns[name] for one in parts]) for name in parts[0].columns},
        np.concatenate([one.firsts for one in parts]),
        np.concatenate([one.lasts for one in parts]),
    )


def _rounded(values: Array) -> Any:
    return values.astype(float).round(3).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("cache", type=Path, help="keeps features: empty it when they change")
    arguments = parser.parse_args()
    model = fit(list(samples(arguments.data, arguments.cache).values()))
    FILE.write_bytes(msgspec.json.encode(model) + b"\n")


if __name__ == "__main__":
    main()

"""Fit the plan's weights, and write them to wiki/plan/weights.json.

Whether a name is real, and its kind, are fitted on the model-labelled names of labels.tsv and on
the subjects that people listed. Whether a real name is discussed is fitted on those lists alone.
"""

import argparse
import hashlib
import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer
from wordfreq import top_n_list

from bench.plan import corpora
from rawikid.wiki.plan import key_of
from rawikid.wiki.plan.corpus import Corpus
from rawikid.wiki.plan.features import candidates_in
from rawikid.wiki.plan.model import FILE, SURELY_REAL, Linear, Model, Table, Trees, traits_of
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
DISCUSSED = ["uses", "wordings", "most in windows", "headings", "keyness", "words", "everywhere"]
# A kind shows in a name's form and company. How often it is used would only tell the corpus.
_OF_KINDS = ("first", "last", "before", "after", "then", "proper", "words", "letters", "rarest")
# The listed corpora are all large, so what a use gains in a small base is chosen, not fitted.
_SMALL_BASE = 0.6
_DEPTH = 4
# A trait has a weight if so many labelled names have it.
_LEAST_NAMES = 2


class Sample(msgspec.Struct):
    """A corpus's candidates. `labels` has a kind, `NO_SUBJECT`, or nothing where none was given."""

    columns: list[str]
    values: Array
    names: Array
    labels: Array
    listed: Array

    def table(self, rows: Array) -> Table:
        return dict(zip(self.columns, self.values[rows].astype(np.float32).T, strict=True))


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
        columns, values, names = pickle.loads(file.read_bytes())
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
        found[name] = Sample(columns, values, np.array(names, object), own, listed)
    return found


def _counted(data: Path, name: str) -> tuple[list[str], Array, list[str]]:
    readings = [read(source) for source in corpora.sources_of(data, name)]
    corpus = Corpus([one.tokens for one in readings])
    written = ["", *(word for one in readings for word in one.written.split(SEPARATOR))]
    tables, names = [], []
    for batch in candidates_in(corpus):
        tables.append(batch.table(NEIGHBOURS))
        spans = zip(batch.examples.starts, batch.examples.ends, strict=True)
        names += ["".join(written[start:end]).strip(" -`.") for start, end in spans]
    values = np.vstack([np.array(list(one.values()), np.float16).T for one in tables])
    return list(tables[0]), values, names


def fit(corpora: Sequence[Sample]) -> Model:
    table = _joined(one.table(one.labels != "") for one in corpora)
    names = np.concatenate([one.names[one.labels != ""] for one in corpora])
    labels = np.concatenate([one.labels[one.labels != ""] for one in corpora])
    real = labels != NO_SUBJECT
    of_real = {name: values[real] for name, values in table.items() if name.startswith(_OF_KINDS)}
    kinds = _linear(of_real, names[real], np.array([KINDS.index(one) for one in labels[real]]), 0.6)
    linear = _linear(table, names, real, 0.3)
    model = _with_discussed(
        Model(0, NEIGHBOURS, linear, _trees(table, real), kinds, 0, kinds), corpora
    )
    return msgspec.structs.replace(model, stamp=zlib.crc32(msgspec.json.encode(model)))


def _with_discussed(model: Model, corpora: Sequence[Sample]) -> Model:
    """Listed names against other plausible ones. Each side of each corpus weighs the same."""
    values, listed, weights = [], [], []
    for one in corpora:
        if one.listed.any():
            rows = one.listed | (np.arange(len(one.names)) % 5 == 0)
            table = one.table(rows)
            real = model.real_logits(table) / 2
            kept = real > -2.5
            columns = [*(table[name] for name in DISCUSSED), real.clip(max=SURELY_REAL)]
            values.append(np.array(columns).T[kept])
            listed.append(own := one.listed[rows][kept])
            weights.append(100 * (own / own.sum() + ~own / (~own).sum()))
    found = LogisticRegression(C=0.1, max_iter=1000)
    found.fit(np.vstack(values), np.concatenate(listed), np.concatenate(weights))
    *fitted, [real_weight] = _rounded(found.coef_.T)
    own = dict(zip(DISCUSSED, fitted, strict=True))
    own |= {"one": _rounded(found.intercept_), "small base": [_SMALL_BASE]}
    discussed = Linear({name: (weight, weight) for name, weight in own.items()})
    return msgspec.structs.replace(model, discussed=discussed, real_weight=real_weight)


def _linear(table: Table, names: Array, targets: Array, freedom: float) -> Linear:
    """Each column has a weight for all names, and one more for each script."""
    columns = [name for name in table if table[name].std() > 0.03 and name != "small base"]
    values = np.array([table[name] for name in columns]).T
    # Shares are left as they are, and sparse.
    is_share = (values.min(0) >= 0) & (values.max(0) <= 1)
    mean, scale = values.mean(0) * ~is_share, np.where(is_share, 0.7, 0.2 / values.std(0))
    values = np.column_stack([(values - mean) * scale, np.ones(len(values))])
    han = table["first han"][:, None] > 0
    words = MultiLabelBinarizer(sparse_output=True)
    traits = words.fit_transform(list(map(traits_of, names)))
    known = np.flatnonzero(traits.sum(0) >= _LEAST_NAMES)
    parts = [*map(sparse.csr_array, (values, values * ~han, values * han)), traits[:, known]]
    found = LogisticRegression(C=freedom, max_iter=500).fit(sparse.hstack(parts), targets)
    shared, *scripts, of_traits = np.split(found.coef_.T, values.shape[1] * np.arange(1, 4))
    weights = []
    for script in scripts:
        own = (shared + script)[:-1] * scale[:, None]
        weights.append(
            _rounded(np.vstack([own, found.intercept_ + (shared + script)[-1] - mean @ own]))
        )
    pairs = zip(words.classes_[known].tolist(), _rounded(of_traits, 2), strict=True)
    return Linear(
        dict(zip([*columns, "one"], zip(*weights, strict=True), strict=True)),
        {trait: weight for trait, weight in pairs if max(map(abs, weight)) >= 0.05},
    )


def _trees(table: Table, targets: Array) -> Trees:
    names = [name for name, values in table.items() if values.std() > 0.08]
    found = HistGradientBoostingClassifier(
        max_iter=200,
        max_depth=_DEPTH,
        learning_rate=0.08,
        max_features=0.2,
        max_bins=32,
        random_state=0,
    ).fit(np.array([table[name] for name in names]).T, targets)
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
    return {name: np.concatenate([one[name] for one in parts]) for name in parts[0]}


def _rounded(values: Array, places: int = 3) -> Any:
    return values.astype(float).round(places).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("cache", type=Path, help="keeps features: empty it when they change")
    arguments = parser.parse_args()
    model = fit(list(samples(arguments.data, arguments.cache).values()))
    FILE.write_bytes(msgspec.json.encode(model) + b"\n")


if __name__ == "__main__":
    main()

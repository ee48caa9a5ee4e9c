"""Fit which extracts serve a subject's article. See docs/benchmarks.md.

python -m bench.worth DATA
"""

import argparse
import hashlib
import json
import re
import shutil
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from wordfreq import top_n_list

from rawiki.paths import Paths
from rawikid.bases.layout import Layout
from rawikid.models.service import Models
from rawikid.settings import Limits, Settings
from rawikid.sources.reader import Reader
from rawikid.wiki.compilers.builtin import worth
from rawikid.wiki.compilers.builtin.composing import TELLING
from rawikid.wiki.compilers.builtin.evidence import mentions_in
from rawikid.wiki.compilers.builtin.extracts import extracts_of
from rawikid.wiki.compilers.builtin.writing import MAY_DEFINE, question
from rawikid.wiki.plan import Matcher

# Each line: a corpus, the hash of an extract's text, the range of the name in it, and a label:
# 0 for no use, 1 if it tells a reader something of the subject, 2 if it also says what that is.
LABELS = Path(__file__).with_name("worth.tsv")
CORPORA = {
    "history": ("textbook", "wikis/history.tar.xz"),
    "sanguo": ("fiction", "wikis/sanguo.tar.xz"),
    "novel": ("fiction", "wikis/novel.tar.xz"),
    "python-en": ("manual", "wikis/python-en.tar.xz"),
    "python-zh": ("manual", "wikis/python-zh.tar.xz"),
    "optech-en": ("newsletter", "subjects/optech-en.tar.xz"),
    "optech-zh": ("newsletter", "subjects/optech-zh.tar.xz"),
    "filings": ("filing", "filings"),
    "meetings": ("meeting", "questions/meetings.tar.xz"),
}
_WORDED = re.compile(r"(?:first|has|before|after|soon) (\S*)")
# A word gets a weight only if it is a small one, and is seen often enough and in two kinds.
_SMALL_WORDS, _FEWEST_SEEN = 400, 8
_MOST_OF_ONE_NAME = 6

Example = tuple[str, str, str, worth.Signals, int]  # kind, name, text, signals, label


def hashed(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def examples(data: Path, corpus: str) -> Iterator[Example]:
    kind, place = CORPORA[corpus]
    rows = [
        line.split() for line in LABELS.read_text().splitlines() if line.startswith(f"{corpus}\t")
    ]
    wanted = {row[1] for row in rows}
    with tempfile.TemporaryDirectory() as folder, closing(Reader(Limits())) as reader:
        root = Path(folder).resolve()
        if (data / place).is_dir():
            shutil.copytree(data / place, root / "raw")
        else:
            with tarfile.open(data / place) as tar:
                tar.extractall(root / "raw", filter="data")
        files = sorted(one for one in root.rglob("*") if one.suffix in (".md", ".txt", ".pdf"))
        read = (reader.read(Layout(root), one.relative_to(root).as_posix()) for one in files)
        sources = [
            each for each in map(extracts_of, read) if wanted & {hashed(e.text) for e in each}
        ]
    texts = {hashed(one.text): one.text for each in sources for one in each}
    named = [(texts[h], texts[h][int(a) : int(b)], int(y)) for _, h, a, b, y in rows if h in texts]
    labels = {(text, name.lower()): label for text, name, label in named}
    matcher = Matcher({name: name.lower() for _, name, _ in named})
    seen = Counter[str]()
    for extracts in sources:
        for number, name, signals, _ in mentions_in(extracts, matcher):
            if (label := labels.pop((extracts[number].text, name), None)) is not None:
                seen[name] += 1
                if seen[name] <= _MOST_OF_ONE_NAME:
                    yield kind, name, extracts[number].text, signals, label


def fitted(signals: list[worth.Signals], kinds: list[str], labels: np.ndarray) -> worth.Signals:
    small = {word for language in ("en", "zh") for word in top_n_list(language, _SMALL_WORDS)}

    def is_usable(name: str) -> bool:
        if not (word := _WORDED.fullmatch(name)):
            return True
        having = [kind for kind, one in zip(kinds, signals, strict=True) if name in one]
        is_seen = len(having) >= _FEWEST_SEEN and len(set(having)) > 1
        return is_seen and (word[1] in small or not word[1].isalpha())

    usable = set(filter(is_usable, {name for one in signals for name in one} - {"bias"}))
    # Words are held back more than the other signals, and most where they may stand anywhere.
    scale = {name: 0.5 if _WORDED.fullmatch(name) else 1.0 for name in usable}
    scale |= {name: 0.25 for name in usable if name.startswith("has ")}
    rows = [
        {name: float(one[name]) * scale[name] for name in usable & one.keys()} for one in signals
    ]
    vectorizer = DictVectorizer()
    model = LogisticRegression(C=0.5, max_iter=500, class_weight="balanced")
    model.fit(vectorizer.fit_transform(rows), labels)
    weights = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    found = {name: round(float(weight) * scale[name], 3) for name, weight in weights}
    return {"bias": round(float(model.intercept_[0]), 3), **found}


def unseen(signals: list[worth.Signals], kinds: list[str], labels: np.ndarray) -> np.ndarray:
    """Each example's logit from a fit without its kind."""
    scores = np.zeros(len(signals))
    for kind in set(kinds):
        rest = [at for at, one in enumerate(kinds) if one != kind]
        weights = fitted([signals[at] for at in rest], [kinds[at] for at in rest], labels[rest])
        for at in (at for at, one in enumerate(kinds) if one == kind):
            scores[at] = worth.logit(weights, signals[at])
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder of public data")
    data = parser.parse_args().data
    every = [one for corpus in CORPORA for one in examples(data, corpus)]
    kinds, signals = [one[0] for one in every], [one[3] for one in every]
    tells, defines = (np.array([one[4] >= least for one in every]) for least in (1, 2))
    telling, defining = unseen(signals, kinds, tells), unseen(signals, kinds, defines)
    likely = np.flatnonzero(defining > MAY_DEFINE)
    with closing(Models(Settings(), Paths.resolve().models, lambda progress: None)) as models:
        asked = (question(every[at][1], [every[at][2]]) for at in likely)
        answers = [float(models.rerank(*pair, 600)[0]) for pair in asked]
    opening = [{"bias": 1, "reranker": answer} for answer in answers]
    for kind in sorted(set(kinds)):
        own = np.array(kinds) == kind
        taken = own & (1 / (1 + np.exp(-telling)) >= TELLING)
        print(
            f"{kind}: {tells[own].sum()} of {own.sum()} tell, and {tells[taken].sum()} of "
            f"{taken.sum()} taken; AUC {roc_auc_score(tells[own], telling[own]):.2f}"
        )
    for name, scores in (("signals", defining[likely]), ("reranker", answers)):
        print(f"Openings by {name}: AUC {roc_auc_score(defines[likely], scores):.2f}")
    weights = {
        "tells": fitted(signals, kinds, tells),
        "defines": fitted(signals, kinds, defines),
        "opens": fitted(opening, [kinds[at] for at in likely], defines[likely]),
    }
    text = json.dumps(weights, ensure_ascii=False, indent=0, sort_keys=True)
    Path(worth.__file__).with_suffix(".json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()

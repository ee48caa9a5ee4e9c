"""How often `ask` is right, and how often it is wrong and gives that as an answer.

The questions of answers.tsv are model-written. `answer` is a regular expression that the first
statement must match, and is empty where the corpus has no answer. A comparison has one for each
side, parted by &&, which the first two statements must match between them.
"""

import argparse
import csv
import re
import shutil
import statistics
import tarfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from rawiki.client import Client
from rawiki.evaluation.dataset import read_records
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.protocol.compile import Answer
from rawiki.protocol.search import Search

_ARCHIVES = {"optech": "subjects/optech-en.tar.xz", "tidb": "corpora/tidb-docs-zh.tar.xz"}
_SHEETS = ("faults/*/*.xlsx", "faults/table-header/*", "documents/*.xlsx", "documents/*.csv")
_ARTICLE = re.compile(r"(.*?)(第[零〇一二三四五六七八九十百千]+条.*|)$")


def write_corpus(data: Path, name: str, raw: Path) -> None:
    raw.mkdir(parents=True)
    if name in _ARCHIVES:
        with tarfile.open(data / _ARCHIVES[name]) as archive:
            archive.extractall(raw, filter="data")
    elif name == "sheets":
        for file in (file for pattern in _SHEETS for file in data.glob(pattern)):
            shutil.copyfile(file, raw / file.name)
    else:
        laws = defaultdict(list)
        for record in read_records(data / "retrieval/stard/corpus.jsonl"):
            law, article = _ARTICLE.findall(record.title)[0]
            laws[law].append(f"## {article}\n\n{record.text.strip()}\n")
        for law, articles in laws.items():
            text = "\n".join([f"# {law}\n", *articles])
            (raw / f"{law[:70].replace('/', '-')}.md").write_text(text, "utf-8")


def outcome(expected: str, answer: Answer) -> str:
    if not answer.sufficient:
        return "missed" if expected else "declined"
    sides = expected.split("&&")
    leading = [" ".join(one.split()) for one in answer.answer.split("\n\n")[: len(sides)]]
    said = [re.sub(r" (\[\d+\])+$", "", statement) for statement in leading]
    is_right = expected and all(any(re.search(side, one) for one in said) for side in sides)
    return "right" if is_right else "wrong"


def measure(client: Client, rows: list[dict[str, str]], show: bool) -> None:
    counts: Counter[str] = Counter()
    seconds = []
    for row in rows:
        began = time.perf_counter()
        answer = client.ask(row["question"], kb=row["corpus"])
        seconds.append(time.perf_counter() - began)
        counts[result := outcome(row["answer"], answer)] += 1
        if show and result in ("missed", "wrong"):
            print(result, row["question"], repr(answer.answer[:300]), *answer.degraded, flush=True)
    answerable = sum(bool(row["answer"]) for row in rows)
    print(f"right in the first statement: {counts['right']} of {answerable} answerable")
    print(f"wrong, and given as an answer: {counts['wrong']} of {len(rows)}")
    print(f"rightly declined: {counts['declined']} of {len(rows) - answerable}")
    print(f"median time: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("keep", type=Path, help="a folder in which the bases last between runs")
    parser.add_argument("--half", choices=("tune", "test"), default="test")
    parser.add_argument("--show", action="store_true", help="print each miss and wrong answer")
    options = parser.parse_args()
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as table:
        asked = [r for r in csv.DictReader(table, delimiter="\t") if r["half"] == options.half]
    keep = options.keep.resolve()
    with private_daemon(keep / "home", {"embedder": {"on_battery": True}}) as daemon:
        for corpus in dict.fromkeys(row["corpus"] for row in asked):
            if not (keep / corpus).exists():
                write_corpus(options.data, corpus, keep / corpus / "raw")
            daemon.init(str(keep / corpus), corpus, settings={"compile": "manual"})
        daemon.wait()
        full_search(daemon, Search(asked[0]["question"], deep=True))
        measure(daemon, asked, options.show)

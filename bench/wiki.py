"""Measure the built-in compiler. See docs/benchmarks.md.

python -m bench.wiki subjects DATA OUT  the newsletters' subjects against their editors' topics
python -m bench.wiki orders DATA OUT    whether two shuffled orders give the same subjects
python -m bench.wiki tidb DATA OUT      the wiki of the TiDB manual, built in OUT and checked
"""

import argparse
import hashlib
import random
import re
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from bench import subjects
from bench.compiling import compile_all, false_quotations, open_models, unpack
from rawikid.models.service import Models

PLANTED = 40
AMOUNT = re.compile(r"(?<![\w.])\d+(?= ?(?:秒|分钟|小时|天|个|倍|%|[KMGT]i?B))", re.ASCII)


def digest(folder: Path) -> str:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return hashlib.sha256(b"".join(bytes(file) + file.read_bytes() for file in files)).hexdigest()


def planted_disputes(root: Path, models: Models) -> None:
    """Add notes that each repeat a claim with its one amount changed, and see where they land."""
    wiki = compile_all(root, models, [])
    claims = [
        (claim, amounts[0])
        for summary in wiki.list_articles()
        for claim in wiki.article(summary.path).claims
        if len(amounts := list(AMOUNT.finditer(claim.text))) == 1 and len(claim.citations) == 1
    ]
    notes = {}
    for number, (claim, amount) in enumerate(random.Random(1).sample(claims, PLANTED)):
        text = claim.text[: amount.start()] + str(int(amount[0]) + 7) + claim.text[amount.end() :]
        notes[f"raw/planted/{number}.md"] = text
        (root / "raw/planted").mkdir(exist_ok=True)
        (root / f"raw/planted/{number}.md").write_text(text, "utf-8")
    wiki = compile_all(root, models, list(notes))
    articles = (wiki.article(one.path) for one in wiki.list_articles() if one.disputed)
    sides = (claim for one in articles for claim in one.claims if claim.status == "disputed")
    found = len({path for claim in sides for path in claim.sources} & notes.keys())
    print(f"{found} of {PLANTED} planted contradictions are marked as disputed")


def tidb(data: Path, root: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sources = len(unpack(data / "corpora/tidb-docs-zh.tar.xz", Path(folder)))
        shutil.copytree(Path(folder, "tidb-docs-zh"), root / "raw")
    before = digest(root / "raw")
    with open_models() as models:
        started = time.monotonic()
        articles = compile_all(root, models).list_articles()
        seconds = time.monotonic() - started
    total, false = false_quotations(root)
    verdicts = re.findall(r"^- Disposition: (.*)", (root / "wiki/log.md").read_text("utf-8"), re.M)
    print(f"{sources:,} sources, {len(articles):,} articles, {seconds:.0f} s")
    print(dict(Counter(verdicts)), f"{sum(one.disputed for one in articles)} disputes")
    print(f"{total:,} footnotes, {len(false)} not in their source", *false, sep="\n")
    print("raw/ is", "unchanged" if digest(root / "raw") == before else "CHANGED")
    with open_models() as models:
        planted_disputes(root, models)


_WITH_FOLDER = {
    "subjects": subjects.coverage,
    "orders": subjects.orders,
    "tidb": tidb,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=list(_WITH_FOLDER))
    parser.add_argument("data", type=Path, help="the folder of the public data")
    parser.add_argument("out", type=Path, nargs="?", help="a new folder for the bases")
    options = parser.parse_args()
    _WITH_FOLDER[options.what](options.data, (options.out or Path(tempfile.mkdtemp())).resolve())


if __name__ == "__main__":
    main()

"""Put claims that people wrote and labelled to the real editor. See docs/benchmarks.md.

python -m bench.claims DATA [--half tuning] [--keep FOLDER]
"""

import argparse
import hashlib
import json
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from rawiki.paths import Paths
from rawikid.bases.layout import Layout
from rawikid.models.service import Models
from rawikid.settings import ModelSettings, Settings
from rawikid.sources.reader import Reader
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.check.quotations import Proposal, Quote
from rawikid.wiki.errors import Refusal
from rawikid.wiki.wiki import Wiki

HALVES = ("tuning", "report")
Row = dict[str, Any]


def rows_of(file: Path, half: str) -> list[Row]:
    """Claims on the same evidence, or on the same subject, fall into the same half."""
    rows = map(json.loads, file.read_text("utf-8").splitlines())
    keyed = ((hashlib.sha256((r["subject"] or r["evidence"][0]).encode()), r) for r in rows)
    return [row for key, row in keyed if HALVES[key.digest()[0] % 2] == half]


def outcomes(rows: list[Row], checker: Checker) -> Iterator[str]:
    """Each claim's kind of support, or the code with which it is refused."""
    settings = Settings()
    with tempfile.TemporaryDirectory() as folder, closing(Reader(settings.limits)) as reader:
        layout = Layout(Path(folder).resolve())
        wiki = Wiki(
            lambda: layout, lambda p: reader.read(layout, p), checker, settings.wiki, lambda _: None
        )
        for number, row in enumerate(rows):
            file = layout.root / (path := f"raw/{number}/note.md")
            file.parent.mkdir(parents=True)
            title = [f"# {row['subject']}"] if row["subject"] else []
            file.write_text("\n\n".join([*title, *row["evidence"]]) + "\n", "utf-8")
            statement = Proposal(row["claim"], tuple(Quote(one, path) for one in row["evidence"]))
            try:
                with wiki.editing("edit", "claims") as editor:
                    yield editor.check(statement).kind
            except Refusal as refusal:
                yield refusal.code


def report(data: Path, half: str, checker: Checker) -> Iterator[str]:
    figures = []
    for file in sorted(data.glob("claims/*.jsonl")):
        rows = rows_of(file, half)
        true, false = Counter[str](), Counter[str]()
        for row, outcome in zip(rows, outcomes(rows, checker), strict=True):
            (true if row["label"] == "supported" else false)[outcome] += 1
        assert not true["unchecked"], "the checker is not available"
        stand = [(one["checked"] + one["extract"]) / one.total() for one in (true, false)]
        figures.append((stand[0], 1 - stand[1], 1 - stand[0] - true["doubted"] / true.total()))
        yield _line(file.stem, *figures[-1])
        yield f"  true {dict(true.most_common())}\n  false {dict(false.most_common())}"
    yield _line("mean", *map(statistics.mean, zip(*figures, strict=True)))


def _line(name: str, stand: float, stopped: float, refused: float) -> str:
    return (
        f"{name:16} true stand {stand:.1%}  false stopped {stopped:.1%}  true refused {refused:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the model's findings")
    options = parser.parse_args()
    models = Models(
        Settings(models=ModelSettings(threads=1)), Paths.resolve().models, lambda progress: None
    )
    with closing(models), tempfile.TemporaryDirectory() as folder:
        for line in report(
            options.data, options.half, Checker(models, options.keep or Path(folder))
        ):
            print(line, flush=True)


if __name__ == "__main__":
    main()

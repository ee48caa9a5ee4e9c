"""Plan each corpus by weights fitted without its kind, and compare with what people listed.

`coverage` is the share of listed subjects that are a title or one of its first six aliases.
`at cap` is the same for the likeliest candidates, as many as the corpus may have articles.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from bench.plan import corpora
from bench.plan.fit import fit, samples
from rawikid.wiki.plan import PlanDecisions, Planner, Subject, key_of
from rawikid.wiki.plan.model import Model

# The newsletters have no cap, and are given as many as the rules before this plan wrote.
CAPS = {"history": 600, "sanguo": 400, "python-en": 280, "python-zh": 280, "novel": 90}
CAPS |= {"optech-en": 412, "optech-zh": 412, "filings": 0, "meetings": 0}
_SAMPLE = 30


def held_out(data: Path, cache: Path, kind: str) -> Model:
    if not (file := cache / f"{kind}.json").exists():
        others = [one for name, one in samples(data, cache).items() if corpora.KINDS[name] != kind]
        file.write_bytes(msgspec.json.encode(fit(others)))
    return msgspec.json.decode(file.read_bytes(), type=Model)


def covering(subjects: Sequence[Subject], listed: list[dict[str, Any]]) -> list[list[Subject]]:
    """The subjects that bear a name of each listed one."""
    keys = [(set(map(key_of, (one.title, *one.aliases[:6]))), one) for one in subjects]
    wanted = (set(map(key_of, (one["title"], *one["aliases"]))) for one in listed)
    return [[subject for own, subject in keys if own & names] for names in wanted]


def report(data: Path, cache: Path, name: str) -> None:
    model, sources = held_out(data, cache, corpora.KINDS[name]), corpora.sources_of(data, name)
    with tempfile.TemporaryDirectory() as folder, closing(Planner(Path(folder), model)) as planner:
        started = time.process_time()
        for source in sources:
            planner.put(source, "")
        subjects = planner.plan(PlanDecisions()).subjects
        figures = f"{name}: {len(subjects)} subjects, {time.process_time() - started:.1f} s"
        likeliest = planner.candidates(CAPS.get(name, 0))
    if listed := corpora.listed_in(data, name):
        pairs = zip(listed, covering(subjects, listed), strict=True)
        found = [(one, own) for one, own in pairs if own]
        capped = sum(map(bool, covering(likeliest, listed))) / len(listed)
        figures += f", coverage {len(found) / len(listed):.2f}, at cap {capped:.2f}"
        figures += f", split {sum(len(own) > 1 for _, own in found)}"
        if corpora.KINDS[name] == "fiction":
            filed = sum(own[0].kind == one.get("kind", "person") for one, own in found)
            figures += f", filed {filed / len(found):.2f}"
    drawn = random.Random(name).sample(subjects, min(_SAMPLE, len(subjects)))
    print(figures, "; ".join(one.title for one in drawn), sep="\n  ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("cache", type=Path, help="keeps features and weights between runs")
    parser.add_argument("names", nargs="*", default=list(CAPS))
    arguments = parser.parse_args()
    for name in arguments.names:
        report(arguments.data, arguments.cache, name)


if __name__ == "__main__":
    main()

"""The default `min_score` in bases of 30 files, on the test queries."""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import mean

from bench.quality import MAINS, strange_questions
from bench.sets import SETS, small_bases
from rawiki import Client
from rawiki.evaluation.dataset import read_questions, write_sources
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.protocol.search import Search


def measure(client: Client, data: Path, name: str, scratch: Path) -> str:
    ids, strange = write_sources(data / name, scratch / "raw"), strange_questions(data, name)
    kept, turned_away = [], []
    for number, (documents, real) in enumerate(small_bases(read_questions(data / name, "test"))):
        root = scratch / (kb := f"{name}-{number}")
        for path in (path for path, document in ids.items() if document in documents):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(scratch / path, root / path)
        client.init(str(root), settings={"compile": "manual"})
        client.wait()
        kept += [bool(full_search(client, Search(one.text, kb)).hits) for one in real]
        turned_away += [not full_search(client, Search(one.text, kb)).hits for one in strange]
    return f"{name:12} real with hits {mean(kept):.1%}, unrelated with none {mean(turned_away):.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds retrieval/")
    sets = parser.parse_args().data / "retrieval"
    with tempfile.TemporaryDirectory() as top, private_daemon(Path(top, "home"), MAINS) as daemon:
        for each in SETS:
            print(measure(daemon, sets, each, Path(top, each)), flush=True)

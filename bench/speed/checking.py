"""The entailment model on the tuned path against the same model on PyTorch."""

import json
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from rawiki.paths import Paths
from rawikid.models.service import Models
from rawikid.settings import ModelSettings, Settings

_EACH_SET = 200
# The two take turns, so that a busy spell of the machine hits both.
_TURN = 20


def against_pytorch(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    rows = [
        json.loads(line)
        for file in sorted(data.glob("claims/*.jsonl"))
        for line in file.read_text().splitlines()[:_EACH_SET]
    ]
    pairs = [
        (f"{row['subject']}: ".lstrip(": ") + " ".join(row["evidence"]), row["claim"])
        for row in rows
    ]
    with closing(_models("onnx")) as ours, closing(_models("torch")) as theirs:
        seconds, right = {ours: 0.0, theirs: 0.0}, {ours: 0, theirs: 0}
        for models in seconds:
            models.entail(pairs[:4])
        for at in range(0, len(rows), _TURN):
            for models in seconds:
                began = time.perf_counter()
                found = models.entail(pairs[at : at + _TURN], urgent=True)
                seconds[models] += time.perf_counter() - began
                right[models] += sum(
                    (one.entailment > 0.5) == (row["label"] == "supported")
                    for one, row in zip(found, rows[at:], strict=False)
                )
    yield (
        f"checking {len(rows)} claims: {len(rows) / seconds[ours]:.1f} a second, "
        f"{right[ours] / len(rows):.1%} right; PyTorch {len(rows) / seconds[theirs]:.1f} a second, "
        f"{right[theirs] / len(rows):.1%} right, {seconds[theirs] / seconds[ours]:.1f}x"
    )


def _models(runtime: str) -> Models:
    settings = Settings(models=ModelSettings(runtime=runtime))
    return Models(settings, Paths.resolve().models, lambda progress: None)

"""Finding a model's files: in a folder, in the hub's cache, or on the hub."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import constants, model_info, snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)
from tqdm import tqdm

from rawikid.models.cache import local_folder
from rawikid.models.prepare.resuming import fetch_blob
from rawikid.models.values import ModelError, PreparationStep, reason_of

# Many repositories hold the same weights in five formats.
WEIGHTS = ["*.safetensors", "*.bin"]
SMALL_FILES = ["*.json", "*.txt", "*.model"]
OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]
# All that sentence-transformers itself fetches, so a copy that it made counts as complete.
ESSENTIALS = ["*config.json", "modules.json", "tokenizer.json"]
_LARGE_BYTES = 1_000_000
# Progress shows once for each chunk, and the hub's own 10 MB take minutes on a slow line.
_CHUNK_BYTES = 32 * 1024


def find_model(name: str, revision: str | None, report: Callable[[PreparationStep], None]) -> Path:
    """The hub is asked only when its cache lacks the model. Without `revision`, main serves."""
    if folder := local_folder(name):
        if not folder.is_absolute():
            raise ModelError("a folder must be given by its absolute path, or from ~")
        if not folder.is_dir():
            raise ModelError("there is no such folder")
        return folder
    # sentence-transformers gives its own models' short names this owner.
    repository = name if "/" in name else f"sentence-transformers/{name}"
    cached = _cached(repository, revision) or _cached(repository, None)
    return cached or _download(repository, revision, report)


def _cached(repository: str, revision: str | None) -> Path | None:
    for weights in WEIGHTS:
        with contextlib.suppress(LocalEntryNotFoundError):
            snapshot = snapshot_download(
                repository,
                revision=revision,
                local_files_only=True,
                allow_patterns=[weights, *ESSENTIALS],
                ignore_patterns=OTHER_RUNTIMES,
            )
            if any(Path(snapshot).rglob(weights)):
                return Path(snapshot)
    return None


def _download(
    repository: str, revision: str | None, report: Callable[[PreparationStep], None]
) -> Path:
    report(PreparationStep("downloading"))
    constants.DOWNLOAD_CHUNK_SIZE = _CHUNK_BYTES
    try:
        revision = revision if revision and _has(repository, revision) else None
        for weights in WEIGHTS:
            wanted: dict[str, Any] = {
                "revision": revision,
                "allow_patterns": [weights, *SMALL_FILES],
                "ignore_patterns": OTHER_RUNTIMES,
            }
            listed = snapshot_download(repository, dry_run=True, **wanted)
            if any(Path(file.filename).match(weights) for file in listed):
                total = sum(file.file_size or 0 for file in listed if file.will_download)
                report(PreparationStep("downloading", 0, total))
                meter = _meter(report, total)
                for file in listed:
                    if file.will_download and (file.file_size or 0) > _LARGE_BYTES:
                        fetch_blob(repository, file.filename, file.commit_hash, meter)
                return Path(snapshot_download(repository, tqdm_class=meter, **wanted))
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(_explain(error)) from error
    raise ModelError("its repository holds no weights that sentence-transformers can read")


def _has(repository: str, revision: str) -> bool:
    """A mirror may refuse an old revision with any status."""
    try:
        model_info(repository, revision=revision)
    except HfHubHTTPError:
        return False
    return True


def _meter(report: Callable[[PreparationStep], None], total: int) -> type[tqdm]:
    """The hub reports progress only to a progress bar."""
    bars: list[Any] = []

    class DownloadMeter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            self.counts_bytes = options.get("unit") == "B"
            self.received = options.get("initial", 0) if self.counts_bytes else 0
            bars.append(self)
            super().__init__(*args, **{**options, "disable": True})

        def update(self, n: float | None = 1) -> None:
            if self.counts_bytes:
                self.received += int(n or 0)
                report(PreparationStep("downloading", sum(bar.received for bar in bars), total))

    return DownloadMeter


def _explain(error: BaseException) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, GatedRepoError):
        return "its publisher asks for a login: accept the terms on the hub, and set HF_TOKEN"
    if isinstance(cause, RepositoryNotFoundError):
        return f"{constants.ENDPOINT} has no such model"
    return (
        f"it could not be downloaded from {constants.ENDPOINT} ({reason_of(cause)}). "
        "Check the network, or set `mirror` under [models]"
    )

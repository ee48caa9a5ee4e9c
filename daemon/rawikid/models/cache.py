"""Prepared models on disk, shared by all of a user's daemons.

A model's folder appears by one rename, whole. The format's version is part of the path, so two
releases never read or overwrite each other's files.
"""

import fcntl
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from rawikid.files import replace_file
from rawikid.models.values import Role, digest

FORMAT_VERSION = 1
MANIFEST = "model.json"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
# The revisions of the default models on which our weights and thresholds were fitted.
REVISIONS = {
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
}


class Prepared(msgspec.Struct, frozen=True):
    """How to run a model. `source` is the folder of the original, `note` why it is not ONNX."""

    source: str
    revision: str
    runtime: Literal["onnx", "torch"]
    max_tokens: int
    prompts: dict[str, str]
    note: str = ""
    agreement: float = 1.0
    sizes: dict[str, int] = {}
    labels: tuple[str, ...] = ()  # of a checker's outputs, in their order


def local_folder(name: str) -> Path | None:
    """The folder that a model's name stands for, unless it is a name on the hub."""
    return Path(name).expanduser() if name.startswith(("/", "~", ".")) else None


def folder_revision(folder: Path) -> str:
    """Changes when a model is trained or saved again in the same folder."""
    found = sorted([*folder.glob("[!.]*"), *folder.glob("[0-9]*/*")])
    stats = [(file.name, file.stat()) for file in found if file.is_file()]
    return digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats])


def model_folder(cache: Path, role: Role, name: str, variant: str) -> Path:
    """`variant` is the runtime that was asked for, or the address of a server."""
    local = local_folder(name)
    identity = digest((role, name, variant, folder_revision(local) if local else ""))
    label = re.sub(r"[^\w-]+", "-", Path(name).name, flags=re.ASCII)[:60]
    return cache / f"v{FORMAT_VERSION}" / f"{label}-{identity}"


def read_prepared(folder: Path) -> Prepared | None:
    """None if the model was never prepared, or if a file that it needs is gone or cut short."""
    try:
        prepared = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Prepared)
        whole = all((folder / name).stat().st_size == n for name, n in prepared.sizes.items())
    except (OSError, msgspec.DecodeError):
        return None
    runnable = prepared.runtime == "onnx" or Path(prepared.source).is_dir()
    return prepared if whole and runnable else None


@contextmanager
def locked_draft(folder: Path) -> Iterator[Path]:
    """An empty folder to build in, held against other processes until this one ends or dies."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f"{folder.name}.draft")
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, folder: Path, prepared: Prepared) -> None:
    sizes = {file.name: file.stat().st_size for file in draft.iterdir()}
    manifest = msgspec.structs.replace(prepared, sizes=sizes)
    replace_file(draft / MANIFEST, msgspec.json.encode(manifest))
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def discard(folder: Path) -> None:
    """Have the model prepared anew at the next try."""
    (folder / MANIFEST).unlink(missing_ok=True)

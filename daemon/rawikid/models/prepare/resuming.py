"""Fetching one large file into the hub's cache, going on from what an earlier try left.

The hub's own download starts afresh each time, and leaves its pieces behind when it is killed.
"""

import hashlib
from pathlib import Path

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
from huggingface_hub.file_download import http_get, repo_folder_name
from huggingface_hub.utils import WeakFileLock, build_hf_headers
from tqdm import tqdm

from rawikid.models.values import ModelError

_SHA256_DIGITS = 64


def fetch_blob(repository: str, filename: str, commit: str, meter: type[tqdm]) -> None:
    """The hub then finds the file in its cache, and only links it into the snapshot."""
    url = hf_hub_url(repository, filename, revision=commit)
    metadata = get_hf_file_metadata(url)
    tag, size = metadata.etag, metadata.size
    if not tag or not tag.isalnum() or not size:
        return
    cache = Path(constants.HF_HUB_CACHE)
    folder = repo_folder_name(repo_id=repository, repo_type="model")
    blob, lock = cache / folder / "blobs" / tag, cache / ".locks" / folder / f"{tag}.lock"
    for file in (blob, lock):
        file.parent.mkdir(parents=True, exist_ok=True)
    piece = blob.with_name(f"{tag}.incomplete")
    with WeakFileLock(lock):
        for abandoned in blob.parent.glob(f"{tag}.*.incomplete"):
            abandoned.unlink()
        if blob.exists():
            return
        if piece.exists() and piece.stat().st_size > size:
            piece.unlink()
        with piece.open("ab", buffering=0) as stream:
            http_get(
                url,
                stream,
                resume_size=stream.tell(),
                headers=build_hf_headers(),
                expected_size=size,
                tqdm_class=meter,
            )
        if len(tag) == _SHA256_DIGITS and _sha256(piece) != tag:
            piece.unlink()
            raise ModelError(f"{filename} arrived damaged, and will be fetched anew")
        piece.rename(blob)


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

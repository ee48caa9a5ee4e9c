"""An embedder's facts, kept beside the model so that knowing them does not take loading it."""

from pathlib import Path

import msgspec

from rawikid.files import replace_file
from rawikid.models.values import Embedder, digest
from rawikid.settings import EmbedderSettings


class Measured(msgspec.Struct, frozen=True):
    """What probing an embedder showed.

    `fingerprint` is the vector of one probe, which shows when a server changes its model.
    """

    embedder: Embedder
    fingerprint: list[float]


def _file(folder: Path, settings: EmbedderSettings) -> Path:
    choices = (settings.query_prefix, settings.passage_prefix, settings.window_tokens)
    return folder / f"measured-{digest(choices)}.json"


def read_measured(folder: Path, settings: EmbedderSettings) -> Measured | None:
    try:
        return msgspec.json.decode(_file(folder, settings).read_bytes(), type=Measured)
    except (OSError, msgspec.DecodeError):
        return None


def write_measured(folder: Path, settings: EmbedderSettings, measured: Measured) -> None:
    replace_file(_file(folder, settings), msgspec.json.encode(measured))

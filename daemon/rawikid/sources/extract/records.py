"""Rows, logs and configuration, kept as they are, so that no delimiter or date is guessed at."""

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.text import decode


def extract(data: bytes, limits: Limits) -> Document:
    return Document(decode(data), tabular=True)

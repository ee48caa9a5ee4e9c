"""Rows, logs, configuration and code, kept as they are: no delimiter or date is guessed at."""

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.text import decoded


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    return Document(text, tabular=True, encoding=encoding)

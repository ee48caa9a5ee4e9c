"""What the worker needs of a way to run a model."""

from collections.abc import Sequence
from typing import Protocol

from rawikid.models.values import Floats, Span


class Runtime(Protocol):
    """It takes up to `batch` texts at a time, on up to `lanes` threads, and gives a row each."""

    name: str
    batch: int
    lanes: int
    max_tokens: int

    def tokens(self, text: str) -> list[Span]: ...

    def embed(self, texts: Sequence[str]) -> Floats: ...

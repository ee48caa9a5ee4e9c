"""What the models give to the rest of the daemon."""

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Span = tuple[int, int]


class ModelUnavailable(Exception):
    """A model is off, has failed, or (`loading`) is on its way."""

    def __init__(self, message: str, loading: bool = False) -> None:
        super().__init__(message)
        self.loading = loading


class Embedder(msgspec.Struct, frozen=True):
    """Facts about an embedder. Vectors of two keys never mix.

    `background` and `spread` are the mean and the standard deviation of the cosine between a
    query and an unrelated passage. `related` is the mean for a passage that answers the query.
    `centre` is the mean vector of passages on many subjects.
    """

    key: str
    dimension: int
    background: float
    spread: float
    related: float
    centre: tuple[float, ...] = ()


class Windows(msgspec.Struct, frozen=True):
    """One unit vector for each window of a text, and the range of characters that it covers."""

    vectors: Floats
    spans: list[Span]


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length one. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
    return scaled

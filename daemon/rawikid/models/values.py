"""What the models give to the rest of the daemon."""

import hashlib
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.process import Died, LibraryError, Overdue, error_summary

Floats = NDArray[np.float32]
Span = tuple[int, int]
Pair = tuple[str, str]
Role = Literal["embedder", "reranker", "checker"]


class ModelError(Exception):
    """A failure whose message is written for the user."""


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


class PreparationStep(msgspec.Struct, frozen=True):
    """How far a model's preparation is. `done` and `total` count the bytes of a download."""

    state: Literal["downloading", "preparing"]
    done: int = 0
    total: int = 0


class Entailment(msgspec.Struct, frozen=True):
    """The probabilities that a premise bears a hypothesis out, and that it contradicts it."""

    entailment: float
    contradiction: float


def reason_of(error: BaseException) -> str:
    worded = isinstance(error, ModelError | LibraryError | Died | Overdue)
    return str(error) if worded else error_summary(error)


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:12]


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length one. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
    return scaled

"""What the daemon and its model processes say to each other."""

import hashlib
from typing import Literal

import msgspec
import numpy as np

from rawikid.models.values import Embedder, Floats, Span
from rawikid.settings import EmbedderSettings, ModelSettings

Role = Literal["embedder", "reranker"]


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:12]


class Message(msgspec.Struct, frozen=True, tag=True):
    pass


class Prepare(Message, frozen=True):
    """Download a model, and export it into `folder`."""

    role: Role
    name: str
    folder: str
    settings: ModelSettings


class LoadEmbedder(Message, frozen=True):
    """`folder` holds the prepared model, or only the measurements of one that a server runs."""

    folder: str
    settings: EmbedderSettings
    threads: int


class LoadReranker(Message, frozen=True):
    folder: str
    threads: int


class EmbedQuery(Message, frozen=True):
    text: str


class EmbedPassages(Message, frozen=True):
    texts: list[str]
    urgent: bool


class Rerank(Message, frozen=True):
    query: str
    passages: list[str]


class Step(Message, frozen=True):
    """A sign of life. `done` and `total` count the bytes of a download."""

    state: Literal["downloading", "preparing"]
    done: int = 0
    total: int = 0


class Ready(Message, frozen=True):
    runtime: str
    embedder: Embedder | None = None


class Rows(Message, frozen=True):
    """A matrix. For passages, `spans` holds each text's windows, one for each row."""

    data: bytes
    width: int
    spans: list[list[Span]] = []

    @classmethod
    def of(cls, matrix: Floats, spans: list[list[Span]] | None = None) -> "Rows":
        return cls(matrix.astype(np.float32).tobytes(), matrix.shape[1], spans or [])

    def matrix(self) -> Floats:
        return np.frombuffer(self.data, np.float32).reshape(-1, self.width).copy()


class Failure(Message, frozen=True):
    reason: str


Request = Prepare | LoadEmbedder | LoadReranker | EmbedQuery | EmbedPassages | Rerank
Reply = Step | Ready | Rows | Failure


class ModelError(Exception):
    """A failure whose message is written for the user."""


def reason_of(error: BaseException) -> str:
    """One line, since the libraries' errors run to pages."""
    if isinstance(error, ModelError):
        return str(error)
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:300]}".rstrip(".: ")

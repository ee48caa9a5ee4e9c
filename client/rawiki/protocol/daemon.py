"""Requests about the daemon itself and its background work."""

from typing import Annotated, Literal

from msgspec import Meta

from rawiki.protocol.bases import BaseInfo
from rawiki.protocol.envelope import Done, Message, Progress, Request
from rawiki.protocol.sources import FileProblem


class DaemonInfo(Message, frozen=True):
    version: str
    protocol: int
    pid: int
    endpoint: str
    request_bytes: int  # the largest request that it takes


class Hello(Request[DaemonInfo], frozen=True):
    """Ask who answers."""


class Problem(Message, frozen=True):
    """A fault that holds now. It clears by itself when its cause is gone."""

    code: str
    message: str
    remedy: str = ""


class ModelState(Message, frozen=True):
    """`state` is off, unloaded, downloading, preparing, loading, ready or failed."""

    role: str  # embedder or reranker
    name: str
    state: str
    runtime: str = ""
    message: str = ""


class TokenUsage(Message, frozen=True):
    """What the language model has used today. A `budget` of 0 is no limit."""

    model: str
    date: str
    input_tokens: int
    output_tokens: int
    budget: int


class QueueCounts(Message, frozen=True):
    """Sources that wait to be learned or compiled, and chunks that wait for a vector."""

    learn: int = 0
    compile: int = 0
    embed: int = 0
    parked: int = 0


class NightlyState(Message, frozen=True):
    last_run: str | None
    last_result: str
    next_run: str | None


class BaseStatus(Message, frozen=True):
    """`failed` and `skipped` are files that learn left out; `pending` are failed compiles.

    `guessed` are PDFs with pages left unread, and texts that are not UTF-8, the unsure ones first.
    Each list holds at most 200 files, and its `_total` counts all.
    """

    kb: str
    base: BaseInfo
    online: bool
    paused: bool
    queue: QueueCounts
    progress: list[Progress]
    failed: list[FileProblem]
    failed_total: int
    skipped: list[FileProblem]
    skipped_total: int
    pending: list[FileProblem]
    pending_total: int
    problems: list[Problem]
    nightly: NightlyState
    guessed: list[FileProblem] = []
    guessed_total: int = 0
    unlearned: int = 0  # files that came, went or changed while `auto_learn` is off


class DaemonStatus(Message, frozen=True):
    pid: int
    version: str
    started: str
    paused: bool
    queue: QueueCounts
    bases: list[BaseStatus]
    models: list[ModelState]
    progress: list[Progress]
    problems: list[Problem]
    usage: TokenUsage | None


class Status(Request[DaemonStatus], frozen=True):
    """Report on the daemon, and on one base or all that the caller manages."""

    kb: str | None = None


class Check(Message, frozen=True):
    name: str
    ok: bool
    message: str
    remedy: str = ""


class Diagnosis(Message, frozen=True):
    checks: list[Check]


class Diagnose(Request[Diagnosis], frozen=True):
    """Check settings, models, watch limits, disk and each base, with a remedy for each fault."""


class Pause(Request[Done], frozen=True):
    """Hold background work, in one base or all. What is asked for outright still runs."""

    kb: str | None = None


class Resume(Request[Done], frozen=True):
    """Release background work, in one base or all."""

    kb: str | None = None


class Wait(Request[Done], frozen=True):
    """Return when nothing that is due is queued or running, vectors included."""

    kb: str | None = None


class Reload(Request[Done], frozen=True):
    """Read the settings file again. Wrong settings are refused, and the old ones stay."""


class Stop(Request[Done], frozen=True):
    """Ask the daemon to stop cleanly."""


class ModelServer(Message, frozen=True):
    name: str
    url: str
    models: list[str]


class ModelServers(Message, frozen=True):
    servers: list[ModelServer]


class FindModels(Request[ModelServers], frozen=True):
    """List the language models at `url`, or else those on the usual loopback ports."""

    url: str = ""
    key: str = ""


class SetModel(Request[Done], frozen=True):
    """Try a language model and, if it answers, write it into the settings.

    `context_tokens` is by default what the server tells.
    """

    url: str
    model: str
    key: str = ""
    api: Literal["openai", "anthropic"] | None = None
    context_tokens: Annotated[int, Meta(ge=2048)] | None = None

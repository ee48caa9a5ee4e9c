"""One piece of background work, and how it backs off."""

from typing import Literal

import msgspec

from rawiki.protocol.sources import FileProblem
from rawikid.settings import JobSettings

# learn is for plain text and parse for formats that need a parser; follow is for the renames and
# removals that the wiki follows without a compiler. A base has one plan, embed, subjects and
# upkeep job.
Kind = Literal["scan", "learn", "parse", "embed", "plan", "follow", "compile", "subjects", "upkeep"]
LEARNING: tuple[Kind, ...] = ("scan", "learn", "parse")
COMPILING: tuple[Kind, ...] = ("plan", "follow", "compile", "subjects")


class Job(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """`version` names what is to be worked on: a failure is forgotten when it changes."""

    kind: Kind
    base: str
    path: str = ""
    due: float = 0
    version: str = ""
    urgent: bool = False  # asked for outright: it goes first, also while paused
    since: float = 0  # when it was first queued
    failures: int = 0
    own_failures: int = 0
    code: str = ""
    message: str = ""
    parked: bool = False
    redo: bool = False
    compiler: str = ""

    @property
    def problem(self) -> FileProblem:
        return FileProblem(self.path, self.code, self.message, self.parked)


class Failure(msgspec.Struct, frozen=True):
    """`final` parks at once. Otherwise only failures that are the source's `own` lead to that."""

    code: str
    message: str
    own: bool = False
    final: bool = False
    retry_after: float | None = None


def after_failure(job: Job, failure: Failure, settings: JobSettings, now: float) -> Job:
    backoff = settings.back_off(job.failures)
    own_failures = job.own_failures + failure.own
    return msgspec.structs.replace(
        job,
        due=now + (backoff if failure.retry_after is None else failure.retry_after),
        urgent=False,
        failures=job.failures + 1,
        own_failures=own_failures,
        code=failure.code,
        message=failure.message,
        parked=failure.final or own_failures >= settings.attempts,
    )


# Steady changes push a job back no further than this, or a busy file would never be learned.
_LONGEST_PUSH_SECONDS = 30


def merged(old: Job | None, new: Job, now: float) -> Job:
    """The one job that stands for both. It is `old` itself where `new` adds nothing."""
    if old is None:
        return msgspec.structs.replace(new, since=now)
    if new.version and new.version == old.version:
        if not new.urgent:
            return old
        return msgspec.structs.replace(
            new, since=old.since, failures=old.failures, own_failures=old.own_failures
        )
    if old.urgent and not new.urgent:
        return msgspec.structs.replace(old, version=new.version or old.version)
    if new.kind == "plan" and not old.code:
        return msgspec.structs.replace(new, since=old.since, due=min(old.due, new.due))
    if old.code or new.kind != "scan":
        return msgspec.structs.replace(new, since=now)
    due = min(new.due, old.since + _LONGEST_PUSH_SECONDS)
    return msgspec.structs.replace(new, since=old.since, due=due)

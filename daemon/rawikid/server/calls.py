"""One call, from its arrival to its reply."""

import time

import msgspec
import structlog

from rawiki.errors import (
    InvalidRequest,
    LimitExceeded,
    MemoryOff,
    NotFound,
    RawikiError,
    Unavailable,
    VersionMismatch,
)
from rawiki.protocol.envelope import USER, AnyRequest, Progress
from rawiki.version import RESTART_ADVICE, __version__, is_older
from rawikid.jobs.queue.faults import INTERNAL, problem_of
from rawikid.server import frames
from rawikid.server.caller import Caller, Parts
from rawikid.server.handlers import ROUTES
from rawikid.server.routes import Route
from rawikid.sources.document import SourceError
from rawikid.wiki.errors import Interrupted, PutOff, Refusal

log = structlog.get_logger()

# Work that is over sooner needs no progress.
_SILENT_SECONDS = 0.4


class Answering:
    def __init__(self, parts: Parts, frame: bytes) -> None:
        """Raises `frames.BadFrame`."""
        self._call = frames.parse(frame, parts.request_bytes)
        self._route = ROUTES.get(self._call.op)
        self._caller = Caller(parts, self._call.owner)
        self._began = time.monotonic()
        self.id = self._call.id
        self.size = len(frame)
        self.long = bool(self._route and self._route.long)

    def answer(self) -> bytes:
        try:
            if self._route is None:
                raise self._misfit(f"There is no request {self._call.op[:80]!r}.")
            self._admit(self._route)
            result = self._route.handler(self._caller, self._request(self._route))
            return frames.result(self.id, result)
        except Exception as error:
            return frames.error(self.id, self._typed(error))

    def signs_of_life(self) -> list[bytes]:
        if time.monotonic() - self._began < _SILENT_SECONDS:
            return []
        caller, base = self._caller, self._caller.watching
        running = list(base.progress.values()) if base else []
        if caller.owner == USER:
            running += caller.services.model_progress
        return [frames.progress(self.id, each) for each in running or [Progress("working")]]

    def abandon(self) -> None:
        self._caller.gone = True

    def _admit(self, route: Route) -> None:
        bot = self._caller.reach.bot
        if bot and not bot.memory and route.needs_memory:
            raise MemoryOff(
                f"The memory of {bot.name} is off. "
                f"The person can switch it on with `rawiki bot set {bot.name} memory=on`."
            )

    def _request(self, route: Route) -> AnyRequest:
        try:
            return msgspec.json.decode(self._call.args, type=route.request)
        except frames.MALFORMED as error:
            said = f"{self._call.op}: {str(error).replace('`$.', '`')}."
            raise self._misfit(said) from None

    def _misfit(self, said: str) -> RawikiError:
        if is_older(__version__, self._call.release):
            return VersionMismatch(
                f"{said} The daemon is rawiki {__version__}, older than this client. "
                + RESTART_ADVICE
            )
        return InvalidRequest(said)

    def _typed(self, error: Exception) -> RawikiError:
        match error:
            case RawikiError():
                return error
            case SourceError(code="missing"):
                return NotFound(error.message)
            case SourceError(code="too_large" | "too_deep"):
                return LimitExceeded(error.message)
            case Refusal():
                return InvalidRequest(error.message)
            case SourceError() | PutOff():
                return Unavailable(str(error))
            case Interrupted():
                return Unavailable("The work was stopped. What it had done is kept.")
        problem = problem_of(error)
        if problem.code != INTERNAL:
            return Unavailable(f"{problem.message} {problem.remedy}")
        log.error("request failed", op=self._call.op, exc_info=error)
        return RawikiError(f"{problem.message} {problem.remedy}")

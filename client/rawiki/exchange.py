"""One request and its replies: all that both clients do alike, which is all but the waiting."""

import os
import time
import warnings
from collections.abc import Callable
from typing import Generic

import msgspec
import zmq

from rawiki.connection import Socket
from rawiki.errors import (
    DaemonDown,
    InvalidRequest,
    LimitExceeded,
    RawikiError,
    Timeout,
    VersionMismatch,
)
from rawiki.protocol.envelope import PROTOCOL_VERSION, Call, Progress, R, Reply, Request
from rawiki.version import RESTART_ADVICE, __version__, is_older

OnProgress = Callable[[Progress], None]

_STOPPED = "The daemon stopped before it answered. Try again."


class Exchange(Generic[R]):
    def __init__(
        self, request: Request[R], owner: str, timeout: float, on_progress: OnProgress | None
    ) -> None:
        self._type = request.result_type()
        self._timeout = timeout
        self._on_progress = on_progress
        self._id = os.urandom(6).hex()
        try:
            args = msgspec.Raw(msgspec.json.encode(request.anchored()))
            call = Call(PROTOCOL_VERSION, self._id, owner, request.operation(), args, __version__)
            self.frame = msgspec.json.encode(call)
        except UnicodeError:
            raise InvalidRequest("The request holds a name or text that is not UTF-8.") from None
        except TypeError as error:
            raise InvalidRequest(f"The request holds a wrong value: {error}.") from None
        self._heard = time.monotonic()

    def check_size(self, limit: int) -> None:
        if len(self.frame) > limit:
            raise LimitExceeded(
                f"The request is over {limit // 2**20} MB (the setting limits.request_mb). "
                "Put a file of this size into raw/ instead."
            )

    def send(self, socket: Socket) -> None:
        try:
            socket.send(self.frame, zmq.NOBLOCK)
        except zmq.Again:
            raise DaemonDown(_STOPPED) from None
        self._heard = time.monotonic()

    def receive(self, frame: bytes) -> R | None:
        """The result, or None if more is to come."""
        self._heard = time.monotonic()
        reply = msgspec.json.decode(frame, type=Reply)
        if reply.id != self._id:
            return None
        if reply.progress:
            if self._on_progress and reply.progress.task != "working":
                self._on_progress(reply.progress)
            return None
        if reply.error:
            raise RawikiError.from_code(reply.error.code, reply.error.message)
        versions = f"The daemon is rawiki {reply.release}, and this client is {__version__}."
        if is_older(reply.release, __version__):
            warnings.warn(f"{versions} {RESTART_ADVICE}", stacklevel=1)
        try:
            return msgspec.json.decode(reply.result, type=self._type)
        except msgspec.ValidationError as error:
            raise VersionMismatch(f"{versions} {error}. {RESTART_ADVICE}") from None

    def check_silence(self, socket: Socket) -> None:
        if not socket.poll(0, zmq.POLLIN | zmq.POLLOUT):
            raise DaemonDown(_STOPPED)
        if time.monotonic() - self._heard > self._timeout:
            raise Timeout(
                f"The daemon has not answered for {self._timeout:g} s. "
                "Run `rawiki doctor`, or `rawiki daemon stop` and try again."
            )

"""The table of requests and their handlers."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from rawiki.protocol.envelope import AnyRequest
from rawikid.server.caller import Caller

Handler = TypeVar("Handler", bound=Callable[[Caller, Any], object])


class Route(msgspec.Struct, frozen=True):
    request: type[AnyRequest]
    handler: Callable[[Caller, Any], object]
    long: bool
    needs_memory: bool


ROUTES: dict[str, Route] = {}


def handles(
    request: type[AnyRequest], *, long: bool = False, needs_memory: bool = True
) -> Callable[[Handler], Handler]:
    """A `long` request gets a thread of its own, and its caller gets signs of life."""

    def register(handler: Handler) -> Handler:
        ROUTES[request.operation()] = Route(request, handler, long, needs_memory)
        return handler

    return register

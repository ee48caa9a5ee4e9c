"""Calling the model server from a child process.

An SDK takes up to 80 MB and never gives it back, and a call in flight cannot be cancelled. A
process of its own solves both.
"""

import importlib
from collections.abc import Callable
from functools import partial

from rawikid.models.chat.conversation import Stopped
from rawikid.models.chat.exchange import ChatFailure, Delivery, Order
from rawikid.process import Child, ChildKind, Died, Overdue, Pool

# A compile, a review and two questions. More callers wait their turn.
_MOST_CALLS = 4
# The SDK times each read alone, so a server that trickles needs a limit on the whole. This much
# is added for the child's start on a busy machine.
_START_SECONDS = 45
# Enough of an error page to hold its reason.
_ERROR_CHARS = 4000


def chat_pool(idle_seconds: float = 30) -> Pool:
    """A child idles through the pause between two sources. Its tracebacks could hold the key."""
    return Pool(ChildKind("rawiki-chat", idle_seconds, quiet=True), _MOST_CALLS)


def deliver(pool: Pool, order: Order, stop: Callable[[], bool]) -> Delivery:
    def watch(child: Child | None) -> None:
        if stop():
            raise Stopped

    try:
        return pool.call(partial(_call_server, order), order.timeout + _START_SECONDS, watch)
    except Overdue:
        return ChatFailure("timeout")
    except Died:
        return ChatFailure("connection", f"the process that runs the {order.api} SDK ended")


def _call_server(order: Order) -> Delivery:
    api = importlib.import_module(f"{__package__}.{order.api}_api")
    try:
        reply: Delivery = api.complete(order)
    except api.sdk.APITimeoutError:
        return ChatFailure("timeout")
    except api.sdk.APIConnectionError as error:
        return ChatFailure("connection", str(error.__cause__ or error))
    except api.sdk.APIStatusError as error:
        wait = error.response.headers.get("retry-after", "")
        seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else None
        reason, code = _reason(error.body)[:_ERROR_CHARS], getattr(error, "code", "")
        return ChatFailure("status", reason, error.status_code, seconds, str(code or ""))
    except Exception as error:  # whatever a server sends, the daemon must hear why it was no use
        return ChatFailure("malformed", f"{type(error).__name__}: {error}"[:_ERROR_CHARS])
    return reply


def _reason(body: object) -> str:
    while isinstance(body, dict) and (
        inner := body.get("error") or body.get("message") or body.get("detail")
    ):
        body = inner
    return str(body or "").encode(errors="replace").decode()

"""The process that calls the model server: `python -m rawikid.models.chat.worker API`.

An SDK takes up to 80 MB and never gives it back, and a call in flight cannot be cancelled. A
process of its own solves both.
"""

import importlib
import os
import queue
import sys
import threading
from types import ModuleType

import msgspec

from rawikid.models.chat.exchange import Delivery, Failure, Order

# Enough of an error page to hold its reason.
_ERROR_CHARS = 4000


def main() -> None:
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        os._exit(0)  # the daemon has gone, perhaps in the middle of a call

    threading.Thread(target=listen, daemon=True).start()
    api = importlib.import_module(f"{__package__}.{sys.argv[1]}_api")
    while True:
        delivery = _deliver(api, msgspec.json.decode(lines.get(), type=Order))
        sys.stdout.buffer.write(msgspec.json.encode(delivery) + b"\n")
        sys.stdout.buffer.flush()


def _deliver(api: ModuleType, order: Order) -> Delivery:
    try:
        reply: Delivery = api.complete(order)
    except api.sdk.APITimeoutError:
        return Failure("timeout")
    except api.sdk.APIConnectionError as error:
        return Failure("connection", str(error.__cause__ or error))
    except api.sdk.APIStatusError as error:
        wait = error.response.headers.get("retry-after", "")
        seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else None
        return Failure("status", _reason(error.body)[:_ERROR_CHARS], error.status_code, seconds)
    except Exception as error:  # whatever a server sends, the daemon must hear why it was no use
        return Failure("malformed", f"{type(error).__name__}: {error}"[:_ERROR_CHARS])
    return reply


def _reason(body: object) -> str:
    while isinstance(body, dict) and (
        inner := body.get("error") or body.get("message") or body.get("detail")
    ):
        body = inner
    return str(body or "").encode(errors="replace").decode()


if __name__ == "__main__":
    main()

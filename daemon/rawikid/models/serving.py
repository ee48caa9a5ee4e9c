"""A model process's end of its socket."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import NoReturn

import msgspec

from rawikid.models.messages import Failure, Reply, Request, reason_of

Send = Callable[[Reply], None]


def serve(handle: Callable[[Request, Send], Reply]) -> NoReturn:
    """Answer each request on a thread of its own, until the daemon closes the socket or dies."""
    # A terminal signals the whole group, and the daemon decides when its models stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    connection = Connection(int(sys.argv[1]))
    os.set_inheritable(connection.fileno(), False)
    requests = msgspec.msgpack.Decoder(tuple[int, Request])
    sending = threading.Lock()

    def answer(number: int, request: Request) -> None:
        def send(reply: Reply) -> None:
            with sending, contextlib.suppress(OSError):
                connection.send_bytes(msgspec.msgpack.encode((number, reply)))

        try:
            send(handle(request, send))
        except BaseException as error:  # A panic in a Rust library is no Exception.
            send(Failure(reason_of(error)))

    with contextlib.suppress(EOFError, OSError):
        while True:
            threading.Thread(target=answer, args=requests.decode(connection.recv_bytes())).start()
    os._exit(0)

"""Messages to systemd. Without systemd they go nowhere."""

import os
import socket
import time
from contextlib import suppress

# systemd asks for a ping at half its limit; a third leaves room for a busy machine.
_PINGS_PER_LIMIT = 3


class Notifier:
    def __init__(self) -> None:
        # Taken out of the environment, so that no worker process speaks for the daemon.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        limit = os.environ.pop("WATCHDOG_USEC", "")
        self._interval = int(limit) / 1e6 / _PINGS_PER_LIMIT if limit.isdecimal() else 0
        self._next_ping = 0.0
        self._ready = False

    def send(self, message: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                line.setblocking(False)
                line.sendto(message.encode(), self._address)

    def tick(self) -> float | None:
        """Say that the request loop turns. Gives the seconds until it must say so again."""
        if not self._ready:
            self._ready = True
            self.send("READY=1")
        if not self._interval:
            return None
        if time.monotonic() >= self._next_ping:
            self._next_ping = time.monotonic() + self._interval
            self.send("WATCHDOG=1")
        return max(self._next_ping - time.monotonic(), 0.001)

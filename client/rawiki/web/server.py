"""The HTTP server: one loopback socket, and the address that opens it."""

import contextlib
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable

import uvicorn

from rawiki.client import Client
from rawiki.errors import InvalidRequest, Unavailable
from rawiki.web.app import build_app

HOST = "127.0.0.1"
# A download or a question in flight may hold up Ctrl-C for no longer than this.
SHUTDOWN_SECONDS = 1
# Above the longest address that a browser sends, so that the page can say what is wrong with one.
LONGEST_REQUEST_HEAD = 5 * 1024 * 1024


def serve(
    port: int = 0, open_browser: bool = True, on_ready: Callable[[str], None] = print
) -> None:
    """Serve the page until interrupted. `on_ready` gets its URL; port 0 takes a free one."""
    with _listen(port) as listener:
        with Client() as client:
            client.hello()
        port, token = listener.getsockname()[1], secrets.token_urlsafe(32)
        config = uvicorn.Config(
            build_app(port, token),
            ws="websockets-sansio",
            h11_max_incomplete_event_size=LONGEST_REQUEST_HEAD,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        url = f"http://{HOST}:{port}/?token={token}"
        with contextlib.suppress(KeyboardInterrupt):
            on_ready(url)
            if open_browser:
                # A terminal browser does not return until it is closed.
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InvalidRequest(f"{port} is no port. Choose one up to 65535, or 0 for any free one.")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise Unavailable(f"Port {port} cannot be used: {reason}. Choose another.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

"""A daemon of its own for a measurement, which leaves the user's bases alone."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rawiki.client import Client
from rawiki.daemon_process import running_pid, stop_daemon
from rawiki.errors import Conflict, Unavailable
from rawiki.exchange import OnProgress
from rawiki.paths import Paths
from rawiki.protocol.search import Search, SearchResult

Sections = Mapping[str, Mapping[str, object]]

_ON_ITS_WAY = {"downloading", "preparing", "loading"}
_POLL_SECONDS = 0.5
_TRIES = 3


@contextmanager
def private_daemon(
    home: Path, sections: Sections, on_progress: OnProgress | None = None
) -> Iterator[Client]:
    paths = Paths.resolve(home)
    if running_pid(paths):
        raise Conflict(f"A daemon runs in {home}. Stop it: RAWIKI_HOME={home} rawiki daemon stop")
    home.mkdir(parents=True, exist_ok=True)
    # JSON's strings, numbers and booleans are TOML's too.
    lines = [
        f"{name}.{key} = {json.dumps(value, ensure_ascii=False, default=str)}\n"
        for name, section in sections.items()
        for key, value in section.items()
    ]
    paths.settings_file.write_text("".join(lines), "utf-8")
    try:
        with Client(home=home, on_progress=on_progress) as client:
            client.hello()
            yield client
    finally:
        stop_daemon(paths)


def full_search(client: Client, request: Search) -> SearchResult:
    """Waits for a model that is on its way, since a degraded search would give a wrong figure."""
    for _ in range(_TRIES):
        result = client.call(request)
        if not result.degraded:
            return result
        while True:
            time.sleep(_POLL_SECONDS)
            status = client.status()
            if not any(model.state in _ON_ITS_WAY for model in status.models):
                break
            for progress in status.progress:
                if client.on_progress:
                    client.on_progress(progress)
    raise Unavailable(" ".join(result.degraded))

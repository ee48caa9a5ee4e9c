"""The launchd agent."""

import os
import re
import time
from contextlib import suppress
from html import escape
from pathlib import Path

from rawiki.errors import Unavailable
from rawiki.paths import Paths
from rawiki.service.definition import ask, command, environment, fill, one_line, suffix

# A second apart, so that they outlast the job's ExitTimeOut.
_BOOTSTRAP_TRIES = 25


def _element(tag: str, text: str) -> str:
    return f"\n    <{tag}>{escape(text)}</{tag}>"


class Launchd:
    supervisor = "launchd"

    def __init__(self, paths: Paths, port: int | None = None) -> None:
        self.paths, self.port = paths, port
        self.name = f"local.rawiki{suffix(paths, port)}"
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self.name}"

    def text(self) -> str:
        variables = environment(self.paths).items()
        return fill(
            "rawiki.plist.in",
            name=self.name,
            command="".join(_element("string", word) for word in command(self.port)),
            environment="".join(_element("key", k) + _element("string", v) for k, v in variables),
            startup_log=escape(
                one_line(str(self.paths.logs / ("http.log" if self.port else "startup.log")))
            ),
        )

    def check_supervisor(self) -> None:
        try:
            ask("launchctl", "print", self._domain)
        except Unavailable as error:
            raise Unavailable(
                f"{error} Nothing was installed. Log in at the Mac's own screen, and try again."
            ) from None

    def enable(self) -> None:
        self._unload()
        ask("launchctl", "enable", self._target)
        # `bootout` returns before the old job is gone, and until then `bootstrap` fails.
        for _ in range(_BOOTSTRAP_TRIES):
            with suppress(Unavailable):
                ask("launchctl", "bootstrap", self._domain, str(self.file))
                return
            time.sleep(1)
        ask("launchctl", "bootstrap", self._domain, str(self.file))

    def start(self) -> None:
        ask("launchctl", "kickstart", self._target)

    def remove(self) -> None:
        self._unload()
        self.file.unlink()

    def state(self) -> tuple[str, int | None]:
        pid = re.search(r"^\s*pid = (\d+)", ask("launchctl", "print", self._target), re.MULTILINE)
        return ("running", int(pid[1])) if pid else ("not running", None)

    def notes(self) -> list[str]:
        return [
            "macOS keeps a service out of Documents, Desktop and Downloads. For a base there, give "
            f"Full Disk Access to {os.path.realpath(command()[0])} in System Settings."
        ]

    def _unload(self) -> None:
        with suppress(Unavailable):  # it was not loaded
            ask("launchctl", "bootout", self._target)

"""The systemd user unit."""

import os
from contextlib import suppress

from platformdirs.unix import Unix

from rawiki.errors import Unavailable
from rawiki.paths import Paths
from rawiki.service.definition import ask, command, environment, fill, suffix

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%"})
# systemd refuses a program whose path holds one of these, however it is escaped.
_REFUSED_IN_PROGRAM = frozenset("\"'\\")


def _quoted(word: str) -> str:
    return f'"{word.translate(_ESCAPES)}"'


def _systemctl(*arguments: str) -> str:
    return ask("systemctl", "--user", *arguments)


class Systemd:
    supervisor = "systemd"

    def __init__(self, paths: Paths, port: int | None = None) -> None:
        self.paths, self.port = paths, port
        self.name = f"rawiki{suffix(paths, port)}.service"
        self.file = Unix().user_config_path / "systemd" / "user" / self.name

    def text(self) -> str:
        words = command(self.port)
        if not _REFUSED_IN_PROGRAM.isdisjoint(words[0]):
            words = ["/bin/sh", "-c", 'exec "$@"', "sh", *words]
        variables = environment(self.paths).items()
        return fill(
            "rawiki-http.service.in" if self.port else "rawiki.service.in",
            name=self.name,
            command=" ".join(map(_quoted, words)),
            environment="\n".join(f"Environment={_quoted(f'{k}={v}')}" for k, v in variables),
        )

    def check_supervisor(self) -> None:
        try:
            _systemctl("show", "--property=Version")
        except Unavailable as error:
            raise Unavailable(
                f"{error} Nothing was installed. Without systemd, have your own supervisor run "
                "`rawiki daemon run`; any command also starts the daemon."
            ) from None

    def enable(self) -> None:
        _systemctl("daemon-reload")
        _systemctl("enable", self.name)
        _systemctl("restart" if self.port else "start", self.name)

    def start(self) -> None:
        _systemctl("start", self.name)

    def remove(self) -> None:
        # With systemd out of reach, the file can still go, and the unit is not started again.
        with suppress(Unavailable):
            _systemctl("disable", "--now", self.name)
        self.file.unlink()
        (self.file.parent / "default.target.wants" / self.name).unlink(missing_ok=True)
        with suppress(Unavailable):
            _systemctl("daemon-reload")

    def state(self) -> tuple[str, int | None]:
        said = _systemctl("show", "--property=ActiveState,MainPID", self.name)
        values = dict(line.partition("=")[::2] for line in said.splitlines())
        return values["ActiveState"], int(values["MainPID"]) or None

    def notes(self) -> list[str]:
        with suppress(Unavailable):
            if "=yes" in ask("loginctl", "show-user", "--property=Linger", str(os.getuid())):
                return []
        return ["It stops when you log out. To keep it running: loginctl enable-linger"]

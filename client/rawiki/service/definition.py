"""What a service is made of under either supervisor."""

import os
import subprocess
import zlib
from importlib.resources import files
from unicodedata import category

from rawiki import daemon_process
from rawiki.errors import DaemonDown, Unavailable
from rawiki.paths import Paths

# A service gets none of the shell's variables. These choose folders, so the daemon needs the
# values that its clients have. No key or proxy is copied: either may hold a secret.
_FOLDER_VARIABLES = (
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
)
_SUPERVISOR_SECONDS = 60


def suffix(paths: Paths, port: int | None) -> str:
    """Tells the daemon's service from the HTTP server's, and those of several homes apart."""
    home = f"-{zlib.crc32(os.fsencode(paths.home)):08x}" if paths.home else ""
    return f"-http{home}" if port else home


def command(port: int | None = None) -> list[str]:
    """The daemon's, or with a port the HTTP server's."""
    try:
        *python, daemon = map(one_line, daemon_process.daemon_command())
        return [*python, *(["rawiki", "serve", f"--port={port}"] if port else [daemon])]
    except DaemonDown:
        raise Unavailable(
            "A service runs the daemon, and only the rawiki client is installed here. "
            "Run this command from the full install."
        ) from None


def environment(paths: Paths) -> dict[str, str]:
    values = {"RAWIKI_HOME": str(paths.home or "")}
    values |= {name: os.environ.get(name, "") for name in _FOLDER_VARIABLES}
    return {name: one_line(value) for name, value in values.items() if value}


def one_line(value: str) -> str:
    if any(category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in value):
        raise Unavailable(
            f"{value!r} holds a control character or is not UTF-8, so a service's file cannot "
            "hold it. Rename that folder."
        )
    return value


def fill(template: str, **fields: str) -> str:
    return files("rawiki.service").joinpath(template).read_text("utf-8").format(**fields)


def ask(*arguments: str) -> str:
    """Run one of the supervisor's programs, and give what it printed."""
    try:
        done = subprocess.run(
            arguments,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_SUPERVISOR_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise Unavailable(f"This system has no {arguments[0]}.") from None
    except subprocess.TimeoutExpired:
        raise Unavailable(f"`{' '.join(arguments)}` did not answer.") from None
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).split()).rstrip(".")
        raise Unavailable(f"`{' '.join(arguments)}` failed: {said}.")
    return done.stdout

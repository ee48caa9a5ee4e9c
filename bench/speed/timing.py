"""Timing a call or a command."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def seconds(action: Callable[..., object], *args: object, **options: object) -> float:
    began = time.perf_counter()
    action(*args, **options)
    return time.perf_counter() - began


def command_seconds(home: Path, *arguments: str) -> float:
    """A whole run of `rawiki`, its start included."""
    command = [str(Path(sys.executable).with_name("rawiki")), *arguments]
    environment = {"RAWIKI_HOME": str(home)}
    return seconds(subprocess.run, command, env=environment, check=True, capture_output=True)

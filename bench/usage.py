"""What a daemon and its workers take of the machine."""

from contextlib import suppress
from pathlib import Path

import psutil

_MEGABYTE = 2**20


def family(pid: int) -> list[psutil.Process]:
    daemon = psutil.Process(pid)
    members = [daemon, *daemon.children(recursive=True)]
    return [each for each in members if each.is_running()]


def megabytes(pid: int) -> float:
    """The sum of their resident sets, mapped files included."""
    total = 0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / _MEGABYTE


def cpu_seconds(pid: int) -> float:
    """With that of the children that have ended."""
    total = 0.0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def disk_megabytes(folder: Path) -> float:
    total = 0
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total / _MEGABYTE

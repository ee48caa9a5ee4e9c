"""Models for a test, and the processes that they start."""

from contextlib import closing

import msgspec
import psutil

from rawikid.models.service import Models
from rawikid.settings import Settings


def open_models(cache, on_progress=lambda progress: None, **sections):
    return closing(Models(msgspec.convert(sections, Settings), cache, on_progress))


def model_processes(name="models"):
    return [
        child
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE and f"rawiki-{name}" in child.cmdline()
    ]

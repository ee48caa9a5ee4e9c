"""Timing a call."""

import time
from collections.abc import Callable


def seconds(action: Callable[..., object], *args: object, **options: object) -> float:
    began = time.perf_counter()
    action(*args, **options)
    return time.perf_counter() - began

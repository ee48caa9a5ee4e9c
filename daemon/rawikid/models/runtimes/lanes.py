"""Threads that run a model: one set for those who wait, and one at low priority."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from rawikid.models.runtimes.runtime import Runtime
from rawikid.models.values import Floats

T = TypeVar("T")

# Low enough to yield to any normal thread, and not so low that a busy machine starves it.
BACKGROUND_NICENESS = 10
# Background work still moves when urgent calls never let up.
LONGEST_YIELD_SECONDS = 0.5
_MACOS_UTILITY_CLASS = 0x11


def lower_priority() -> None:
    """Of this thread alone."""
    if sys.platform == "darwin":
        ctypes.CDLL(None).pthread_set_qos_class_self_np(_MACOS_UTILITY_CLASS, 0)
    else:
        thread = os.PRIO_PROCESS, threading.get_native_id()
        os.setpriority(*thread, max(BACKGROUND_NICENESS, os.getpriority(*thread)))


class Lanes:
    def __init__(self, runtime: Runtime) -> None:
        self._batch = runtime.batch
        self._urgent = ThreadPoolExecutor(runtime.lanes, "urgent")
        self._background = ThreadPoolExecutor(runtime.lanes, "background", lower_priority)
        self._urgent_calls = 0
        self._calm = threading.Condition()

    def alone(self, run: Callable[[], Floats]) -> Floats:
        """Run on the caller's thread. No background batch starts meanwhile."""
        with self._calm:
            self._urgent_calls += 1
        try:
            return run()
        finally:
            with self._calm:
                self._urgent_calls -= 1
                self._calm.notify_all()

    def spread(
        self, run: Callable[[Sequence[T]], Floats], items: Sequence[T], urgent: bool
    ) -> Floats:
        """One row for each item, in their order."""

        def in_turn(batch: Sequence[T]) -> Floats:
            with self._calm:
                self._calm.wait_for(lambda: not self._urgent_calls, LONGEST_YIELD_SECONDS)
            return run(batch)

        batches = [items[at : at + self._batch] for at in range(0, len(items), self._batch)]
        if urgent:
            return self.alone(lambda: np.concatenate(list(self._urgent.map(run, batches))))
        return np.concatenate(list(self._background.map(in_turn, batches)))

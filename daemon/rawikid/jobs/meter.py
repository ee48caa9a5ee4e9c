"""Progress of long work, with an estimate of the time left."""

import time
from collections import deque
from collections.abc import Callable

from rawiki.protocol.envelope import Progress

# The estimate goes by this many steps, so it forgets a model's start or a laptop's sleep.
_STEPS = 30


class Meter:
    def __init__(self, task: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._task = task
        self._clock = clock
        self._done = 0
        self._steps = deque([(clock(), 0)], maxlen=_STEPS)

    def advance(self, kb: str, done: int, left: int, detail: str = "") -> Progress:
        self._done += done
        if done:
            self._steps.append((self._clock(), self._done))
        (then, before), (now, _) = self._steps[0], self._steps[-1]
        rate = (now - then) / (self._done - before) if self._done > before else None
        estimate = None if rate is None else round(rate * left, 1)
        return Progress(self._task, kb, self._done, self._done + left, estimate, detail)

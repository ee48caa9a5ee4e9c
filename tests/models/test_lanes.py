import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from rawikid.models.runtimes import lanes
from rawikid.models.runtimes.lanes import Lanes


def test_urgent_work_passes_a_running_batch_and_holds_the_next(monkeypatch):
    monkeypatch.setattr(lanes, "LONGEST_YIELD_SECONDS", 60)
    subject = Lanes(SimpleNamespace(batch=1, lanes=1))
    running, released, second = threading.Event(), threading.Event(), threading.Event()

    def background(batch):
        (running if batch == [1] else second).set()
        released.wait()
        return np.array([batch])

    def urgent(batch):
        released.set()
        return np.array([[second.wait(0.1)]])

    with ThreadPoolExecutor() as pool:
        slow = pool.submit(subject.spread, background, [1, 2], False)
        running.wait()
        assert subject.spread(urgent, ["query"], True).tolist() == [[False]]
        assert slow.result().tolist() == [[1], [2]]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a thread's niceness")
def test_only_background_work_runs_at_low_priority():
    def niceness(batch):
        return np.array([os.getpriority(os.PRIO_PROCESS, threading.get_native_id())])

    subject, own = Lanes(SimpleNamespace(batch=1, lanes=1)), niceness([])
    assert subject.spread(niceness, [1], False) == max(own, lanes.BACKGROUND_NICENESS)
    assert subject.spread(niceness, [1], True) == own

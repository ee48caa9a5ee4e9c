import os
import re
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from rawikid import process
from rawikid.process import Child, ChildKind, Died, LibraryError, Overdue, Pool, Supervisor
from tests.waiting import until

KIND = ChildKind("test-child", idle_seconds=60)


def run(code):
    return partial(exec, code, {})


@pytest.fixture
def child(monkeypatch):
    monkeypatch.setattr(process, "PULSE_SECONDS", 0.05)
    monkeypatch.setattr(process, "SILENT_PULSES", 1000)
    child = Child(KIND)
    yield child
    child.end()


def test_errors_arrive_without_their_libraries(child):
    with pytest.raises(ValueError, match="tea"):
        child.call(partial(int, "tea"), 60)
    with pytest.raises(LibraryError, match="JSONDecodeError: Expecting value"):
        child.call(run("import json; json.loads('')"), 60)
    assert child.call(partial(int, "3"), 60) == 3


def test_a_call_past_its_deadline_ends_the_child(child):
    with pytest.raises(Overdue):
        child.call(partial(time.sleep, 600), 0.1)
    with pytest.raises(Died):
        child.call(os.getpid, 60)


def test_each_report_renews_the_deadline(child):
    child.call(os.getpid, 60)
    seen = []
    steps = "for n in range(15): time.sleep(0.1); p.reporter()(n)"
    child.call(run(f"import time, rawikid.process as p\n{steps}"), 1, on_report=seen.append)
    assert seen == list(range(15))


def test_a_silent_child_is_ended_and_a_busy_one_is_not(child, monkeypatch):
    pid = child.call(os.getpid, 60)
    monkeypatch.setattr(process, "SILENT_PULSES", 10)
    # A match that fails slowly holds the interpreter lock, and so sends no pulse.
    assert child.call(partial(re.fullmatch, "(a+)+", "a" * 24 + "b"), 600) is None
    psutil.Process(pid).suspend()
    with pytest.raises(Died):
        child.call(os.getpid, 600)


def test_an_idle_child_ends_and_the_next_call_starts_another():
    with closing(Supervisor(ChildKind("test-child", idle_seconds=0.2))) as supervisor:
        first = supervisor.child().call(os.getpid, 60)
        until(lambda: not psutil.pid_exists(first))
        assert supervisor.child().call(os.getpid, 60) != first
    with pytest.raises(Died):
        supervisor.child()


def test_a_call_that_is_given_up_takes_its_child_with_it():
    def give_up(child):
        raise KeyboardInterrupt

    with closing(Pool(KIND, 2)) as pool:
        first = pool.call(os.getpid, 60)
        assert pool.call(os.getpid, 60) == first
        with pytest.raises(KeyboardInterrupt):
            pool.call(partial(time.sleep, 600), 600, give_up)
        assert not psutil.pid_exists(first)


def test_a_child_dies_with_its_daemon():
    script = "from rawikid.process import *; Child(ChildKind('c', 600)); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as daemon:
        daemon.stdout.readline()
        [child] = psutil.Process(daemon.pid).children()
        daemon.kill()

    def gone():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert until(gone)

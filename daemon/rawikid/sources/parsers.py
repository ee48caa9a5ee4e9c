"""Parser workers, held to a time and a memory limit."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from multiprocessing import Pipe

import msgspec
import psutil

from rawikid.settings import MEGABYTE, Limits
from rawikid.sources.document import SourceError
from rawikid.sources.extract.refusals import past_limit
from rawikid.sources.worker import Advanced, Failed, Job, Parsed, Report

# macOS does not enforce a memory rlimit, so memory is watched. Little can be taken in this time.
_WATCH_SECONDS = 0.05
# Long enough to serve a folder that is being copied in, file by file.
IDLE_SECONDS = 10.0
# At least two, so that a parser that hangs does not hold up a preview or another base.
_MOST_WORKERS = min(4, max(2, os.cpu_count() or 1))
_NICENESS = 5

_decode_report = msgspec.msgpack.Decoder(Report).decode


class _Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "rawikid.sources.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Ctrl-C at the daemon's terminal is not a parser's crash.
            )
        with suppress(OSError):
            own = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, self.process.pid, own + _NICENESS)

    def run(self, data: bytes, job: Job) -> Parsed | Failed:
        """Raises `SourceError` if the worker is past a limit or dead, and so of no further use."""
        try:
            self._connection.send_bytes(msgspec.msgpack.encode(job))
            self._connection.send_bytes(data)
            while isinstance(report := self._next_report(job.limits), Advanced):
                pass
        except (EOFError, OSError, psutil.Error):
            raise self._death() from None
        return report

    def _next_report(self, limits: Limits) -> Report:
        deadline = time.monotonic() + limits.parse_seconds
        while not self._connection.poll(min(_WATCH_SECONDS, limits.parse_seconds)):
            used = psutil.Process(self.process.pid).memory_info().rss
            if used > limits.parse_memory_mb * MEGABYTE:
                what = f"Reading the file takes more than {limits.parse_memory_mb} MB of memory"
                raise past_limit("parser_memory", what, "parse_memory_mb")
            if time.monotonic() > deadline:
                what = f"Reading the file takes more than {limits.parse_seconds:g} seconds"
                raise past_limit("parser_timeout", what, "parse_seconds")
        report: Report = _decode_report(self._connection.recv_bytes())
        return report

    def _death(self) -> SourceError:
        self.end()
        # SIGKILL and SIGTERM come from outside, so they say nothing about the file.
        if self.process.returncode in (-9, -15):
            return SourceError("unreadable", "The parser was stopped. The file will be read again.")
        status = self.process.returncode
        return SourceError("parser_crashed", f"The parser crashed on this file (status {status}).")

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self._connection.close()
        if self.process.stdin:
            self.process.stdin.close()


class Parsers:
    """Starts workers as threads need them, and ends them when idle."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._slots = threading.Semaphore(_MOST_WORKERS)
        self._lock = threading.Lock()
        self._idle: dict[_Worker, threading.Timer] = {}
        self._busy: set[_Worker] = set()

    def parse(self, data: bytes, job: Job) -> Parsed | Failed:
        with self._slots:
            worker = self._take()
            try:
                return worker.run(data, job)
            except SourceError as error:
                worker.end()
                return Failed(error.code, error.message)
            finally:
                self._give_back(worker)

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                worker, timer = self._idle.popitem()
                timer.cancel()
                if worker.process.poll() is None:
                    break
                worker.end()
            else:
                worker = _Worker()
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: _Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if worker.process.returncode is None:
                timer = threading.Timer(self._idle_seconds, self._retire, [worker])
                timer.daemon = True
                self._idle[worker] = timer
                timer.start()

    def _retire(self, worker: _Worker) -> None:
        with self._lock:
            if timer := self._idle.pop(worker, None):
                timer.cancel()
                worker.end()

    def close(self) -> None:
        """Ends every worker now. A file that is being parsed fails as `unreadable`."""
        with self._lock:
            idle = list(self._idle)
            for worker in self._busy:
                worker.process.kill()
        for worker in idle:
            self._retire(worker)

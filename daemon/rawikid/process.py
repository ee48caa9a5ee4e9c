"""Child processes under supervision: the one way in which the daemon runs work outside itself.

A child is a fresh interpreter that runs module-level functions, each call on a thread of its own.
It is ended when a call passes its deadline, when it falls silent, and when it has been idle. It
exits when the daemon does, however that ends.
"""

import itertools
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import ContextVar
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NoReturn, TypeVar

import msgspec
import psutil

from rawikid.memory import collect_rarely

T = TypeVar("T")
# Called again and again while a call waits. What it raises, the call raises.
Watch = Callable[[], object]

# A child that neither sends its pulse nor uses the processor for this many is stopped or stuck.
# They are counted and not timed, so that a daemon that was itself held up blames no child.
SILENT_PULSES = 10
PULSE_SECONDS = 1.0
# Little memory can be taken, and little patience lost, in this time.
WATCH_SECONDS = 0.05
# The SDKs would send what these name to whichever server is set.
_AMBIENT = ("OPENAI_", "ANTHROPIC_")
_REASON_CHARS = 300
_PULSE, _REPORT, _RESULT, _ERROR = range(4)

_send_report: ContextVar[Callable[[object], None]] = ContextVar("report", default=lambda _: None)


class ChildKind(msgspec.Struct, frozen=True):
    """`name` shows in `ps`. A `quiet` child's standard error goes nowhere."""

    name: str
    idle_seconds: float
    environment: dict[str, str] = {}
    niceness: int = 0
    quiet: bool = False


class Died(Exception):
    """The child ended before it answered. A negative `status` is a signal."""

    def __init__(self, status: int | None) -> None:
        super().__init__(f"its process ended with status {status}")
        self.status = status


class Overdue(Exception):
    """The call passed its deadline, and the child was ended for it."""


class LibraryError(Exception):
    """Stands for an error whose own class the daemon would have to import."""


class _Call(msgspec.Struct):
    future: Future[Any]
    seconds: float
    deadline: float
    on_report: Callable[[Any], object] | None


class Child:
    """One process, from its start to its end. Safe to call from many threads at once."""

    def __init__(self, kind: ChildKind) -> None:
        self._kind = kind
        self._connection, theirs = Pipe()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_AMBIENT)}
        code = f"import {__name__} as p; p.serve({theirs.fileno()}, {kind.niceness})"
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", code, kind.name],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL if kind.quiet else None,
                # The pool of OpenBLAS would spin while idle, at normal priority.
                env=inherited | {"OPENBLAS_NUM_THREADS": "1"} | kind.environment,
                start_new_session=True,  # Ctrl-C at the daemon's terminal is for the daemon
            )
        self._usage = psutil.Process(self._process.pid)
        self._lock = threading.Lock()
        self._calls: dict[int, _Call] = {}
        self._numbers = itertools.count()
        self._used = time.monotonic()
        self._silence = 0
        self._ending = threading.Event()
        # On a thread of its own, so that a child that does not read blocks no caller.
        self._sender = ThreadPoolExecutor(1, kind.name)
        self._listener = threading.Thread(target=self._listen, name=kind.name, daemon=True)
        self._listener.start()
        threading.Thread(target=self._supervise, name=kind.name, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._ending.is_set()

    def keep(self) -> bool:
        """Start its idle time anew. False if it has ended."""
        with self._lock:
            self._used = time.monotonic()
            return self.alive

    def memory(self) -> int:
        with suppress(psutil.Error):
            return int(self._usage.memory_info().rss)
        return 0

    def call(
        self,
        work: Callable[[], T],
        seconds: float,
        watch: Watch | None = None,
        on_report: Callable[[Any], object] | None = None,
    ) -> T:
        """Raises what `work` raises, `Overdue` or `Died`. Each report renews the deadline."""
        call = _Call(Future(), seconds, time.monotonic() + seconds, on_report)
        data = pickle.dumps((number := next(self._numbers), work))
        with self._lock:
            if not self.alive:
                raise Died(self._process.returncode)
            self._calls[number] = call
            self._sender.submit(self._connection.send_bytes, data)
        while watch and not wait([call.future], WATCH_SECONDS).done:
            watch()
        result: T = call.future.result()
        return result

    def end(self) -> None:
        self._ending.set()
        self._process.kill()
        self._listener.join()

    def _listen(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    self._deliver(*self._connection.recv())
        finally:
            with self._lock:
                self._ending.set()
            self._process.kill()
            status = self._process.wait()
            self._sender.shutdown(cancel_futures=True)
            self._connection.close()
            for call in self._calls.values():
                late = time.monotonic() > call.deadline
                overdue = Overdue(f"its process gave no answer in {call.seconds:g} s")
                call.future.set_exception(overdue if late else Died(status))

    def _deliver(self, what: int, number: int, value: Any) -> None:
        self._silence = 0
        if what == _REPORT:
            call = self._calls[number]
            call.deadline = time.monotonic() + call.seconds
            if call.on_report:
                call.on_report(value)
        elif what != _PULSE:
            with self._lock:
                future, self._used = self._calls.pop(number).future, time.monotonic()
            future.set_result(value) if what == _RESULT else future.set_exception(value)

    def _supervise(self) -> None:
        worked = 0.0
        while not self._ending.wait(min(PULSE_SECONDS, self._kind.idle_seconds)):
            # A library that holds the interpreter lock sends no pulse, but shows in this.
            with suppress(psutil.Error):
                before, worked = worked, sum(self._usage.cpu_times()[:2])
                self._silence = 0 if worked > before else self._silence + 1
            silent = self._silence * min(1, self._kind.idle_seconds / PULSE_SECONDS) > SILENT_PULSES
            with self._lock:
                idle_end = self._used + self._kind.idle_seconds
                due = min((call.deadline for call in self._calls.values()), default=idle_end)
                if silent or time.monotonic() > due:
                    self._ending.set()
        self._process.kill()


class Supervisor:
    """Keeps one child at hand: started when it is needed, and replaced when it has ended."""

    def __init__(self, kind: ChildKind) -> None:
        self._kind = kind
        self._lock = threading.Lock()
        self._child: Child | None = None
        self._closed = False

    def child(self) -> Child:
        with self._lock:
            if self._closed:
                raise Died(None)
            if not (self._child and self._child.keep()):
                self._child = Child(self._kind)
            return self._child

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._child:
            self._child.end()


class Pool:
    """Up to `size` children, with one call in each. A call that is given up ends its child."""

    def __init__(self, kind: ChildKind, size: int) -> None:
        self._all = [Supervisor(kind) for _ in range(size)]
        # The last one used is taken first, so that the others come to rest.
        self._free: queue.LifoQueue[Supervisor] = queue.LifoQueue()
        for supervisor in self._all:
            self._free.put(supervisor)

    def call(
        self,
        work: Callable[[], T],
        seconds: float,
        watch: Callable[[Child | None], object] = lambda child: None,
    ) -> T:
        """As `Child.call`. `watch` gets the child, or None while the call waits for its turn."""

        def watched() -> None:
            try:
                watch(child)
            except BaseException:
                child.end()
                raise

        while True:
            try:
                supervisor = self._free.get(timeout=WATCH_SECONDS)
                break
            except queue.Empty:
                watch(None)
        try:
            child = supervisor.child()
            return child.call(work, seconds, watched)
        finally:
            self._free.put(supervisor)

    def close(self) -> None:
        for supervisor in self._all:
            supervisor.close()


def reporter() -> Callable[[object], None]:
    """In a child: the function by which any thread tells the caller that its work moves on."""
    return _send_report.get()


def error_summary(error: BaseException) -> str:
    """The libraries' errors run to pages."""
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:_REASON_CHARS]}".rstrip(".: ")


def serve(descriptor: int, niceness: int) -> NoReturn:
    """A child's whole life."""
    os.nice(niceness)
    collect_rarely()
    os.set_inheritable(descriptor, False)
    connection, sending = Connection(descriptor), threading.Lock()

    def send(what: int, number: int = 0, value: object = None) -> None:
        with sending, suppress(OSError):
            connection.send((what, number, value))

    def pulse() -> None:
        while True:
            send(_PULSE)
            time.sleep(PULSE_SECONDS)

    def answer(number: int, work: Callable[[], object]) -> None:
        _send_report.set(lambda value: send(_REPORT, number, value))
        try:
            send(_RESULT, number, work())
        except BaseException as error:  # a panic in a Rust library is no Exception
            send(_ERROR, number, _portable(error))

    threading.Thread(target=pulse, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            threading.Thread(target=answer, args=connection.recv(), daemon=True).start()
    os._exit(0)


def _portable(error: BaseException) -> Exception:
    if isinstance(error, Exception) and type(error).__module__.startswith(("builtins", "rawiki")):
        with suppress(Exception):
            pickle.loads(pickle.dumps(error))
            return error
    return LibraryError(error_summary(error))

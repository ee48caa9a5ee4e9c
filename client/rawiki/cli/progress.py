"""Long work on stderr: one live line in a terminal, and a plain line now and then elsewhere."""

import sys
import threading
import time
from collections.abc import Callable
from itertools import cycle

from rawiki.cli.layout import cut, width_of
from rawiki.cli.phrases import duration
from rawiki.cli.terminal import Part, columns, cyan, dim, has_colour, is_terminal, render, write
from rawiki.protocol.envelope import Progress

_QUIET_SECONDS = 0.5  # work that ends sooner needs no report
_PLAIN_LINE_SECONDS = 5  # often enough to follow, and seldom enough for a log
_ENOUGH_TO_JUDGE = 0.01  # before this share is done, an estimate can be days off
_CURRENT_SECONDS = 1.5  # a task that has not been reported for this long is over
_BAR_CELLS = 20
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAME_SECONDS = 0.1
_ERASE_REST = "\x1b[K"
# Each task waits for those above it, so of several that run, the first is the one to show.
_VERBS = {
    "scan": "Scanning",
    "learn": "Learning",
    "download": "Downloading",
    "export": "Exporting",
    "compile": "Compiling",
    "embed": "Embedding",
}
_RANKS = {task: rank for rank, task in enumerate(_VERBS)}


def describe(progress: Progress) -> str:
    verb = _VERBS.get(progress.task, progress.task.capitalize())
    if progress.task == "export" and progress.kb is None:
        return f"Preparing the model, once ({progress.detail})"
    facts = []
    if progress.task == "download" and progress.total:
        facts.append(f"{progress.done / 1e6:,.0f} of {progress.total / 1e6:,.0f} MB")
    elif progress.total:
        facts.append(f"{progress.done:,} of {progress.total:,}")
    elif progress.done:
        facts.append(f"{progress.done:,}")
    if progress.seconds_left and progress.done >= (progress.total or 0) * _ENOUGH_TO_JUDGE:
        facts.append(f"about {duration(progress.seconds_left)} left")
    text = f"{verb} {progress.kb}" if progress.kb else verb
    text += f": {', '.join(facts)}" if facts else ""
    return f"{text} ({progress.detail})" if progress.detail else text


class ProgressDisplay:
    """Shows that work goes on, from now until `end`, and how far it is where that is known."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._started = clock()
        self._latest = Progress("working")
        self._heard = self._started
        self._printed: dict[tuple[str, str | None], tuple[float, str]] = {}
        self._ended = threading.Event()
        self._animation: threading.Thread | None = None
        if is_terminal(sys.stderr):
            self._animation = threading.Thread(target=self._animate, daemon=True)
            self._animation.start()

    def show(self, progress: Progress) -> None:
        now = self._clock()
        rank, shown = (_RANKS.get(each.task, len(_RANKS)) for each in (progress, self._latest))
        if rank > shown and now - self._heard < _CURRENT_SECONDS:
            return
        self._latest, self._heard = progress, now
        if self._animation or now - self._started < _QUIET_SECONDS:
            return
        key, text = (progress.task, progress.kb), describe(progress)
        when, said = self._printed.get(key, (-_PLAIN_LINE_SECONDS, ""))
        if text != said and now - when >= _PLAIN_LINE_SECONDS:
            self._printed[key] = now, text
            write(sys.stderr, [render(text, colour=False), "\n"])

    def end(self) -> None:
        self._ended.set()
        if self._animation:
            self._animation.join()

    def _animate(self) -> None:
        if self._ended.wait(_QUIET_SECONDS):
            return
        for frame in cycle(_SPINNER):
            line = live_line(self._latest, frame, (columns(sys.stderr) or 80) - 1)
            write(sys.stderr, ["\r", render(line, colour=has_colour(sys.stderr)), _ERASE_REST])
            if self._ended.wait(_FRAME_SECONDS):
                break
        write(sys.stderr, ["\r", _ERASE_REST])


def live_line(progress: Progress, frame: str, width: int) -> list[Part]:
    line: list[Part] = [cyan(frame), " "]
    if progress.total and width > 3 * _BAR_CELLS:
        filled = _BAR_CELLS * min(progress.done, progress.total) // progress.total
        line += [cyan("━" * filled), dim("─" * (_BAR_CELLS - filled)), " "]
    return [*line, cut(describe(progress), width - width_of(line))]

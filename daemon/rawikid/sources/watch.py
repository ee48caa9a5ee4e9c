"""Watching the folders of one base, and saying which paths are worth a scan."""

import errno
import logging
import os
import threading
from collections.abc import Callable

import structlog
import watchfiles

from rawiki.protocol.daemon import Problem
from rawikid.bases.layout import Layout, within
from rawikid.files import DRAFT_PREFIX
from rawikid.settings import WatchSettings
from rawikid.sources.ignore import IGNORE_FILE
from rawikid.sources.scan import printable
from rawikid.text.plain import folded

log = structlog.get_logger()
logging.getLogger("watchfiles").setLevel(logging.WARNING)

_STEP_MS = 50
# How often to look whether a folder was replaced, which leaves a watcher alive and deaf.
_CHECK_MS = 2000
# Past this many events at once, one scan of everything is cheaper.
_MANY_EVENTS = 300
# Polling rounds before the next try at real watches.
_POLLS = 12
_NOISE = ("/.git/", "/.rawiki/", f"/{DRAFT_PREFIX}")

_EXHAUSTED = Problem(
    "watch_limit",
    "The system has no file watches left, so this base is polled.",
    "Raise fs.inotify.max_user_watches and fs.inotify.max_user_instances with sysctl.",
)


def _identities(layout: Layout) -> dict[str, object]:
    """What each folder is now: it differs once one is replaced, unplugged or locked."""
    found: dict[str, object] = {}
    for name in (*layout.folders.values(), layout.root / IGNORE_FILE):
        try:
            status = os.stat(name)
        except OSError:
            continue
        edited = status.st_mtime_ns if name.name == IGNORE_FILE else 0
        found[str(name)] = (status.st_dev, status.st_ino, status.st_mode, edited)
    return found


def scopes_of(layout: Layout, names: set[str]) -> set[str]:
    """The paths to scan for events on these absolute names."""
    tops = {os.path.realpath(top): prefix for prefix, top in layout.folders.items()}
    scopes = set()
    for name in names:
        top = max((top for top in tops if within(name, top)), key=len, default=None)
        if top is None and any(within(folded(name), folded(one)) for one in tops):
            return {""}  # the base was registered in another case than the disk has
        if top is None or any(noise in name[len(top) :] for noise in _NOISE):
            continue
        if not any(within(name, fence) and fence.startswith(f"{top}/") for fence in layout.fenced):
            path = tops[top] + name[len(top) :].removesuffix(f"/{IGNORE_FILE}")
            scopes.add(path if printable(path) == path else "")
    return {""} if len(scopes) > _MANY_EVENTS else scopes


class Watcher:
    def __init__(
        self,
        layout: Callable[[], Layout],
        settings: Callable[[], WatchSettings],
        on_change: Callable[[set[str]], None],
        on_problem: Callable[[Problem | None], None],
    ) -> None:
        self._layout = layout
        self._settings = settings
        self._on_change = on_change
        self._on_problem = on_problem
        self._closed = threading.Event()
        threading.Thread(target=self._run, name="watch", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        while not self._closed.is_set():
            if self._settings().force_polling:
                self._poll(1)
                continue
            try:
                self._watch()
            except Exception as error:  # such as a name that is not UTF-8
                exhausted = _is_exhaustion(error)
                log.info("watch failed", error=printable(str(error)))
                self._on_problem(_EXHAUSTED if exhausted else None)
                self._on_change({""})
                # Told to pass over a locked folder, watchfiles silently stops at any error.
                if exhausted or isinstance(error, PermissionError):
                    self._poll(_POLLS)
                else:
                    self._closed.wait(1)

    def _poll(self, rounds: int) -> None:
        for _ in range(rounds):
            if not self._closed.wait(self._settings().poll_seconds):
                self._on_change({""})

    def _watch(self) -> None:
        """Watch until the folders are other ones than at the start, or more."""
        seen = _identities(self._layout())
        folders = {os.path.realpath(name) for name in seen if os.path.isdir(name)}
        if not folders:
            self._on_change({""})
            self._closed.wait(_CHECK_MS / 1000)
            return
        grown = False
        for round_, changes in enumerate(
            watchfiles.watch(
                *folders,
                watch_filter=None,
                debounce=4 * _STEP_MS,
                step=_STEP_MS,
                stop_event=self._closed,
                rust_timeout=_CHECK_MS,
                yield_on_timeout=True,
                force_polling=False,
            )
        ):
            layout, names = self._layout(), {name for _, name in changes}
            if round_ == 0:  # catch what happened before the watches stood
                self._on_problem(None)
                self._on_change({""})
            elif scopes := scopes_of(layout, names):
                self._on_change(scopes)
            deleted = {name for change, name in changes if change == watchfiles.Change.deleted}
            if _identities(layout) != seen or deleted & folders or self._settings().force_polling:
                self._on_change({""})
                return
            # A new folder for which no watch is left raises nothing. Starting anew does.
            if grown and not changes:
                return
            added = {name for change, name in changes if change == watchfiles.Change.added}
            grown = grown or bool(scopes_of(layout, set(filter(os.path.isdir, added))))


def _is_exhaustion(error: Exception) -> bool:
    # watchfiles passes these on as text alone.
    said = str(error).lower()
    return "limit reached" in said or any(
        os.strerror(code).lower() in said for code in (errno.ENOSPC, errno.EMFILE)
    )

"""Watching the folders of all bases, and saying which paths are worth a scan."""

import errno
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from os.path import dirname, isdir

import structlog
from watchfiles import Change
from watchfiles._rust_notify import RustNotify

from rawiki.protocol.daemon import Problem
from rawikid.bases.layout import Layout, within
from rawikid.files import DRAFT_PREFIX
from rawikid.settings import WatchSettings
from rawikid.sources.ignore import IGNORE_FILE
from rawikid.sources.scan import printable
from rawikid.text.plain import folded

log = structlog.get_logger()

_STEP_MS = 50
# A new base waits this long at most for its watches.
_ROUND_MS = 250
# How often to look whether a folder was replaced, which leaves a watcher alive and deaf.
_CHECK_SECONDS = 2
# More bases than this take turns at that.
_CHECKED_BASES = 10
# So many bases are tried at once. Each takes one of the 128 inotify instances that a user has.
_TRIALS = 16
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


def _identities(names: Iterable[str]) -> dict[str, object]:
    """What each folder is now: it differs once one is replaced, unplugged or locked."""
    found: dict[str, object] = {}
    for name in names:
        try:
            status = os.stat(name)
        except OSError:
            found[name] = None
        else:
            edited = status.st_mtime_ns if name.endswith(IGNORE_FILE) else 0
            found[name] = (status.st_dev, status.st_ino, status.st_mode, edited)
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


@dataclass(eq=False)
class Watched:
    """One base. It is `polled` for some rounds, or has the `folders` that it had when `seen`."""

    layout: Callable[[], Layout]
    on_change: Callable[[set[str]], None]
    on_problem: Callable[[Problem | None], None]
    polled: int = 0
    seen: dict[str, object] | None = None
    place: object = None
    folders: frozenset[str] = frozenset()
    added: set[str] = field(default_factory=set)


class Watcher:
    """One thread and one set of watches for all bases, so an idle base costs next to nothing."""

    def __init__(self, settings: Callable[[], WatchSettings]) -> None:
        self.bases: dict[str, Watched] = {}
        self._settings = settings
        self._watch: RustNotify | None = None
        self._folders: set[str] = set()
        self._last_poll = self._last_check = 0.0
        self._checks = 0
        self._closed = threading.Event()
        threading.Thread(target=self._run, name="watch", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        while not self._closed.is_set():
            bases = list(self.bases.values())
            try:
                self._poll_and_check(bases)
                self._renew(bases)
                self._pass_on(bases, _ROUND_MS)
            except Exception as error:  # such as a name that is not UTF-8, in any base
                log.info("watch failed", error=printable(str(error)))
                self._stop()
                for base in bases:
                    base.seen, base.folders = None, frozenset()
                self._closed.wait(1)
        self._stop()

    def _poll_and_check(self, bases: list[Watched]) -> None:
        now, settings = time.monotonic(), self._settings()
        if now - self._last_poll >= settings.poll_seconds:
            self._last_poll = now
            for base in bases:
                if base.polled:
                    base.polled -= 1
                    base.on_change({""})
        if now - self._last_check >= _CHECK_SECONDS:
            self._last_check, self._checks = now, self._checks + 1
            turns = 1 + len(bases) // _CHECKED_BASES
            for base in bases[self._checks % turns :: turns]:
                if settings.force_polling or not _is_watched_whole(base):
                    base.seen = None

    def _renew(self, bases: list[Watched]) -> None:
        """A base is tried alone first, so that one that cannot be watched spoils no other."""
        waiting = [base for base in bases if base.seen is None and not base.polled]
        with ExitStack() as trials:
            joined = [base for base in waiting[:_TRIALS] if self._try(base, trials)]
        folders = {folder for base in bases for folder in base.folders}
        if joined or folders != self._folders:
            try:
                new = _watch(folders)  # while the old ones stand, or an event might be missed
                self._pass_on(bases, 1)
            except OSError:  # there is no room for both
                self._stop()
                self._closed.wait(_STEP_MS / 1000)
                new, joined = _watch(folders), [base for base in bases if base.folders]
            self._stop()
            self._watch, self._folders = new, folders
        for base in joined:  # catch what happened before the watches stood
            base.on_problem(None)
            base.on_change({""})

    def _try(self, base: Watched, trials: ExitStack) -> bool:
        if base.folders:  # its old watches go first, since they may take the room
            base.folders = frozenset()
            return False
        if self._settings().force_polling:
            base.polled = 1
            return False
        layout = base.layout()
        seen = _identities(map(str, [*layout.folders.values(), layout.root / IGNORE_FILE]))
        folders = frozenset(os.path.realpath(name) for name in seen if isdir(name))
        try:
            trials.enter_context(_watch(folders))
        except Exception as error:
            exhausted = _is_exhaustion(error)
            log.info("watch failed", error=printable(str(error)))
            base.on_problem(_EXHAUSTED if exhausted else None)
            base.on_change({""})
            # Told to pass over a locked folder, watchfiles silently stops at any error.
            base.polled = _POLLS if exhausted or isinstance(error, PermissionError) else 1
            return False
        base.seen, base.place, base.folders = seen, (layout.root, layout.outside), folders
        return True

    def _pass_on(self, bases: list[Watched], wait_ms: int) -> None:
        if self._watch is None:
            self._closed.wait(wait_ms / 1000)
            return
        events = self._watch.watch(4 * _STEP_MS, min(_STEP_MS, wait_ms), wait_ms, None)
        if isinstance(events, str):
            return
        keyed = [(f"{folded(name)}/", change, name) for change, name in events]
        for base in bases:
            tops = tuple(f"{folded(folder).rstrip('/')}/" for folder in base.folders)
            if own := [(change, name) for key, change, name in keyed if key.startswith(tops)]:
                _tell(base, own)

    def _stop(self) -> None:
        if self._watch:
            self._watch.close()
        self._watch, self._folders = None, set()


def _watch(folders: Iterable[str]) -> RustNotify:
    """Unlike `watchfiles.watch`, this has set its watches when it returns."""
    return RustNotify(list(folders), False, False, _ROUND_MS, True, False)


def _tell(base: Watched, events: list[tuple[int, str]]) -> None:
    if scopes := scopes_of(base.layout(), {name for _, name in events}):
        base.on_change(scopes)
    if any(change == Change.deleted and name in base.folders for change, name in events):
        base.seen = None
    base.added |= {name for change, name in events if change == Change.added and isdir(name)}


def _is_watched_whole(base: Watched) -> bool:
    added, base.added = base.added, set()
    if added:
        try:  # A new folder for which no watch is left raises nothing. Watching it anew does.
            _watch(name for name in added if dirname(name) not in added and isdir(name)).close()
        except Exception:
            return False
    layout = base.layout()
    return base.place == (layout.root, layout.outside) and _identities(base.seen or ()) == base.seen


def _is_exhaustion(error: Exception) -> bool:
    # watchfiles passes these on as text alone.
    said = str(error).lower()
    return "limit reached" in said or any(
        os.strerror(code).lower() in said for code in (errno.ENOSPC, errno.EMFILE)
    )

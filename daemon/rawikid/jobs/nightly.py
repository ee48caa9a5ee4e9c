"""The nightly run: a learn for each base, then its compiles and its upkeep."""

import time
from collections.abc import Callable

import structlog

from rawiki.errors import RawikiError
from rawiki.protocol.daemon import NightlyState
from rawikid.jobs import requested
from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.open_bases import OpenBases
from rawikid.jobs.services import timestamp
from rawikid.jobs.window import Night, last_night, next_night

log = structlog.get_logger()

# How long a base may take new sources when it catches up outside the window.
_CATCH_UP_SECONDS = 3600
# A longer gap between two checks, in check intervals, means that the machine slept.
_SLEPT_INTERVALS = 1.5


class Nightly:
    """`check` compares the clock with stored marks, so missing a check loses nothing."""

    def __init__(self, open_bases: OpenBases, clock: Callable[[], float] = time.time) -> None:
        self._open_bases = open_bases
        self._clock = clock
        self._checked = self._awake_since = clock()

    def check(self) -> None:
        settings, now = self._open_bases.services.settings.nightly, self._clock()
        if now - self._checked > _SLEPT_INTERVALS * settings.check_minutes * 60:
            self._awake_since = now
        night = last_night(now, settings)
        rested = now - self._awake_since >= settings.catch_up_delay_minutes * 60
        for base in self._open_bases.all():
            if now >= night.closes and base.mark("night learned") is None:
                # A base that is new today has missed no night.
                base.set_mark("night learned", night.date.isoformat())
                base.set_mark("night kept", night.date.isoformat())
            if not base.paused and (now < night.closes or (settings.catch_up and rested)):
                self._run(base, night, now)
        self._checked = self._clock()

    def state(self, base: OpenBase) -> NightlyState:
        settings, now = self._open_bases.services.settings.nightly, self._clock()
        night, mark = last_night(now, settings), base.mark("night learned")
        owed = not night.is_marked(mark) and (now < night.closes or (settings.catch_up and mark))
        next_check = max(self._checked + settings.check_minutes * 60, now)
        return NightlyState(
            last_run=base.mark("night time"),
            last_result=base.mark("night result") or "",
            next_run=timestamp(next_check if owed else next_night(now, settings).opens),
        )

    def _run(self, base: OpenBase, night: Night, now: float) -> None:
        if not night.is_marked(base.mark("night learned")):
            self._learn(base, night, now)
        if now < night.closes:
            base.compile_until = night.closes
        if not night.is_marked(base.mark("night kept")):
            if now >= night.closes:
                base.compile_until = now + _CATCH_UP_SECONDS
            base.schedule("plan")
            base.schedule("upkeep")
            base.set_mark("night kept", night.date.isoformat())
        base.services.queue.stir()

    def _learn(self, base: OpenBase, night: Night, now: float) -> None:
        failure, result = None, "auto_learn is off"
        if base.record.auto_learn:
            try:
                report = requested.learn(base, False, lambda done: requested.await_work(base, done))
                failure = report.error
                result = (
                    f"{report.added} added, {report.updated} updated, {report.removed} removed, "
                    f"{len(report.failed)} failed"
                )
            except RawikiError as error:
                failure = error.message
        if failure is None:
            base.set_mark("night learned", night.date.isoformat())
        result = f"failed: {failure}" if failure else result
        base.set_mark("night time", timestamp(now))
        base.set_mark("night result", result)
        base.emit("nightly", message=result)
        log.info("nightly learn", kb=base.name, result=result)

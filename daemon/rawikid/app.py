"""Wires the parts together, and runs them until a signal or a request says stop."""

import datetime
import signal
import threading
from contextlib import suppress

import structlog
from apscheduler.schedulers.background import BackgroundScheduler

from rawiki.errors import InvalidSettings
from rawiki.paths import Paths
from rawiki.protocol.daemon import Problem
from rawiki.protocol.envelope import USER
from rawiki.protocol.events import Event
from rawiki.version import __version__
from rawikid.bases.registry import Registry
from rawikid.jobs.leases import Leases
from rawikid.jobs.nightly import Nightly
from rawikid.jobs.open_bases import OpenBases
from rawikid.jobs.services import Services, timestamp
from rawikid.jobs.workers import Workers
from rawikid.logs import configure_logs
from rawikid.server.caller import Parts
from rawikid.server.calls import Answering
from rawikid.server.loop import Loop
from rawikid.server.notify import Notifier
from rawikid.settings import MEGABYTE, Settings, load_settings

log = structlog.get_logger()

# How long running work gets to end at a stop. Cutting it off loses nothing.
_LAST_WORK_SECONDS = 3
# The first nightly check comes after a minute, not half an hour.
_FIRST_CHECK_SOONER = 30


class App:
    def __init__(self, paths: Paths, settings: Settings) -> None:
        self._paths = paths
        self._notifier = Notifier()
        self._reloading = threading.Lock()
        request_bytes = settings.limits.request_mb * MEGABYTE
        self._loop = Loop(paths, request_bytes)
        self._services = Services(paths, settings, self._loop.publish)
        self._open_bases = open_bases = OpenBases(Registry(paths), self._services)
        # It only ticks, so it needs no time zone: the nightly check reads the local clock itself.
        self._scheduler = BackgroundScheduler(
            timezone=datetime.UTC, job_defaults={"misfire_grace_time": None, "coalesce": True}
        )
        self._parts = Parts(
            open_bases=open_bases,
            workers=Workers(open_bases),
            nightly=Nightly(open_bases),
            leases=Leases(),
            started=timestamp(),
            request_bytes=request_bytes,
            reload=self._reload,
            stop=self._loop.stop,
            serve_owners=self._serve_owners,
            owners_changed=self._owners_changed,
        )

    def run(self) -> None:
        signal.set_wakeup_fd(self._loop.wake_descriptor, warn_on_full_buffer=False)
        signal.signal(signal.SIGTERM, lambda *_: self._loop.stop())
        signal.signal(signal.SIGINT, lambda *_: self._loop.stop())
        signal.signal(signal.SIGHUP, lambda *_: self._reload_aside())
        self._serve_owners()
        self._open_bases.sync()
        self._parts.workers.start()
        self._scheduler.start()
        self._schedule(self._services.settings)
        log.info("started", version=__version__, bases=len(self._open_bases.all()))
        self._loop.run(lambda frame: Answering(self._parts, frame), self._notifier.tick)
        self._close()

    def _close(self) -> None:
        self._notifier.send("STOPPING=1")
        self._scheduler.shutdown(wait=False)
        self._services.close()
        self._loop.close(patience=1)
        if self._parts.workers.join(_LAST_WORK_SECONDS):
            self._open_bases.close()
        self._services.store.close()
        log.info("stopped")

    def _schedule(self, settings: Settings) -> None:
        check = settings.nightly.check_minutes * 60
        now = datetime.datetime.now(datetime.UTC)
        for work, seconds, first in (
            (self._parts.nightly.check, check, check / _FIRST_CHECK_SOONER),
            (self._rescan, settings.watch.rescan_seconds, settings.watch.rescan_seconds),
        ):
            self._scheduler.add_job(
                work,
                "interval",
                seconds=seconds,
                next_run_time=now + datetime.timedelta(seconds=first),
                id=work.__name__,
                replace_existing=True,
            )

    def _rescan(self) -> None:
        self._parts.leases.expire()
        for base in self._open_bases.all():
            base.schedule("scan")

    def _serve_owners(self) -> None:
        listening = (bot.name for bot in self._open_bases.registry.bots if bot.memory)
        self._loop.serve_owners({USER, *listening})

    def _owners_changed(self) -> None:
        self._serve_owners()
        self._loop.publish(USER, Event("bases", timestamp()))

    def _reload_aside(self) -> None:
        def reload() -> None:
            with suppress(InvalidSettings):  # `status` shows it
                self._reload()

        threading.Thread(target=reload, name="reload", daemon=True).start()

    def _reload(self) -> None:
        with self._reloading:
            try:
                settings = load_settings(self._paths.settings_file)
            except InvalidSettings as error:
                remedy = "The old settings hold until then. Run `rawiki daemon reload` afterwards."
                self._parts.settings_problem = Problem(error.code, error.message, remedy)
                log.warning("settings refused", message=error.message)
                raise
            self._parts.settings_problem = None
            configure_logs(self._paths.log_file, settings.log)
            self._open_bases.apply(settings)
            self._schedule(settings)
            log.info("settings read")

"""Preparing one model and loading it in a worker, with retries."""

import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import structlog

from rawiki.errors import InvalidSettings
from rawiki.protocol.daemon import ModelState
from rawiki.protocol.envelope import Progress
from rawikid.models import worker
from rawikid.models.cache import REVISIONS, model_folder, read_prepared
from rawikid.models.prepare.preparation import Preparation
from rawikid.models.values import Embedder, ModelError, ModelUnavailable, Role, reason_of
from rawikid.models.worker import Ready
from rawikid.process import Child, Supervisor
from rawikid.settings import Settings

log = structlog.get_logger()

# No download and export ends sooner, so a caller with less time is told at once.
_SHORTEST_PREPARATION = 15
# Loading includes measuring an embedder, perhaps at a server that must first load it.
_LOAD_SECONDS = 900
_OTHER_REVISION = "It is not the revision on which rawiki was fitted, so scores may differ."


class Loader:
    def __init__(
        self,
        role: Role,
        settings: Settings,
        cache: Path,
        supervisor: Supervisor,
        on_progress: Callable[[Progress], None],
    ) -> None:
        self.role = role
        self.name: str = getattr(settings, role).model
        self.url = settings.embedder.url if role == "embedder" else ""
        self.folder = model_folder(cache, role, self.name, self.url or settings.models.runtime)
        self.facts: Embedder | None = None
        self._cache = cache
        self.settings = settings
        self._supervisor = supervisor
        self._on_progress = on_progress
        self._changed = threading.Condition()
        self._loaded: tuple[Child, Ready] | None = None
        self._preparation: Preparation | None = None
        self._trying = False
        self._stage = "loading"
        self._detail = ""
        self._failure = ""
        self._failures = 0
        self._wanted = 0.0
        self._closed = False

    def acquire(self, wait: float | None) -> tuple[Child, Ready]:
        """Start loading if need be. A known failure is raised at once, while retries go on."""
        if not self.name:
            raise ModelUnavailable(f"The {self.role} is off.")
        deadline = None if wait is None else time.monotonic() + wait
        with self._changed:
            self._wanted = time.monotonic()
            while True:
                if self._closed:
                    raise ModelUnavailable(f"The {self.role} is being replaced.", loading=True)
                if self._loaded and self._loaded[0].keep():
                    return self._loaded
                if not self._trying:
                    self._failure = ""
                    self._start()
                if self._failure:
                    raise ModelUnavailable(self._failure)
                left = None if deadline is None else deadline - time.monotonic()
                in_vain = self._stage != "loading" and 0 < (wait or 0) <= _SHORTEST_PREPARATION
                if in_vain or (left is not None and left <= 0):
                    message = f"The {self.role} is {self._stage}{self._detail}."
                    raise ModelUnavailable(message, loading=True)
                self._changed.wait(left)

    def succeeded(self) -> None:
        self._failures = 0

    def fail(self, error: Exception) -> ModelUnavailable:
        """Take the model out of use until a retry has loaded it again."""
        with self._changed:
            if self._closed:
                return ModelUnavailable(f"The {self.role} is being replaced.", loading=True)
            self._note_failure(error)
            self._loaded = None
            if not self._trying:
                self._start(self._back_off())
            return ModelUnavailable(self._failure)

    def state(self) -> ModelState:
        if not self.name:
            return ModelState(self.role, "", "off")
        prepared = None if self.url else read_prepared(self.folder)
        runtime = "server" if self.url else prepared.runtime if prepared else ""
        note = (
            f"The {self.role} is slower, since {prepared.note}."
            if prepared and prepared.note
            else ""
        )
        if prepared and prepared.revision != REVISIONS.get(self.name, prepared.revision):
            note = f"{note} {_OTHER_REVISION}".strip()
        with self._changed:
            if self._loaded and self._loaded[0].alive:
                state = "ready"
            elif self._failure:
                state, note = "failed", self._failure
            else:
                state = self._stage if self._trying else "unloaded"
        return ModelState(self.role, self.name, state, runtime, note)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            preparation = self._preparation
            self._changed.notify_all()
        if preparation:
            preparation.stop()

    def _start(self, delay: float = 0) -> None:
        self._trying = True
        self._stage, self._detail = "loading", ""
        threading.Thread(target=self._keep_trying, args=[delay], daemon=True).start()

    def _keep_trying(self, delay: float) -> None:
        while self._still_wanted_after(delay):
            try:
                loaded = self._load()
            except Exception as error:
                with self._changed:
                    if not self._closed:
                        self._note_failure(error)
                    delay = self._back_off()
            else:
                log.info("model ready", role=self.role, runtime=loaded[1].runtime)
                with self._changed:
                    self._loaded, self._failure, self._trying = loaded, "", False
                    self._changed.notify_all()
                return

    def _still_wanted_after(self, delay: float) -> bool:
        """Retries end when nobody asks any more, so that an offline daemon comes to rest."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed, delay)
            unasked = time.monotonic() - self._wanted
            abandoned = delay > 0 and unasked > max(2 * delay, self.settings.models.idle_seconds)
            self._trying = not (self._closed or abandoned)
            return self._trying

    def _load(self) -> tuple[Child, Ready]:
        models = self.settings.models
        # A local folder may have appeared or changed since the last try.
        self.folder = model_folder(self._cache, self.role, self.name, self.url or models.runtime)
        if not self.url and read_prepared(self.folder) is None:
            self._prepare()
        self._stage, self._detail = "loading", ""
        work = partial(worker.load_scorer, self.role, self.folder, models.threads)
        if self.role == "embedder":
            settings = self.settings.embedder
            try:
                key = settings.api_key() if self.url else None
            except InvalidSettings as error:
                raise ModelError(error.message) from None
            work = partial(worker.load_embedder, self.folder, settings, key, models.threads)
        child = self._supervisor.child()
        return child, child.call(work, _LOAD_SECONDS)

    def _prepare(self) -> None:
        with self._changed:
            if self._closed:
                raise ModelError("the models are closed")
            preparation = Preparation(self.name, self.settings.models, self._note_step)
            self._preparation = preparation
            self._stage = "preparing"
            self._changed.notify_all()
        try:
            preparation.run(self.role, self.folder)
        finally:
            self._on_progress(Progress("export", done=1, total=1, detail=self.name))

    def _note_step(self, stage: str, progress: Progress) -> None:
        with self._changed:
            self._stage = stage
            self._detail = f" ({progress.done / progress.total:.0%})" if progress.total else ""
            if progress.done:
                self._failure = ""
        self._on_progress(progress)

    def _note_failure(self, error: Exception) -> None:
        failure = f"The {self.role} {self.name} cannot be used: {reason_of(error).rstrip('.')}."
        if failure != self._failure:
            log.warning("model failed", role=self.role, reason=failure)
        self._failure = failure
        self._failures += 1
        self._changed.notify_all()

    def _back_off(self) -> float:
        return self.settings.jobs.back_off(self._failures - 1)

"""The daemon's side of preparing a model: its progress, and giving up on a stalled download."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rawiki.protocol.envelope import Progress
from rawikid.models.cache import REVISIONS
from rawikid.models.prepare.worker import prepare
from rawikid.models.values import ModelError, PreparationStep, Role
from rawikid.models.worker import ENVIRONMENT
from rawikid.process import Child, ChildKind
from rawikid.settings import ModelSettings

# With no byte for this long, a new connection is the better bet.
STALL_SECONDS = 120.0
REPORT_SECONDS = 0.25
# An export takes minutes on a busy machine, and may first wait for that of another daemon.
_EXPORT_SECONDS = 7200
# The only address that gets the user's token.
_HUB = "https://huggingface.co"


class Preparation:
    def __init__(
        self, name: str, settings: ModelSettings, on_step: Callable[[str, Progress], None]
    ) -> None:
        self._name, self._settings, self._on_step = name, settings, on_step
        self._step = PreparationStep("downloading")
        self._began = self._moved = time.monotonic()
        self._reported, self._had = 0.0, 0
        mirror = settings.mirror.rstrip("/")
        # Xet storage is a service of the hub itself, which a mirror's users cannot reach.
        hub = {"HF_ENDPOINT": mirror, "HF_HUB_DISABLE_XET": "1"} if mirror else {}
        if (mirror or os.environ.get("HF_ENDPOINT", _HUB).rstrip("/")) != _HUB:
            hub["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "1"
        self._child = Child(ChildKind("rawiki-prepare", STALL_SECONDS, ENVIRONMENT | hub))

    def run(self, role: Role, folder: Path) -> None:
        work = partial(prepare, role, self._name, folder, self._settings, REVISIONS.get(self._name))
        try:
            self._child.call(work, _EXPORT_SECONDS, self._watch, self._note)
        finally:
            self.stop()

    def stop(self) -> None:
        self._child.end()

    def _watch(self) -> None:
        if self._step.state == "downloading" and time.monotonic() - self._moved > STALL_SECONDS:
            hint = "Check the network, or set `mirror` under [models]"
            raise ModelError(f"its download has stalled. {hint}")

    def _note(self, step: PreparationStep) -> None:
        now = self._moved = time.monotonic()
        name = self._name
        if step.state == "preparing":
            self._step = step
            self._on_step(step.state, Progress("export", detail=name))
        elif step.done >= self._step.done:
            # What an earlier try left comes in one step, and says nothing of the speed.
            if not self._step.done:
                self._began, self._had = now, step.done
            self._step = step
            if now - self._reported >= REPORT_SECONDS or step.done >= step.total:
                self._reported = now
                done = min(step.done, step.total)
                new = done - self._had
                left = (now - self._began) * (step.total - done) / new if new > 0 else None
                self._on_step(step.state, Progress("download", None, done, step.total, left, name))

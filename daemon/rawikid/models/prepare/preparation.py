"""The daemon's side of preparing a model: its progress, and giving up on a stalled download."""

import time
from collections.abc import Callable

from rawiki.protocol.envelope import Progress
from rawikid.models.child import Child
from rawikid.models.messages import ModelError, Prepare, Step

# With no byte for this long, a new connection is the better bet.
STALL_SECONDS = 120.0
REPORT_SECONDS = 0.25


class Preparation:
    def __init__(self, request: Prepare, on_step: Callable[[str, Progress], None]) -> None:
        self._request = request
        self._on_step = on_step
        self._step = Step("downloading")
        self._began = self._moved = time.monotonic()
        self._reported = 0.0
        mirror = request.settings.mirror.rstrip("/")
        # Xet storage is a service of the hub itself, which a mirror's users cannot reach.
        environment = {"HF_ENDPOINT": mirror, "HF_HUB_DISABLE_XET": "1"} if mirror else {}
        self._child = Child("rawikid.models.prepare.worker", environment, self._note)

    def run(self) -> None:
        try:
            result = self._child.ask(self._request)
            while True:
                try:
                    result.result(STALL_SECONDS / 4)
                    return
                except TimeoutError:
                    still = time.monotonic() - self._moved
                    if self._step.state == "downloading" and still > STALL_SECONDS:
                        hint = "Check the network, or set `mirror` under [models]"
                        raise ModelError(f"its download has stalled. {hint}") from None
        finally:
            self.stop()

    def stop(self) -> None:
        self._child.stop()

    def _note(self, step: Step) -> None:
        now = self._moved = time.monotonic()
        name = self._request.name
        if step.state == "preparing":
            self._step = step
            self._on_step(step.state, Progress("export", detail=name))
        elif step.done >= self._step.done:
            self._step = step
            if not step.done:
                self._began = now
            if now - self._reported >= REPORT_SECONDS or step.done >= step.total:
                self._reported = now
                done = min(step.done, step.total)
                left = (now - self._began) * (step.total - done) / done if done else None
                self._on_step(step.state, Progress("download", None, done, step.total, left, name))

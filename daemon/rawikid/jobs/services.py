"""What all bases share."""

import datetime
from collections.abc import Callable

from rawiki.paths import Paths
from rawiki.protocol.envelope import USER, Progress
from rawiki.protocol.events import Event
from rawikid.jobs.queue.queue import Queue
from rawikid.jobs.queue.store import QueueStore
from rawikid.models.chat import Chat
from rawikid.models.service import Models
from rawikid.settings import Settings
from rawikid.sources.reader import Reader

# Sends an event about one owner's affairs.
Publish = Callable[[str, Event], None]


def timestamp(seconds: float | None = None) -> str:
    moment = (
        datetime.datetime.now() if seconds is None else datetime.datetime.fromtimestamp(seconds)
    )
    return moment.astimezone().isoformat(timespec="seconds")


class Services:
    def __init__(self, paths: Paths, settings: Settings, publish: Publish) -> None:
        self.paths = paths
        self.settings = settings
        self.publish = publish
        self.store = QueueStore(paths.state / "state.sqlite")
        self.queue = Queue(self.store)
        self.reader = Reader(settings.limits)
        self.models = Models(settings, paths.models, self._model_progressed)
        self.chat = Chat(settings.chat, paths.state)
        self._model_progress: Progress | None = None

    @property
    def model_progress(self) -> list[Progress]:
        """The download or export under way, if any."""
        progress = self._model_progress
        ended = not progress or (progress.task == "export" and 0 < progress.total <= progress.done)
        return [progress] if progress and not ended else []

    def apply(self, new: Settings) -> None:
        old, self.settings = self.settings, new
        self.reader.limits = new.limits
        if old.chat != new.chat:
            self.chat = Chat(new.chat, self.paths.state)
        self.models.apply(new)

    def close(self) -> None:
        self.queue.close()
        self.reader.close()
        self.models.close()

    def _model_progressed(self, progress: Progress) -> None:
        self._model_progress = progress
        self.publish(USER, Event("progress", timestamp(), progress=progress))

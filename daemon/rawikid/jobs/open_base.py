"""A base while the daemon runs: its files, projection and wiki, and how its work stands."""

import shutil
import threading
import time
from collections.abc import Iterable, Mapping

import structlog

from rawiki.errors import Unavailable
from rawiki.protocol.compile import Compiled
from rawiki.protocol.daemon import Problem
from rawiki.protocol.envelope import Progress
from rawiki.protocol.events import Event
from rawiki.protocol.search import Search, SearchResult
from rawikid.bases.layout import Layout, is_article
from rawikid.bases.records import Base
from rawikid.jobs.meter import Meter
from rawikid.jobs.queue.job import Job, Kind
from rawikid.jobs.services import Services, timestamp
from rawikid.projection.projection import FileRecord, Projection, ProjectionBroken
from rawikid.search.engine import Target, search
from rawikid.sources.document import Document, FileStat, Source
from rawikid.sources.extract import is_code
from rawikid.sources.inventory import Inventory
from rawikid.wiki.article.searchable import article_text
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.compilers.builtin.compiler import BuiltinCompiler
from rawikid.wiki.compilers.writer.assistant import Assistant
from rawikid.wiki.compilers.writer.compiler import WriterCompiler
from rawikid.wiki.log.changes import Change
from rawikid.wiki.wiki import Wiki

log = structlog.get_logger()

# The marks of the daemon as a whole are kept under this id.
ALL_BASES = ""


class OpenBase:
    def __init__(self, record: Base, layout: Layout, services: Services) -> None:
        self.id = record.id
        self.record = record
        self.layout = layout
        self.services = services
        self.index = services.paths.index / record.id
        self.inventory = Inventory()
        self.projection = Projection(
            self.index / "projection",
            lambda: self.layout,
            services.reader,
            services.settings.limits,
            article_text,
        )
        checker = Checker(services.models, self.index)
        self.past = services.paths.state / "revisions" / record.id
        self.wiki = Wiki(
            lambda: self.layout,
            self.read,
            checker,
            services.settings.wiki,
            self._written,
            past=self.past,
        )
        self.ahead: dict[str, str] = {}  # new sources whose articles are written before them
        self.builtin = BuiltinCompiler(
            services.models,
            self.index / "triage",
            lambda: self.ahead,
            lambda left, detail: self.advance("subjects", 1, left, detail),
        )
        self.wiki.take_advice(self.builtin.advice)
        self.writer = WriterCompiler(
            self.builtin, lambda: services.chat, lambda: self.record.language
        )
        self.assistant = Assistant(self.builtin, self.wiki)
        self.closed = False

        self.problems: dict[str, Problem] = {}
        self.progress: dict[str, Progress] = {}
        self._meters: dict[str, Meter] = {}
        # Each request that waits has one here, and gets all that happens meanwhile.
        self.learn_tallies: dict[object, dict[str, str]] = {}
        self.compile_tallies: dict[object, list[Compiled]] = {}

        self.rebuild_asked = False
        self.embedder_key: str | None = None
        self.changes: dict[str, Change] = {}
        self.plan_stale = True
        self.plan_seconds = 0.0
        self.compile_until = 0.0  # a nightly base takes new sources up to this time
        self.index_due = 0.0
        self.compile_lock = threading.RLock()
        self.saving_lock = threading.Lock()

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def paused(self) -> bool:
        return bool(self.mark("paused") or self.services.store.mark(ALL_BASES, "paused"))

    @property
    def online(self) -> bool:
        return "offline" not in self.problems

    @property
    def held(self) -> Problem | None:
        """Why the wiki must stay as it is, if it must."""
        topics = ("offline", "conflict", "decisions", "vanished")
        return next(filter(None, map(self.problems.get, topics)), None)

    @property
    def has_subjects(self) -> bool:
        """Whether code chooses this base's articles, and not a model or an assistant."""
        return self.record.compiler not in ("agent", "external")

    def subjects_compiler(self, name: str = "") -> BuiltinCompiler | WriterCompiler:
        return self.writer if (name or self.record.compiler) == "writer" else self.builtin

    @property
    def target(self) -> Target:
        return Target(self.name, self.id, self.layout, self.projection, self.inventory.out_of_sight)

    def require_online(self) -> None:
        """Writing under an absent root would fill a mount point."""
        if offline := self.problems.get("offline"):
            raise Unavailable(f"{offline.message} {offline.remedy}")
        if not self.layout.root.is_dir():
            raise Unavailable(f"The folder {self.layout.root} is not there. Bring it back.")

    def read(self, path: str) -> Source:
        return self.services.reader.read(self.layout, path, self._kept)

    def search(self, request: Search) -> SearchResult:
        return search(request, [self.target], self.services.models)

    def records(self) -> Mapping[str, FileRecord]:
        """What the projection knows of each file. A broken one knows nothing, and stops nobody."""
        try:
            return self.projection.files()
        except (ProjectionBroken, OSError):
            return {}
        finally:
            self.refill_if_emptied()

    def refill_if_emptied(self) -> None:
        """Have all files learned again if damage has cost the projection its chunks."""
        if self.projection.needs_scan:
            self.projection.needs_scan = False
            self.services.queue.put([Job("scan", self.id, urgent=True)])

    def hashes(self, failed_too: bool = False) -> dict[str, str]:
        """Each source's sha256; "" for one that exists, or may, and cannot be read now.

        Source code is left out: the wiki never hears of it.
        """
        records = self.records()

        def known(stat: FileStat) -> str | None:
            record = records.get(stat.path)
            if record is None or (record.size, record.mtime_ns) != (stat.size, stat.mtime_ns):
                return None
            return "" if record.error and not failed_too else record.sha256

        unseen = filter(self.inventory.out_of_sight, records) if self.inventory.unreadable else ()
        hashes = dict.fromkeys(unseen, "") | self.inventory.hashes(self.layout, known)
        for path in list(filter(is_code, hashes)):
            del hashes[path]
        return hashes

    def mark(self, name: str) -> str | None:
        return self.services.store.mark(self.id, name)

    def set_mark(self, name: str, value: str | None) -> None:
        self.services.store.set_mark(self.id, name, value)

    def schedule(self, kind: Kind, paths: Iterable[str] = ("",), delay: float = 0) -> None:
        due = time.time() + delay
        self.services.queue.put(Job(kind, self.id, path, due) for path in paths)

    def emit(
        self,
        kind: str,
        path: str | None = None,
        message: str = "",
        progress: Progress | None = None,
    ) -> None:
        event = Event(kind, timestamp(), self.name, self.id, path, message, progress)
        self.services.publish(self.record.owner, event)

    def report(self, topic: str, problem: Problem | None) -> None:
        """Show a problem in `status`, or clear the one that was shown under this topic."""
        if self.problems.get(topic) == problem:
            return
        if problem:
            self.problems[topic] = problem
            log.warning("problem", kb=self.name, code=problem.code, message=problem.message)
        else:
            self.problems.pop(topic, None)
            log.info("problem cleared", kb=self.name, topic=topic)
        self.emit("problem", message=problem.message if problem else f"cleared: {topic}")
        self.services.queue.stir()

    def advance(self, task: str, done: int, left: int, detail: str = "") -> None:
        """Count work done on a task. With none left, its progress is shown no more."""
        progress = self._meters.setdefault(task, Meter(task)).advance(self.name, done, left, detail)
        if left:
            self.progress[task] = progress
        else:
            self.progress.pop(task, None)
            self._meters.pop(task, None)
        if progress.total:
            self.emit("progress", progress=progress)

    def erase_stores(self) -> None:
        """Leave no word of a purged source in what is derived from the sources."""
        with self.compile_lock:
            self.builtin.close()
            if (folder := self.index / "triage").exists():
                shutil.rmtree(folder)
        self.projection.erase()

    def apply_settings(self) -> None:
        services = self.services
        self.projection.limits = services.settings.limits
        self.wiki.settings = services.settings.wiki

    def close(self) -> None:
        self.closed = True
        self.builtin.close()
        self.projection.close()

    def _kept(self, sha256: str, path: str) -> Document | None:
        """A source is parsed anew only if the projection lacks its text, or is broken."""
        try:
            return self.projection.document(sha256, path)
        except (ProjectionBroken, OSError):
            return None

    def _written(self, path: str) -> None:
        if is_article(path):
            self.emit("article", path)
            self.schedule("scan", [path], self.services.settings.watch.settle_seconds)

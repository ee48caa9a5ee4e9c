"""One base's chunks, postings and vectors, which can always be rebuilt from its files."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from rawiki.errors import Unavailable
from rawiki.protocol.sources import Exported
from rawikid.bases.layout import WIKI, Layout, within
from rawikid.models.values import Embedder, ModelUnavailable
from rawikid.projection import export
from rawikid.projection.backlog import Backlog, VectorSource
from rawikid.projection.bulk import LEARNERS, in_bulk
from rawikid.projection.chunking import embedded_text
from rawikid.projection.damage import Damaged, ProjectionBroken
from rawikid.projection.idle import IdleTimer
from rawikid.projection.keywords.lookup import Scope
from rawikid.projection.reading import (
    Job,
    ReadBatch,
    parse_article,
    read_files,
    read_text_files,
)
from rawikid.projection.records import FileRecord, Learned, Totals
from rawikid.projection.stores import READER_IDLE_SECONDS, Stores
from rawikid.projection.vectors.segments import Segment
from rawikid.projection.view import View
from rawikid.settings import Limits
from rawikid.sources.document import Document, FileStat
from rawikid.sources.extract import EXTRACTOR_VERSION, is_light, suffix_of
from rawikid.sources.reader import Reader

__all__ = ["BATCH_FILES", "FileRecord", "Learned", "Projection", "ProjectionBroken", "Totals"]

T = TypeVar("T")

BATCH_FILES = 8000
# A batch is committed in groups of about this size, which bounds the memory that it takes.
_GROUP_BYTES, _GROUP_FILES = 4_000_000, 2000
# Less than this is read here, sooner than the worker could start.
_BULK_FILES = 64
_BULK_BYTES = 1_500_000


class Projection:
    """Safe to share between threads, as long as no two learn the same path at once.

    Each call heals the damage that it meets, and raises `ProjectionBroken` if that keeps failing.
    """

    def __init__(
        self,
        folder: Path,
        layout: Callable[[], Layout],
        reader: Reader,
        limits: Limits,
        article_text: Callable[[str], Document],
    ) -> None:
        self.limits = limits
        self._folder = folder
        self._layout = layout
        self._reader = reader
        self._article_text = article_text
        self._stores = Stores(folder)
        self._backlog = Backlog(folder / "vectors")
        self._mapped = IdleTimer(READER_IDLE_SECONDS, self._backlog.rest)
        self._embedding = threading.Lock()

    @property
    def needs_scan(self) -> bool:
        """Set when damage cost chunks. The caller clears it, and has every file learned again."""
        return self._stores.needs_scan

    @needs_scan.setter
    def needs_scan(self, value: bool) -> None:
        self._stores.needs_scan = value

    def files(self) -> Mapping[str, FileRecord]:
        """The records as of the last commit. The mapping never changes."""

        def checked() -> Mapping[str, FileRecord]:
            self._stores.check()
            return self._stores.files()

        return self._stores.healing(checked)

    def totals(self) -> Totals:
        with suppress(ProjectionBroken, OSError):
            self._stores.healing(self._stores.files)
        return self._stores.totals

    def degraded(self) -> list[str]:
        if self._stores.behind:
            return ["The keyword index is being rebuilt; a slower scan answers meanwhile."]
        if self._stores.refilling:
            return ["The search index is being rebuilt, and is empty until the files are learned."]
        return []

    def learn(self, files: Sequence[FileStat], removed: Sequence[str]) -> list[Learned]:
        """Read `files` and forget `removed`. A file that fails never stops the others."""

        def learn_group(group: Sequence[FileStat], gone: Sequence[str] = ()) -> list[Learned]:
            return self._stores.healing(partial(self._learn, group, gone))

        first, *rest = _groups(files)
        if not rest:
            return learn_group(first, removed)
        # Commits take turns, so one group is read while another is posted.
        with ThreadPoolExecutor(LEARNERS, "learn") as threads:
            outcomes = threads.map(learn_group, [first, *rest], [removed, *[()] * len(rest)])
            return [one for learned in outcomes for one in learned]

    def document(self, sha256: str, path: str) -> Document | None:
        """The kept text of a file whose format is costly to read."""
        if is_light(path):
            return None
        key = _document_key(sha256, path)
        return self._stores.healing(lambda: self._stores.use_catalog().document(key))

    def read(self, action: Callable[[View], T]) -> T:
        """Run `action` on the latest view, and again if it meets damage."""

        def latest() -> View:
            try:
                return self._stores.view()
            except OSError:
                if view := self._stores.last_view:
                    return view
                raise

        return self._stores.healing(lambda: action(latest()))

    def segments(self, embedder: Embedder) -> Sequence[Segment]:
        self._mapped.touch()
        return self._backlog.store(embedder.key).segments()

    def waiting(self, key: str | None) -> int:
        """How many texts lack vectors of this embedder. Without one, all do."""
        if key is None:
            return sum(record.chunks for record in self.files().values())
        self._mapped.touch()
        return len(self._backlog.waiting(self._stores.healing(self._stores.files), key))

    def embed(self, models: VectorSource, limit: int) -> int:
        """Embed up to `limit` texts, the newest first. Returns how many still wait."""
        embedder, backlog = models.embedder(), self._backlog

        def next_texts(view: View) -> dict[int, str]:
            backlog.prune(embedder.key, view.digests)
            digests = backlog.waiting(view.files, embedder.key)[::-1][:limit].tolist()
            rows = [passage.row for passage in view.lookup.with_digests(digests, Scope(), 1)]
            if len(rows) < len(digests):
                raise Damaged("postings", "it lacks chunks")
            return {row.digest: embedded_text(row.title, row) for row in rows}

        with self._embedding:
            if texts := self.read(next_texts):
                windows = models.embed_passages(list(texts.values()))
                backlog.add(embedder, dict(zip(texts, windows, strict=True)))
        return self.waiting(embedder.key)

    def reset(self) -> None:
        """Forget every file, so that each is read again. The vectors stay."""
        self._stores.empty()

    def compact(self) -> None:
        """Give back the disk space of all that was deleted."""

        def compact(view: View) -> None:
            self._drop_unused_documents(view)
            self._stores.compact()

        self.read(compact)
        # While the files are being learned again, every vector looks unused.
        if self.files() and not self._stores.refilling:
            self._backlog.compact(self.read(lambda view: view.digests))

    def erase(self) -> None:
        """Leave nothing on the disk of any version of a file that is no longer in the projection.

        Raises `Unavailable`, and says where the words remain, if that cannot be done.
        """

        def erase(view: View) -> None:
            self._drop_unused_documents(view)
            self._stores.compact(thoroughly=True)
            self._backlog.erase(self._stores.view().digests)

        try:
            with self._embedding:
                self._stores.healing(lambda: erase(self._stores.view()))
        except (OSError, ProjectionBroken) as error:
            raise Unavailable(
                f"The search index in {self._folder} may still hold the words: {error}. "
                "Try again, or stop the daemon and delete that folder."
            ) from error

    def export(self, folder: Path, models: VectorSource) -> Exported:
        """Write chunks.parquet and, where there is an embedder, vectors.parquet."""
        chunk_file, vector_file = folder / "chunks.parquet", folder / "vectors.parquet"
        export.check_replaceable(chunk_file)
        export.check_replaceable(vector_file)

        def write(view: View) -> Exported:
            chunks = export.write_chunks(chunk_file, self._stores.use_catalog(), view.files)
            try:
                embedder = models.embedder()
            except ModelUnavailable:
                vector_file.unlink(missing_ok=True)
                return Exported([str(chunk_file)], chunks, 0)
            vectors = export.write_vectors(
                vector_file, self.segments(embedder), view.digests, embedder.key, embedder.dimension
            )
            return Exported([str(chunk_file), str(vector_file)], chunks, vectors)

        return self.read(write)

    def close(self) -> None:
        self._mapped.cancel()
        self._stores.close()
        self._backlog.rest()

    def _drop_unused_documents(self, view: View) -> None:
        catalog = self._stores.use_catalog()
        used = {_document_key(record.sha256, path) for path, record in view.files.items()}
        kept = catalog.select("SELECT key FROM documents")
        catalog.drop_documents([key for (key,) in kept if key not in used])

    def _learn(self, files: Sequence[FileStat], removed: Sequence[str]) -> list[Learned]:
        while True:
            epoch = self._stores.epoch
            known = self._stores.view().files
            reading = self._read([(stat, known.get(stat.path)) for stat in files])
            records = dict.fromkeys(removed) | reading.records
            reading.records = {p: new for p, new in records.items() if new != known.get(p)}
            if not reading.records or self._stores.commit(reading, epoch):
                break
        edited = {
            path: old
            for path, new in reading.records.items()
            if new and (old := known.get(path)) and old.version != new.version
        }
        gone = [known[path] for path, new in reading.records.items() if new is None]
        self._backlog.retire(edited.values(), gone)
        outdated = [
            _document_key(old.sha256, path)
            for path, old in edited.items()
            if not is_light(path) and (new := records[path]) and old.sha256 != new.sha256
        ]
        if outdated:
            self._stores.use_catalog().drop_documents(outdated)
        return [
            _outcome(path, known.get(path), new)
            for path, new in records.items()
            if new or path in known
        ]

    def _read(self, jobs: Sequence[Job]) -> ReadBatch:
        layout = self._layout()
        texts: list[Job] = []
        others: list[Job] = []
        for job in jobs:
            path = job[0].path
            (texts if is_light(path) and not within(path, WIKI) else others).append(job)
        if len(texts) > _BULK_FILES or sum(stat.size for stat, _ in texts) > _BULK_BYTES:
            reading = in_bulk(partial(read_text_files, texts, layout, self.limits))
        else:
            reading = read_text_files(texts, layout, self.limits)
        rest = read_files(others, layout, self.limits, self._parse)
        return ReadBatch(reading.records | rest.records, reading.parts + rest.parts)

    def _parse(self, data: bytes, path: str, sha256: str) -> tuple[Document, tuple[str, ...]]:
        if within(path, WIKI):
            return parse_article(data, path, self._layout(), self._article_text)
        key = _document_key(sha256, path)
        if not (document := self._stores.use_catalog().document(key)):
            document = self._reader.parse(data, path)
            self._stores.use_catalog().keep_document(key, document)
        return document, ()


def _document_key(sha256: str, path: str) -> str:
    return f"{sha256}{suffix_of(path)} {EXTRACTOR_VERSION}"


def _groups(files: Sequence[FileStat]) -> Iterator[Sequence[FileStat]]:
    start = size = 0
    for at, stat in enumerate(files):
        if size >= _GROUP_BYTES or at - start >= _GROUP_FILES:
            yield files[start:at]
            start, size = at, 0
        size += stat.size
    yield files[start:]


def _outcome(path: str, old: FileRecord | None, new: FileRecord | None) -> Learned:
    if new is None:
        return Learned(path, "removed")
    if new.error:
        return Learned(path, "failed", new.error)
    if old is None or not old.version:
        return Learned(path, "added")
    return Learned(path, "unchanged" if old.version == new.version else "updated")

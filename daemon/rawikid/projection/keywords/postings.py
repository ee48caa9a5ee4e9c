"""Writing and checking the tantivy index, which holds the postings and a copy of each passage."""

import errno
import shutil
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import starmap
from pathlib import Path

import msgspec
import tantivy

from rawikid.projection.bulk import in_bulk
from rawikid.projection.damage import Damaged, Stamp, blaming, checksum, stamp
from rawikid.projection.passages import tokenize_rows
from rawikid.projection.records import ChunkRow, IndexedChunk

# Room for some 20,000 chunks before a segment is flushed. Only what is used takes memory.
_WRITER_BYTES = 100_000_000
# Rows of this size are posted in about 0.1 s, less than the worker takes to start.
_BULK_BYTES = 1_500_000

SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("terms", tokenizer_name="whitespace")
    .add_text_field("vocabulary", tokenizer_name="whitespace", index_option="basic")
    .add_text_field("version", tokenizer_name="raw", index_option="basic")
    .add_text_field("area", tokenizer_name="raw", index_option="basic")
    .add_text_field("speaker", tokenizer_name="raw", index_option="basic")
    .add_integer_field("digest", indexed=True, fast=True)
    .add_integer_field("key", fast=True)
    .add_integer_field("length", fast=True)
    .add_bytes_field("passage", stored=True)
    .build()
)


class _Posting(msgspec.Struct, array_like=True, gc=False):
    """A value for each field of the schema."""

    terms: str
    vocabulary: str
    version: str
    area: str
    speakers: list[str]
    digest: int
    key: int
    length: int
    passage: bytes


class Batch(msgspec.Struct, frozen=True):
    """Rows that are ready to be posted, as encoded lists."""

    parts: Sequence[bytes] = ()
    is_bulk: bool = False


_decode_rows = msgspec.json.Decoder(list[ChunkRow]).decode
_decode_postings = msgspec.msgpack.Decoder(list[_Posting]).decode


class _Segment(msgspec.Struct):
    segment_id: str


class _Meta(msgspec.Struct):
    segments: list[_Segment]


class _Footer(msgspec.Struct):
    crc: int


def guarded() -> AbstractContextManager[None]:
    return blaming("postings", ValueError, FileNotFoundError, msgspec.DecodeError)


def prepare(rows: Sequence[bytes]) -> Batch:
    """Tokenise JSON arrays of rows. This is most of the work, and needs no lock."""
    if sum(map(len, rows)) > _BULK_BYTES:
        return Batch(in_bulk(partial(_tokenized, rows)), is_bulk=True)
    return Batch(_tokenized(rows))


class Postings:
    """One writer at a time calls `write`, `rest` and `erase`. Raises `Damaged`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index: tantivy.Index | None = None
        self._writer: tantivy.IndexWriter | None = None
        self._sound: dict[str, Stamp | None] = {}

    def exists(self) -> bool:
        return self._folder.exists()

    def searcher(self) -> tantivy.Searcher:
        """The last commit. A missing index is made, empty."""
        with guarded():
            index = self._index = self._index or _open(self._folder)
            index.reload()
            self._verify()
            return index.searcher()

    def check(self) -> None:
        """Notices files that were changed behind our back: reading a cut mapped file is fatal."""
        for file, sound in self._sound.items():
            # A merge deletes files, and those stay readable through their mapping.
            if (found := stamp(file)) and found != sound:
                raise Damaged("postings", "one of its files was changed")
        if self._sound and not stamp(self._folder / "meta.json"):
            raise Damaged("postings", "its folder was deleted")

    def write(self, stale: Sequence[int], batch: Batch) -> None:
        """In one commit: drop the `stale` versions and add rows."""
        if batch.is_bulk:
            self.rest()
            in_bulk(partial(_write_and_merge, self._folder, stale, batch.parts))
            return
        with guarded():
            index = self._index = self._index or _open(self._folder)
            # The writer is kept, so that the next edit does not wait for this one's merges.
            writer, self._writer = self._writer or _writer(index), None
            _write(writer, stale, batch.parts)
            self._writer = writer

    def rest(self) -> None:
        """Let merges finish, and give up the writer's threads and memory."""
        writer, self._writer = self._writer, None
        if writer:
            with guarded():
                writer.wait_merging_threads()

    def unmap(self) -> None:
        """The next searcher maps the files anew."""
        self._index = None

    def close(self) -> None:
        """An open index polls its folder twice a second, so an idle one is closed."""
        self._index = self._writer = None

    def erase(self) -> None:
        self.close()
        self._sound = {}
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def _verify(self) -> None:
        meta = msgspec.json.decode((self._folder / "meta.json").read_bytes(), type=_Meta)
        live = {segment.segment_id.replace("-", "") for segment in meta.segments}
        sound: dict[str, Stamp | None] = {}
        for file in self._folder.iterdir():
            if file.name.partition(".")[0] in live and (found := stamp(file)):
                if self._sound.get(str(file)) != found and not _is_whole(file, found[1]):
                    raise Damaged("postings", f"{file.name} fails its checksum")
                sound[str(file)] = found
        self._sound = sound


def _is_whole(file: Path, size: int) -> bool:
    # Each file ends in a JSON footer, the footer's length and a magic number. Tantivy writes a
    # checksum there, and gives Python no way to have it checked.
    try:
        with file.open("rb") as stream:
            stream.seek(max(0, size - 8))
            body = size - 8 - int.from_bytes(stream.read(4), "little")
            stream.seek(max(0, body))
            footer = msgspec.json.decode(stream.read(max(0, size - 8 - body)), type=_Footer)
        return checksum(file, body) == footer.crc
    except FileNotFoundError:
        return True  # merged away meanwhile


def _open(folder: Path) -> tantivy.Index:
    folder.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(SCHEMA, str(folder))
    index.config_reader("manual")
    return index


def _writer(index: tantivy.Index) -> tantivy.IndexWriter:
    try:
        return index.writer(_WRITER_BYTES, 1)
    except ValueError as error:
        if "LockBusy" in str(error):
            raise OSError(errno.EBUSY, "Another process still writes the postings") from error
        raise


def _write_and_merge(folder: Path, stale: Sequence[int], parts: Sequence[bytes]) -> None:
    with guarded():
        writer = _writer(_open(folder))
        _write(writer, stale, parts)
        writer.wait_merging_threads()


def _write(writer: tantivy.IndexWriter, stale: Sequence[int], parts: Iterable[bytes]) -> None:
    for version in stale:
        writer.delete_documents_by_term("version", str(version))
    for part in parts:
        for posting in _decode_postings(part):
            document = tantivy.Document()
            document.add_text("terms", posting.terms)
            document.add_text("vocabulary", posting.vocabulary)
            document.add_text("version", posting.version)
            document.add_text("area", posting.area)
            for speaker in posting.speakers:
                document.add_text("speaker", speaker)
            document.add_integer("digest", posting.digest)
            document.add_integer("key", posting.key)
            document.add_integer("length", posting.length)
            document.add_bytes("passage", posting.passage)
            writer.add_document(document)
    writer.commit()


def _tokenized(rows: Sequence[bytes]) -> list[bytes]:
    listed: dict[int, set[str]] = {}

    def posting(passage: IndexedChunk, terms: str, entries: set[str]) -> _Posting:
        row, stored = passage.row, msgspec.msgpack.encode(passage)
        # A file's chunks come and go together, so one of them is enough to list a word.
        if row.version not in listed:
            listed.clear()
        entries -= listed.setdefault(row.version, set())
        listed[row.version] |= entries
        area, speakers = row.path.partition("/")[0], row.speakers.splitlines()
        return _Posting(
            terms,
            " ".join(entries),
            str(row.version),
            area,
            speakers,
            row.digest,
            passage.key,
            passage.length,
            stored,
        )

    parts = (tokenize_rows(_decode_rows(part)) for part in rows)
    return [msgspec.msgpack.encode(list(starmap(posting, part))) for part in parts]

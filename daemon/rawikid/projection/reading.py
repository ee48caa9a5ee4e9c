"""From files on disk to their records and rows."""

import hashlib
import time
import zlib
from array import array
from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import asdict, replace

from rawiki.protocol.sources import FileProblem
from rawikid.bases.layout import RAW, WIKI, Layout, within
from rawikid.bases.linking import path_at
from rawikid.projection.chunking import HIDDEN, Chunk, digest, embedded_text, split
from rawikid.projection.passages import name_key
from rawikid.projection.records import ChunkRow, FileRecord
from rawikid.projection.unseen import without_unseen
from rawikid.settings import Limits
from rawikid.sources.document import PASSING_CODES, Document, FileStat, Source, SourceError, date_of
from rawikid.sources.extract import EXTRACTOR_VERSION, extract, read_bytes, suffix_of
from rawikid.sources.origin import read_origin
from rawikid.sources.text import decode
from rawikid.text.folding import code_points
from rawikid.text.markdown.front_matter import split_front_matter, strings_in
from rawikid.text.markdown.inline import links
from rawikid.text.markdown.tags import inline_tags

# Rows travel and are tokenised in parts of this many, which bounds the memory of both.
ROWS_PER_PART = 500
# An edit within one tick of the file system's clock leaves the mtime as it was.
_FINE_TICK_NS = 12_000_000
_COARSE_TICK_NS = 2_000_000_000
_SECOND_NS = 1_000_000_000

Job = tuple[FileStat, FileRecord | None]
# Gives the text of (bytes, path, sha256), and the sources that it cites.
Parse = Callable[[bytes, str, str], tuple[Document, tuple[str, ...]]]


class ReadBatch(msgspec.Struct):
    """A record for each file, None if it is gone, and the rows of new versions as JSON arrays."""

    records: dict[str, FileRecord | None] = {}
    parts: list[bytes] = []


def read_text_files(jobs: Sequence[Job], layout: Layout, limits: Limits) -> ReadBatch:
    def parse(data: bytes, path: str, sha256: str) -> tuple[Document, tuple[str, ...]]:
        return extract(data, suffix_of(path), limits), ()

    return read_files(jobs, layout, limits, parse)


def read_files(jobs: Sequence[Job], layout: Layout, limits: Limits, parse: Parse) -> ReadBatch:
    reading = ReadBatch()
    rows: list[ChunkRow] = []
    for stat, known in jobs:
        reading.records[stat.path], added = _read_file(stat, known, layout, limits, parse)
        rows += added
    reading.parts = in_parts(rows)
    return reading


def in_parts(rows: Sequence[ChunkRow]) -> list[bytes]:
    starts = range(0, len(rows), ROWS_PER_PART)
    return [msgspec.json.encode(rows[at : at + ROWS_PER_PART]) for at in starts]


def is_current(record: FileRecord, stat: FileStat, limits: Limits) -> bool:
    if record.mtime_ns != stat.mtime_ns or record.size != stat.size:
        return False
    if record.extractor != EXTRACTOR_VERSION:
        return False
    if record.error:
        return record.error.code not in PASSING_CODES and record.limits == _checksum(limits)
    return not record.recheck or _within_tick(stat.mtime_ns, _COARSE_TICK_NS)


def parse_article(
    data: bytes, path: str, layout: Layout, article_text: Callable[[str], Document]
) -> tuple[Document, tuple[str, ...]]:
    """An article with `HIDDEN` where search leaves text out, and the sources that it links to."""
    text = decode(data)
    document = article_text(text)
    shown = code_points(document.text).copy()
    shown[shown != code_points(text)] = ord(HIDDEN)
    names = {link.name for link in links(text) if not link.external}
    cited = {name if within(name, RAW) else path_at(layout, path, name) or "" for name in names}
    sources = tuple(sorted(source for source in cited if within(source, RAW)))
    return replace(document, text=shown.tobytes().decode("utf-32-le")), sources


def _read_file(
    stat: FileStat, known: FileRecord | None, layout: Layout, limits: Limits, parse: Parse
) -> tuple[FileRecord | None, list[ChunkRow]]:
    if _within_tick(stat.mtime_ns, _FINE_TICK_NS):
        time.sleep(_FINE_TICK_NS / _SECOND_NS)
    recheck = stat.mtime_ns % _SECOND_NS == 0 and _within_tick(stat.mtime_ns, _COARSE_TICK_NS)
    record = FileRecord(stat.size, stat.mtime_ns, extractor=EXTRACTOR_VERSION, recheck=recheck)
    sha256 = ""
    try:
        data = read_bytes(file := layout.file_name(stat.path), limits)
        sha256 = hashlib.sha256(data).hexdigest()
        version = digest(f"{stat.path}\0{sha256}\0{EXTRACTOR_VERSION}")
        if known and known.version == version:
            seen = {"size": stat.size, "mtime_ns": stat.mtime_ns, "recheck": recheck}
            return replace(known, error=None, **seen), []
        document, cites = parse(data, stat.path, sha256)
    except SourceError as error:
        if error.code == "missing":
            return None, []
        problem = FileProblem(stat.path, error.code, error.message)
        if known and error.code in PASSING_CODES:
            return replace(known, error=problem), []
        return replace(record, sha256=sha256, error=problem, limits=_checksum(limits)), []
    # A file without text can still be found by its name and title.
    chunks = split(Source(stat.path, sha256, without_unseen(document))) or [
        Chunk(0, 1, 1 if document.pages else None)
    ]
    is_note = document.markdown and document.own_lines
    title = document.title
    rows = [_row(chunk, stat.path, title, version) for chunk in chunks]
    record = replace(
        record,
        sha256=sha256,
        version=version,
        digests=array("q", [row.digest for row in rows if row.text]).tobytes(),
        tags=tuple(dict.fromkeys(document.tags + (inline_tags(document.text) if is_note else ()))),
        date=date_of(stat.path, document),
        origin=document.origin or read_origin(file),
        cites=cites,
        encoding=document.encoding,
        unread_pages=document.unread_pages,
        names=_names(stat.path, document),
        markdown=document.markdown,
        speakers=tuple({name: None for row in rows for name in row.speakers.splitlines()}),
    )
    return record, rows


def _names(path: str, document: Document) -> tuple[int, ...]:
    if not within(path, WIKI):
        return ()
    values, _ = split_front_matter(document.text)
    title = document.title or path.rpartition("/")[2].rpartition(".")[0]
    return tuple(map(name_key, (title, *strings_in(values.get("aliases") or values.get("alias")))))


def _within_tick(mtime_ns: int, tick_ns: int) -> bool:
    return abs(time.time_ns() - mtime_ns) < tick_ns


def _checksum(limits: Limits) -> int:
    return zlib.crc32(msgspec.msgpack.encode(limits))


def _row(chunk: Chunk, path: str, title: str, version: int) -> ChunkRow:
    embedded = digest(embedded_text(title, chunk))
    return ChunkRow(**asdict(chunk), path=path, title=title, version=version, digest=embedded)

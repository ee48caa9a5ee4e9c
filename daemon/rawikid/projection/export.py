"""A base's chunks and vectors as Parquet files for other programs. See docs/search.md."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rawiki.errors import Conflict
from rawikid.bases.layout import is_article
from rawikid.files import DRAFT_PREFIX, make_folders, new_file
from rawikid.projection.catalog import Catalog
from rawikid.projection.chunking import HIDDEN
from rawikid.projection.records import FileRecord
from rawikid.projection.vectors.files import among
from rawikid.projection.vectors.segments import SCALE, Digests, Segment

EXPORT_VERSION = 1
_VERSION_KEY = b"rawiki_export"
_FILES_PER_GROUP = 2000


def write_chunks(file: Path, catalog: Catalog, files: Mapping[str, FileRecord]) -> int:
    import pyarrow as pa

    text, number = pa.string(), pa.int32()
    schema = pa.schema(
        {
            "path": text, "kind": text, "title": text, "heading": text, "offset": number,
            "line": number, "page": number, "text": text, "sha256": text, "digest": pa.int64(),
            "lead_in": text,
        }
    )  # fmt: skip

    def tables() -> Iterator[Any]:
        versions = [files[path].version for path in sorted(files) if files[path].chunks]
        for at in range(0, len(versions), _FILES_PER_GROUP):
            rows = catalog.rows(versions[at : at + _FILES_PER_GROUP])
            rows.sort(key=lambda row: (row.path, row.start))
            values = [
                (
                    row.path, "article" if is_article(row.path) else "source", row.title,
                    row.heading, row.start, row.line, row.page, row.text.replace(HIDDEN, " "),
                    files[row.path].sha256, row.digest, row.lead_in,
                )
                for row in rows
            ]  # fmt: skip
            if values:
                yield pa.table(list(zip(*values, strict=True)), schema=schema)

    return _write(file, schema, tables())


def write_vectors(
    file: Path, segments: Sequence[Segment], live: Digests, key: str, dimension: int
) -> int:
    import pyarrow as pa

    vector = pa.list_(pa.float32(), dimension)
    numbers = dict.fromkeys(("window", "start", "end"), pa.int32())
    schema = pa.schema({"digest": pa.int64(), **numbers, "vector": vector}, {"model": key})

    def tables() -> Iterator[Any]:
        for segment in segments:
            rows = np.flatnonzero(among(segment.digests, live))
            digests = segment.digests[rows]
            values = segment.column("vector")[rows].astype(np.float32) / np.float32(SCALE)
            vectors = pa.FixedSizeListArray.from_arrays(values.ravel(), dimension)
            windows = rows - segment.rows_of(digests)[0]
            spans = (segment.column(name)[rows] for name in ("start", "end"))
            yield pa.table([digests, windows, *spans, vectors], schema=schema)

    return _write(file, schema, tables())


def check_replaceable(file: Path) -> None:
    """Only an earlier export is overwritten."""
    import pyarrow.parquet as pq

    if not file.exists():
        return
    try:
        with file.open("rb") as stream:
            version = int((pq.read_schema(stream).metadata or {})[_VERSION_KEY])
    except (KeyError, ValueError, IsADirectoryError):
        version = None
    if version is None or version > EXPORT_VERSION:
        raise Conflict(f"{file} is no export of this release. Move it, or name another folder.")


def _write(file: Path, schema: Any, tables: Iterable[Any]) -> int:
    """The file is private, like the projection whose copy it is."""
    import pyarrow.parquet as pq

    marked = schema.with_metadata((schema.metadata or {}) | {_VERSION_KEY: str(EXPORT_VERSION)})
    make_folders(file.parent, private=True)
    draft = file.with_name(DRAFT_PREFIX + secrets.token_hex(6))
    rows = 0
    try:
        with new_file(draft, private=True) as stream, pq.ParquetWriter(stream, marked) as writer:
            for table in tables:
                writer.write_table(table)
                rows += table.num_rows
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    return rows

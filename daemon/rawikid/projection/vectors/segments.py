"""One Parquet file of vectors: a row for each window, in the order of the digests.

Each column is one plain, uncompressed page, so its values lie side by side in the file and are
mapped as an array. The file's name holds the range of writes that it covers, and its checksum.
"""

import mmap
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rawikid.models.values import Floats, Windows
from rawikid.projection.damage import checksum
from rawikid.text.folding import Indices

Digests = NDArray[np.int64]
Columns = dict[str, NDArray[Any]]

# Components are int16: half the size of float32, and finer and faster to widen than float16.
SCALE = 32767
_TYPES = {"digest": "<i8", "start": "<i4", "end": "<i4", "sum_length": "<f4", "vector": "<i2"}


class Segment:
    """`sum_length` is the length of the sum of a text's windows. `signs` are 64 to a column."""

    def __init__(self, file: Path) -> None:
        import pyarrow.parquet as pq

        self.file = file
        with file.open("rb") as stream:
            group = pq.read_metadata(stream).row_group(0)
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        self.size: int = group.num_rows
        self.columns: Columns = {}
        for column in map(group.column, range(group.num_columns)):
            name = column.path_in_schema
            kind = np.dtype(_TYPES.get(name, "<i8"))
            width = int(file.stem.split("-")[3]) if name == "vector" else 1
            end = column.data_page_offset + column.total_compressed_size
            count = self.size * width
            values = np.frombuffer(mapped, kind, count, end - count * kind.itemsize)
            self.columns[name] = values.reshape(-1, width) if name == "vector" else values
        # A copy is aligned, which a binary search needs.
        self.digests: Digests = self.columns["digest"].copy()
        self.signs = [v.view("<u8") for n, v in self.columns.items() if n.startswith("signs")]

    def rows_of(self, digests: Digests) -> tuple[Indices, Indices]:
        """For each digest, its first row and its number of rows."""
        firsts = self.digests.searchsorted(digests)
        return firsts, self.digests.searchsorted(digests, "right") - firsts

    def cosines(self, rows: Indices, query: Floats) -> Floats:
        # Unlike BLAS, einsum gives a row the same result wherever it stands, and spins no threads.
        vectors = self.columns["vector"].view(np.uint8).take(rows, axis=0).view("<i2")
        found: Floats = np.einsum("ij,j->i", vectors.astype(np.float32), query / SCALE)
        return found


def covered_writes(file: Path) -> tuple[int, int, int]:
    """The first and the last write that a file covers, and its number of rows."""
    first, last, rows, _, _ = file.stem.split("-")
    return int(first), int(last), int(rows)


def is_whole(file: Path) -> bool:
    return file.stem.endswith(f"-{checksum(file, file.stat().st_size):08x}")


def sign_words(vectors: Floats) -> NDArray[np.uint64]:
    """For each vector, a bit for each positive component."""
    packed = np.packbits(vectors > 0, axis=-1)
    words = np.zeros((len(vectors), -(-packed.shape[1] // 8) * 8), np.uint8)
    words[:, : packed.shape[1]] = packed
    return words.view("<u8")


def as_columns(embedded: Mapping[int, Windows], centre: Floats) -> Columns:
    counts = [len(windows.spans) for windows in embedded.values()]
    vectors = np.nan_to_num(np.concatenate([windows.vectors for windows in embedded.values()]))
    spans = np.array([span for windows in embedded.values() for span in windows.spans], "<i4")
    sums = np.add.reduceat(vectors, np.cumsum(counts) - counts)
    signs = sign_words(vectors - centre).view("<i8")
    return {
        "digest": np.repeat(np.array(list(embedded), "<i8"), counts),
        "start": spans[:, 0],
        "end": spans[:, 1],
        "sum_length": np.repeat(np.sqrt(np.einsum("ij,ij->i", sums, sums)), counts).astype("<f4"),
        **{f"signs_{word}": signs[:, word] for word in range(signs.shape[1])},
        "vector": np.rint(vectors.clip(-1, 1) * SCALE).astype("<i2"),
    }


def write_segment(folder: Path, first: int, last: int, parts: Sequence[Columns]) -> Path:
    import pyarrow as pa
    import pyarrow.parquet as pq

    order = np.concatenate([part["digest"] for part in parts]).argsort(kind="stable")
    arrays = {}
    for name in parts[0]:
        values = np.concatenate([part[name] for part in parts])[order]
        kind = (
            pa.binary(values[0].nbytes) if name == "vector" else pa.from_numpy_dtype(values.dtype)
        )
        arrays[name] = pa.Array.from_buffers(kind, len(order), [None, pa.py_buffer(values)])
    schema = pa.schema([pa.field(name, a.type, nullable=False) for name, a in arrays.items()])
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / "draft"
    try:
        with draft.open("wb") as stream:
            pq.write_table(
                pa.Table.from_arrays(list(arrays.values()), schema=schema),
                stream,
                row_group_size=len(order),
                max_rows_per_page=len(order),
                data_page_size=2**31 - 1,
                compression="none",
                use_dictionary=False,
                write_statistics=False,
                store_schema=False,
                memory_pool=pa.system_memory_pool(),
            )
            stream.flush()
            os.fsync(stream.fileno())
        crc = checksum(draft, draft.stat().st_size)
        dimension = parts[0]["vector"].shape[1]
        return draft.replace(folder / f"{first}-{last}-{len(order)}-{dimension}-{crc:08x}.parquet")
    finally:
        draft.unlink(missing_ok=True)

"""One Parquet file of vectors: a row for each window, in the order of the digests.

Each column is one plain, uncompressed page, so its values lie side by side in the file and are
read as an array. The file's name holds the range of writes that it covers, and its checksum.
"""

import math
import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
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
    """`sum_length` is the length of the sum of a text's windows. `signs` are 64 to a column.

    The vectors stay on the disk: mapped, each one that is read would hold its neighbours too.
    """

    def __init__(self, file: Path) -> None:
        import pyarrow.parquet as pq

        self.file = file
        self._descriptor = os.open(file, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        with open(self._descriptor, "rb", closefd=False) as stream:
            group = pq.read_metadata(stream).row_group(0)
        self.size: int = group.num_rows
        self._dimension = int(file.stem.split("-")[3])
        self._ends: dict[str, int] = {
            column.path_in_schema: column.data_page_offset + column.total_compressed_size
            for column in map(group.column, range(group.num_columns))
        }
        self.digests: Digests = self.column("digest")

    @cached_property
    def signs(self) -> NDArray[np.uint64]:
        names = (name for name in self._ends if name.startswith("signs"))
        return np.stack([self.column(name).view("<u8") for name in names])

    @cached_property
    def spans(self) -> NDArray[np.int32]:
        return np.stack([self.column("start"), self.column("end")], axis=1)

    @cached_property
    def sum_lengths(self) -> Floats:
        return self.column("sum_length")

    def columns(self) -> Columns:
        return {name: self.column(name) for name in self._ends}

    def column(self, name: str) -> NDArray[Any]:
        kind = np.dtype(_TYPES.get(name, "<i8"))
        shape = (self.size, self._dimension) if name == "vector" else (self.size,)
        size = math.prod(shape) * kind.itemsize
        return np.frombuffer(self._read(self._ends[name] - size, size), kind).reshape(shape)

    def rows_of(self, digests: Digests) -> tuple[Indices, Indices]:
        """For each digest, its first row and its number of rows."""
        firsts, counts = self.digests.searchsorted(digests), np.zeros(len(digests), np.intp)
        held = (self.digests.take(firsts, mode="clip") == digests).nonzero()[0]
        counts[held] = self.digests.searchsorted(digests[held], "right") - firsts[held]
        return firsts, counts

    def vectors(self, firsts: Indices, counts: Indices) -> list[bytes]:
        """Runs of rows, for `cosines`."""
        width = 2 * self._dimension
        start = self._ends["vector"] - self.size * width
        runs = zip(firsts.tolist(), counts.tolist(), strict=True)
        return [self._read(start + first * width, count * width) for first, count in runs]

    def _read(self, offset: int, size: int) -> bytes:
        """A file that is cut meanwhile gives zeros, until the store's next look drops it."""
        return os.pread(self._descriptor, size, offset).ljust(size, b"\0")


def cosines(vectors: Iterable[bytes], query: Floats) -> Floats:
    rows = np.frombuffer(b"".join(vectors), "<i2").reshape(-1, len(query))
    # Unlike BLAS, einsum gives a row the same result wherever it stands, and spins no threads.
    found: Floats = np.einsum("ij,j->i", rows.astype(np.float32), query / SCALE)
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

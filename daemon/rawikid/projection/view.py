"""A base's files and passages at one moment. Learning goes on beside it, and never changes it."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property

import numpy as np

from rawikid.bases.layout import WIKI
from rawikid.projection.keywords.lookup import Lookup
from rawikid.projection.records import FileRecord, Totals
from rawikid.projection.vectors.segments import Digests


class View:
    def __init__(self, files: Mapping[str, FileRecord], totals: Totals, lookup: Lookup) -> None:
        self.files = files
        self.totals = totals
        self.lookup = lookup

    def through(self, lookup: Lookup) -> "View":
        """The same view, with another lookup of the same passages."""
        same = copy(self)
        same.lookup = lookup
        return same

    @cached_property
    def digests(self) -> Digests:
        """Those of all chunks, sorted, each once."""
        return sorted_digests(self.files.values())

    @cached_property
    def source_digests(self) -> Digests:
        return sorted_digests(r for path, r in self.files.items() if not path.startswith(WIKI))

    @cached_property
    def article_digests(self) -> Digests:
        return sorted_digests(r for path, r in self.files.items() if path.startswith(WIKI))

    @cached_property
    def named(self) -> dict[int, list[str]]:
        """The articles of each `name_key`: those that have it as their title, if any do."""
        titled: dict[int, list[str]] = {}
        aliased: dict[int, list[str]] = {}
        for path, record in self.files.items() if self.totals.articles else ():
            for place, key in enumerate(record.names):
                (aliased if place else titled).setdefault(key, []).append(path)
        return aliased | titled


def listed_digests(records: Iterable[FileRecord]) -> Digests:
    return np.frombuffer(b"".join([record.digests for record in records]), np.int64)


def sorted_digests(records: Iterable[FileRecord]) -> Digests:
    ordered = np.sort(listed_digests(records))
    distinct: Digests = ordered[np.diff(ordered, prepend=-1) != 0]
    return distinct


def tally(totals: Totals, records: Mapping[str, FileRecord | None], sign: int = 1) -> Totals:
    """`totals` with these files counted in, or with `sign` -1, out."""
    learned = {path: record for path, record in records.items() if record and record.version}
    sources = [record for path, record in learned.items() if not path.startswith(WIKI)]
    return Totals(
        totals.docs + sign * len(sources),
        totals.chunks + sign * sum(record.chunks for record in sources),
        totals.articles + sign * (len(learned) - len(sources)),
    )

"""Recognising an article that a person has moved, by the fingerprints that it left behind."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping

from rawikid.bases.layout import Layout, is_article
from rawikid.text.markdown.blocks import Blocks, Kind, fingerprint
from rawikid.wiki.store import records
from rawikid.wiki.store.records import Record


def orphans(layout: Layout, present: Iterable[str]) -> dict[str, Record] | None:
    """The records of articles that are not `present`, by path. None if they cannot be listed."""
    folder = layout.root / records.FOLDER
    try:
        keys = {name.removesuffix(".txt") for name in os.listdir(folder) if name[0] != "."}
    except OSError:
        return None
    keys.difference_update(map(records.key_of, present))
    found = filter(None, (records.read_record(folder / f"{key}.txt") for key in keys))
    return {record.article: record for record in found if is_article(record.article)}


def former_path(blocks: Blocks, holders: Mapping[str, str]) -> str | None:
    """The path that held most of these paragraphs. `holders` gives the path of a fingerprint."""
    shared = Counter(
        holders.get(one.fingerprint) or holders.get(fingerprint(one.text))
        for one in blocks
        if one.kind is Kind.PARAGRAPH
    )
    del shared[None]
    return next((path for path, _ in shared.most_common(1)), None)

"""wiki/index.md: a row for each article, under its topic. Rows that others wrote stay."""

import time
from collections import Counter
from collections.abc import Callable

import msgspec
import structlog
from msgspec.structs import replace

from rawikid.bases.layout import Layout, is_article
from rawikid.sources.document import SourceError
from rawikid.text.markdown import escapes
from rawikid.text.markdown.blocks import Block, Blocks, Kind, is_same, joined, newline_of, render
from rawikid.text.markdown.inline import InlineLink
from rawikid.text.plain import folded
from rawikid.wiki.article import forms, outline, places
from rawikid.wiki.article.article import links_in
from rawikid.wiki.editor import overview
from rawikid.wiki.editor.session import SAVE_SECONDS, age_of_save
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.file import own_file
from rawikid.wiki.store.articles import ArticleStore
from rawikid.wiki.store.catalog import ArticleCatalog
from rawikid.wiki.store.links import Resolver, written_link
from rawikid.wiki.store.listing import ArticleListing

PATH = "wiki/index.md"
_TITLE = Block(Kind.HEADING, "# Index")
_TABLE_HEAD = (
    Block(Kind.ROW, "| Article | Summary | Updated |"),
    Block(Kind.ROW, "| --- | --- | --- |"),
)
_NO_TOPIC = "Other"


class IndexRow(msgspec.Struct, frozen=True, gc=False):
    """A table row or list item that starts with a link. `path` is None if that leads nowhere."""

    block: int
    link: InlineLink
    path: str | None


def rows_of(blocks: Blocks, resolver: Resolver) -> list[IndexRow]:
    rows = []
    for index, block in enumerate(blocks):
        links = links_in(block) if block.kind in (Kind.ROW, Kind.ITEM) else []
        if links and not links[0].external:
            rows.append(IndexRow(index, links[0], resolver.resolve(PATH, links[0])))
    return rows


def listed_in(blocks: Blocks, rows: list[IndexRow], resolver: Resolver) -> set[str | None]:
    """All that the index links to, in a row or in a person's prose."""
    theirs = (link for block in blocks if not block.own for link in links_in(block))
    return {row.path for row in rows} | {resolver.resolve(PATH, link) for link in theirs}


def write_index_page(store: ArticleStore, wanted: Callable[[ArticleListing], bool]) -> bool:
    """False if a person's save, or what they wrote, is in the way."""
    try:
        loaded = store.load(own_file(store, PATH))
        if age_of_save(loaded) < SAVE_SECONDS:
            time.sleep(SAVE_SECONDS)
            loaded = store.load(loaded.path)
        blocks = updated_index(store.layout(), store.catalog, loaded.blocks, wanted)
        return render(blocks) == render(loaded.blocks) or store.write(loaded, blocks)
    except (SourceError, Refusal) as error:
        structlog.get_logger().warning("index not written", reason=error.message)
        return False


def updated_index(
    layout: Layout,
    catalog: ArticleCatalog,
    blocks: Blocks,
    wanted: Callable[[ArticleListing], bool],
) -> Blocks:
    """The index with the editor's rows current, and one for each `wanted` article that lacks it."""
    written, blocks = blocks, overview.without_overview(blocks)
    resolver = Resolver(layout, catalog)
    rows = rows_of(blocks, resolver)
    listed = listed_in(blocks, rows, resolver)
    kept: set[str | None] = set()
    if _is_mixed_up(blocks, rows):
        blocks, rows, kept = (replace(_TITLE, gap=newline_of(blocks)),), [], listed
        listed = set()
    seen: set[str | None] = set()
    write = _RowWriter(layout, catalog, blocks, rows)
    replacing: dict[int, list[Block]] = {}
    rows_by_topic: dict[str, list[IndexRow]] = {}
    moved: set[str | None] = set()
    for row in rows:
        entry = catalog.entries.get(row.path or "")
        if blocks[row.block].own:
            old = blocks[row.block]
            text = write(entry, row).text if entry and row.path not in seen else ""
            same = is_same(old, text)
            replacing[row.block] = [old if same else replace(old, text=text)] if text else []
            seen.add(row.path)
            if entry is None:
                # A moved article keeps its row, wherever that now belongs.
                moved.add(catalog.followed(places.path_at(layout, PATH, row.link.name) or ""))
        if entry:
            rows_by_topic.setdefault(entry.topic, []).append(row)
    missing: dict[str, list[ArticleListing]] = {}
    for path, entry in sorted(catalog.entries.items(), key=lambda item: folded(item[0])):
        if path not in listed and (wanted(entry) or path in moved or path in kept):
            missing.setdefault(entry.topic, []).append(entry)
    before: dict[int, list[Block]] = {}
    for topic in missing.keys() & rows_by_topic.keys():
        _place_rows(blocks, rows_by_topic[topic], missing.pop(topic), write, before)
    sections = [
        (folded(forms.read_heading(block)[1]), index)
        for index, block in enumerate(blocks)
        if block.own and block.text.startswith("## ")
    ]
    for topic, entries in missing.items():
        name = folded(topic or _NO_TOPIC)
        at = next((index for heading, index in sections if heading > name), len(blocks))
        before.setdefault(at, []).extend(write.section(topic, entries))
    blocks = overview.with_overview(layout, catalog, PATH, _rebuilt(blocks, replacing, before))
    same = len(blocks) == len(written) and all(map(is_same, written, (one.text for one in blocks)))
    return written if same else blocks


def _is_mixed_up(blocks: Blocks, rows: list[IndexRow]) -> bool:
    """Whether a merge has left a heading twice, or without its table, in an index of ours."""
    if not all(block.own for block in blocks):
        return False
    headings = [at for at, block in enumerate(blocks) if block.text.startswith("## ")]
    tables = [
        [block.unpadded for block in blocks[at + 1 : at + 3]] == [one.text for one in _TABLE_HEAD]
        for at in headings
    ]
    topic_at = {at: forms.read_heading(blocks[at])[1] for at in headings}
    topic, misplaced, paths = "", False, {row.block: row.path for row in rows}
    for at in range(len(blocks)):
        topic = topic_at.get(at, topic)
        if path := paths.get(at):
            misplaced |= topic != (places.topic_of(path) or _NO_TOPIC)
    expected = bool(blocks) + 3 * len(set(topic_at.values())) + len(rows)
    return misplaced or not all(tables) or len(blocks) != expected


class _RowWriter:
    """Writes a row like its neighbour, or like most rows of the index."""

    def __init__(
        self, layout: Layout, catalog: ArticleCatalog, blocks: Blocks, rows: list[IndexRow]
    ) -> None:
        self._layout = layout
        self._catalog = catalog
        self._blocks = blocks
        kinds = Counter(blocks[row.block].kind for row in rows if is_article(row.path or ""))
        as_list = kinds[Kind.ITEM] > kinds[Kind.ROW]
        self._usual = next((r for r in rows if as_list and blocks[r.block].kind is Kind.ITEM), None)

    def __call__(self, entry: ArticleListing, like: IndexRow | None) -> Block:
        block = self._blocks[like.block] if like else _TABLE_HEAD[0]
        wikilink = like is not None and like.link.wikilink
        link = written_link(self._layout, self._catalog, PATH, entry.path, entry.title, wikilink)
        summary = escapes.inline(entry.summary)
        if like and block.kind is Kind.ITEM:
            after = block.text[like.link.end :]
            dash = next((one for one in (": ", "：", " - ", " – ") if after.startswith(one)), " — ")
            return outline.item(link + (summary and dash + summary), block)
        columns = block.text.replace("\\|", "").strip().strip("|").count("|") + 1
        cells = [link, summary, *[""] * (columns - 3), entry.updated or ""][:columns]
        return Block(Kind.ROW, "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")

    def section(self, topic: str, entries: list[ArticleListing]) -> list[Block]:
        head = () if self._usual else _TABLE_HEAD
        rows = (self(entry, self._usual) for entry in entries)
        return [forms.heading(2, topic or _NO_TOPIC), *head, *rows]


def _place_rows(
    blocks: Blocks,
    rows: list[IndexRow],
    entries: list[ArticleListing],
    write: _RowWriter,
    before: dict[int, list[Block]],
) -> None:
    """In order among the editor's own rows, and after those of others."""
    own = iter([row for row in rows if blocks[row.block].own])
    following = next(own, None)
    for entry in entries:
        while following and folded(following.path or "") < folded(entry.path):
            following = next(own, None)
        at = following.block if following else _after_item(blocks, rows[-1].block)
        before.setdefault(at, []).append(write(entry, following or rows[-1]))


def _after_item(blocks: Blocks, index: int) -> int:
    """The place after a row, and after any items nested under it."""
    index += 1
    while index < len(blocks) and blocks[index].text.startswith((" ", "\t")):
        index += 1
    return index


def _rebuilt(
    blocks: Blocks, replacing: dict[int, list[Block]], before: dict[int, list[Block]]
) -> Blocks:
    row = [] if blocks or not before else [_TITLE]
    for index in range(len(blocks) + 1):
        row += before.get(index, [])
        row += replacing.get(index, blocks[index : index + 1])
    return joined(_without_empty_sections(row), newline_of(blocks))


def _without_empty_sections(row: list[Block]) -> list[Block]:
    heads = [block.text for block in _TABLE_HEAD]
    kept: list[Block] = []
    for block in [*row, forms.heading(2, "")]:
        if block.kind is Kind.HEADING:
            start = len(kept)
            while start and kept[start - 1].own and kept[start - 1].unpadded in heads:
                start -= 1
            if start and kept[start - 1].own and kept[start - 1].text.startswith("## "):
                del kept[start - 1 :]
        kept.append(block)
    return kept[:-1]

"""Each table of a page as one line that holds it, and tables that go on across pages."""

from collections.abc import Iterable

from msgspec.structs import replace

from rawikid.sources.extract.layout.aligned import aligned_tables
from rawikid.sources.extract.layout.lines import Line, Page, PageTable, PageWord, Rule, body_size
from rawikid.sources.extract.layout.ruled import joined_rules, ruled_tables


def with_tables(page: Page, rules: list[Rule]) -> Page:
    rules = joined_rules(rules)
    page = _in_place(page, ruled_tables(page, rules))
    return _in_place(page, aligned_tables(page, [rule for rule in rules if rule.is_level]))


def _in_place(page: Page, tables: Iterable[tuple[PageTable, list[int]]]) -> Page:
    slots: list[Line | None] = list(page)
    for table, places in tables:
        lines = [page[place] for place in places]
        if any(slots[place] is not page[place] for place in places):
            continue  # a table within a table
        text = " ".join(line.text for line in lines)
        whole = PageWord(text, min(line.left for line in lines), max(line.right for line in lines))
        for place in places:
            slots[place] = None
        top = min(line.baseline for line in lines)
        slots[min(places)] = Line((whole,), top, body_size(lines), alone=True, table=table)
    return [line for line in slots if line]


def continuation(before: PageTable, table: PageTable) -> PageTable | None:
    """A table at the top of a page under the header of the one before, if it goes on with that."""
    if len(before.columns) != len(table.columns) or not before.names:
        return None
    if table.names == before.names:
        return table
    pairs = zip(before.columns, table.columns, strict=True)
    if (table.names and table.is_header_sure) or any(a[0] > b[1] or b[0] > a[1] for a, b in pairs):
        return None
    rows = (table.names, *table.rows) if table.names else table.rows
    return replace(table, names=before.names, rows=rows)

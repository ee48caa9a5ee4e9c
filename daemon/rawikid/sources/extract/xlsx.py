"""Excel workbooks: a heading and a table for each sheet, then its comments and text boxes."""

import io
import re
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.cell import range_boundaries

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks, cells
from rawikid.sources.extract.drawing import paragraph_text
from rawikid.sources.extract.grid import MergedCell, table_blocks
from rawikid.sources.extract.package import Package, attribute
from rawikid.sources.extract.refusals import check_size
from rawikid.sources.extract.runs import PLAIN, SHIFTS, Look, written

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})""")
_INLINE_RUNS = re.compile(rb"<(?:\w+:)?is>\s*<(?:\w+:)?r>")


def extract(data: bytes, limits: Limits) -> Document:
    package = Package(data, limits)
    main = package.main_part("xl/workbook.xml")
    relations = package.relations(main)
    parts = {
        sheet.get("name"): relation[1]
        for sheet in package.xml(main).iter("{*}sheet")
        if (relation := relations.get(attribute(sheet, "id") or ""))
    }
    book = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
    )
    return cells.workbook(
        (sheet.title, _sheet(sheet, package, parts[sheet.title], limits))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    )


def _sheet(sheet: Any, package: Package, part: str, limits: Limits) -> list[str]:
    markup = package.read(part)
    corners = (range_boundaries(found.decode()) for found in _MERGED.findall(markup))
    merges = [
        MergedCell(top - 1, left - 1, bottom - top + 1, right - left + 1)
        for left, top, right, bottom in corners
    ]
    rich = _inline_runs(package, part) if _INLINE_RUNS.search(markup) else {}
    rows = list(_rows(sheet, rich, limits))
    return [*table_blocks(rows, merges), *_remarks(package, part)]


def _inline_runs(package: Package, part: str) -> dict[str | None, Any]:
    """openpyxl's streaming reader keeps the formatting of shared strings only."""
    return {
        cell.get("r"): CellRichText.from_tree(text)
        for cell in package.xml(part).iter("{*}c")
        if (text := cell.find("{*}is")) is not None and text.find("{*}r") is not None
    }


def _rows(sheet: Any, rich: dict[str | None, Any], limits: Limits) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Many programs write a wrong size, which would hide rows.
    size = 0
    for row in sheet.iter_rows():
        has_values = any(cell.value is not None for cell in row)
        texts = [_text(cell, rich) for cell in row] if has_values else []
        size += sum(map(len, texts)) + len(texts)
        check_size("The text", size, "text_mb", limits)
        yield texts


def _text(cell: Any, rich: dict[str | None, Any]) -> str:
    if cell.value is None:
        return ""
    value, look = rich.get(cell.coordinate, cell.value) if rich else cell.value, _look(cell.font)
    if isinstance(value, CellRichText):
        return written(
            (cells.shown(str(run), ""), look if isinstance(run, str) else _look(run.font))
            for run in value
        )
    text = cells.shown(value, cell.number_format or "")
    return text if look == PLAIN and "~~" not in text else written([(text, look)])


def _look(font: Any) -> Look:
    if not font:
        return PLAIN
    is_white = font.color is not None and str(font.color.value).upper().endswith("FFFFFF")
    return Look(bool(font.strike), shift=SHIFTS.get(font.vertAlign, ""), white=is_white)


def _remarks(package: Package, sheet: str) -> Iterator[str]:
    for part in package.related(sheet, "comments"):
        for comment in package.xml(part).iter("{*}comment"):
            yield cells.remark(comment.get("ref", ""), paragraph_text(comment))
    for part in package.related(sheet, "drawing"):
        yield from (blocks.paragraph(paragraph_text(p)) for p in package.xml(part).iter("{*}p"))

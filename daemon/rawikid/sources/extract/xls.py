"""Excel workbooks of before 2007."""

import io
import struct
from itertools import pairwise
from typing import Any

import xlrd

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import cells, compound, xlsx
from rawikid.sources.extract.grid import MergedCell, table_blocks
from rawikid.sources.extract.refusals import check_size, damaged, password_protected
from rawikid.sources.extract.runs import Look, Shift, written

_SHIFTS: dict[int, Shift] = {1: "raised", 2: "lowered"}


def extract(data: bytes, limits: Limits) -> Document:
    if data.startswith(b"PK"):
        return xlsx.extract(data, limits)
    if document := compound.in_disguise(data, limits):
        return document
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, IndexError, struct.error) as error:
        raise password_protected() if "encrypted" in str(error) else damaged() from None
    shown = (sheet for sheet in book.sheets() if not sheet.visibility)
    return cells.workbook((sheet.name, _sheet(sheet, limits)) for sheet in shown)


def _sheet(sheet: Any, limits: Limits) -> list[str]:
    rows, size = [], 0
    for row in range(sheet.nrows):
        rows.append([_text(sheet, row, column) for column in range(sheet.row_len(row))])
        size += sum(map(len, rows[-1]))
        check_size("The text", size, "text_mb", limits)
    merges = [
        MergedCell(top, left, bottom - top, right - left)
        for top, bottom, left, right in sheet.merged_cells
    ]
    notes = sorted(sheet.cell_note_map.items())
    remarks = (cells.remark(cells.cell_name(*place), note.text) for place, note in notes)
    return [*table_blocks(rows, merges), *remarks]


def _text(sheet: Any, row: int, column: int) -> str:
    book, cell = sheet.book, sheet.cell(row, column)
    style = book.xf_list[cell.xf_index]
    known = book.format_map.get(style.format_key)
    form = (known and known.format_str) or ""
    text = cells.shown(_value(cell, form, book.datemode), form)
    changes = sheet.rich_text_runlist_map.get((row, column), ())
    fonts = pairwise([(0, style.font_index), *changes, (len(text), 0)])
    return written(
        (text[start:end], _look(book.font_list[font])) for (start, font), (end, _) in fonts
    )


def _value(cell: Any, form: str, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value)
    is_duration = "[h" in form.lower() or "[m" in form.lower()
    if cell.ctype == xlrd.XL_CELL_DATE and 1 <= cell.value < 2_958_466 and not is_duration:
        return xlrd.xldate_as_datetime(cell.value, date_mode)
    return cell.value


def _look(font: Any) -> Look:
    return Look(struck=bool(font.struck_out), shift=_SHIFTS.get(font.escapement, ""))

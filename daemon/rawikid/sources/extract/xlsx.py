"""Excel workbooks: a heading and a table for each sheet, then its comments and text boxes."""

import datetime
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec
import openpyxl

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.drawing import paragraph_text
from rawikid.sources.extract.package import Package, attribute
from rawikid.sources.extract.refusals import check_size

# Excel shows no more, which hides the noise of binary fractions.
_SIGNIFICANT_DIGITS = 15
_ESCAPED_CONTROL = re.compile(r"_x00[01][0-9A-F]_")


def extract(data: bytes, limits: Limits) -> Document:
    package = Package(data, limits)
    main = package.main_part("xl/workbook.xml")
    relations = package.relations(main)
    parts = {
        sheet.get("name"): relations.get(attribute(sheet, "id") or "")
        for sheet in package.xml(main).iter("{*}sheet")
    }
    book = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=True, keep_links=False
    )
    found = []
    for sheet in book.worksheets:
        content = [blocks.table(_rows(sheet, limits))]
        if part := parts.get(sheet.title):
            content += _remarks(package, part[1])
        if any(content):
            found += [blocks.heading(sheet.title, 2), *content]
    return msgspec.structs.replace(blocks.as_document(found), title="", tabular=True)


def _rows(sheet: Any, limits: Limits) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Many programs write a wrong size, which would hide rows.
    size = 0
    for row in sheet.iter_rows():
        if any(cell.value is not None for cell in row):
            cells = list(map(_shown, row))
            size += sum(map(len, cells))
            check_size("The text", size, "text_mb", limits)
            yield cells


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case datetime.datetime() as moment:
            return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case int(number) | float(number):
            return _number(number, cell.number_format or "")
        case value:
            return _ESCAPED_CONTROL.sub(" ", str(value))


def _number(number: float, form: str) -> str:
    if re.search(r"[0#]%", form):
        return _number(number * 100, "") + "%"
    digits = Decimal(number if isinstance(number, int) else f"{number:.{_SIGNIFICANT_DIGITS}g}")
    text = format(digits, "f")
    # A postal code or an id keeps the zeros that its format shows.
    return text.zfill(len(form)) if set(form) == {"0"} else text


def _remarks(package: Package, sheet: str) -> Iterator[str]:
    for part in package.related(sheet, "comments"):
        for comment in package.xml(part).iter("{*}comment"):
            yield blocks.quotation(
                blocks.paragraph(f"{comment.get('ref')}: {paragraph_text(comment)}")
            )
    for part in package.related(sheet, "drawing"):
        yield from (blocks.paragraph(paragraph_text(p)) for p in package.xml(part).iter("{*}p"))

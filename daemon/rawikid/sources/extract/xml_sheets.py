"""Excel 2003 XML, which many programs export under the name .xls."""

import datetime
from collections.abc import Iterator

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import cells
from rawikid.sources.extract.grid import MergedCell, table_blocks
from rawikid.sources.extract.package import Element, attribute, parse_xml
from rawikid.sources.extract.refusals import check_size

NAMESPACE = b"urn:schemas-microsoft-com:office:spreadsheet"
_TALLEST_SHEET = 1 << 20
# Other formats with a name, such as "Short Date", need no pattern to be shown.
_NAMED = {"Percent": "0.00%", "Fixed": "0.00", "Standard": "#,##0.00", "Currency": "#,##0.00"}


def extract(data: bytes, limits: Limits) -> Document:
    root = parse_xml(data, limits)
    forms = {
        attribute(style, "ID"): attribute(style.find("{*}NumberFormat"), "Format") or ""
        for style in root.iter("{*}Style")
    }
    return cells.workbook(
        (attribute(sheet, "Name") or "", _sheet(sheet, forms, limits))
        for sheet in root.iter("{*}Worksheet")
        if "Hidden" not in (sheet.findtext("{*}WorksheetOptions/{*}Visible") or "")
    )


def _sheet(sheet: Element, forms: dict[str | None, str], limits: Limits) -> list[str]:
    rows: list[list[str]] = []
    merges, size = [], 0
    for number, row in _placed(sheet.findall("{*}Table/{*}Row")):
        rows += [[]] * (min(number, _TALLEST_SHEET) - len(rows))
        texts: list[str] = []
        for column, cell in _placed(row.findall("{*}Cell")):
            check_size("The text", size + column, "text_mb", limits)
            form = forms.get(attribute(cell, "StyleID"), "")
            texts += [""] * (column - len(texts)) + [_text(cell.find("{*}Data"), form)]
            merges.append(MergedCell(number, column, _span(cell, "Down"), _span(cell, "Across")))
        rows.append(texts)
        size += len(texts)
    return table_blocks(rows, merges)


def _placed(elements: list[Element]) -> Iterator[tuple[int, Element]]:
    place = 0
    for element in elements:
        place = int(attribute(element, "Index") or place + 1) - 1
        yield place, element
        place += _span(element, "Across")


def _span(cell: Element, way: str) -> int:
    return int(attribute(cell, f"Merge{way}") or 0) + 1


def _text(data: Element | None, form: str) -> str:
    text = "".join(map(str, data.itertext())) if data is not None else ""
    try:
        match attribute(data, "Type"):
            case "Number":
                return cells.shown(float(text), _NAMED.get(form, "" if form.istitle() else form))
            case "DateTime":
                return cells.shown(datetime.datetime.fromisoformat(text), "")
            case "Boolean":
                return cells.shown(text == "1", "")
    except ValueError:  # Exporters give a column's type to its header and its blanks too.
        pass
    return text

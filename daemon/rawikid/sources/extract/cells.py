"""A spreadsheet's values as it shows them, and its sheets as one document."""

import datetime
import re
from collections.abc import Iterable
from decimal import Decimal

import msgspec
from xlfmt import format_value

from rawikid.sources.document import Document
from rawikid.sources.extract import blocks

# Excel shows no more, which hides the noise of binary fractions.
_SIGNIFICANT_DIGITS = 15
_DAY = datetime.timedelta(days=1)
# A language with no currency sign, which xlfmt would show as a dollar.
_LANGUAGE = re.compile(r"\[\$-[^\]]*\]")
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_ESCAPED_CONTROL = re.compile(r"_x00[01][0-9A-F]_")
_ESCAPED = re.compile(r"_x(?![dD][89a-fA-F])([0-9A-Fa-f]{4})_")


def shown(value: object, form: str) -> str:
    """A date is always YYYY-MM-DD: how Excel orders its parts depends on who opens the file."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case datetime.datetime():
            return _moment(value, form)
        case int() | float():
            return _number(value, form)
        case datetime.timedelta():
            return _number(value / _DAY, form)
        case datetime.time():
            moment = datetime.datetime.combine(datetime.date.min, value)
            return _number((moment - datetime.datetime.min) / _DAY, form)
    text = _ESCAPED_CONTROL.sub(" ", str(value))
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)


def _moment(moment: datetime.datetime, form: str) -> str:
    """A cell that shows only a month says nothing of a day."""
    parts = _LITERALS.sub("", form).lower()
    if "y" in parts and "d" not in parts and "h" not in parts:
        return moment.date().isoformat()[: 7 if "m" in parts else 4]
    if "d" in parts and "h" not in parts:
        return moment.date().isoformat()
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def _number(number: float, form: str) -> str:
    if form.lower() not in ("", "general", "@"):
        try:
            text = str(format_value(number, _LANGUAGE.sub("", form) or "General")).strip()
        except (ValueError, ArithmeticError):
            return _digits(number)
        # Excel fills a cell with # where it has no way to show the value.
        if set(text) != {"#"}:
            return re.sub(r"^(-?[$€£¥]) +", r"\1", text)
    return _digits(number)


def _digits(number: float) -> str:
    rounded = number if isinstance(number, int) else f"{number:.{_SIGNIFICANT_DIGITS}g}"
    return format(Decimal(rounded), "f")


def remark(place: str, text: str) -> str:
    return blocks.quotation(blocks.paragraph(f"{place}: {text}"))


def cell_name(row: int, column: int) -> str:
    """B3, for row 2 and column 1."""
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def workbook(sheets: Iterable[tuple[str, list[str]]]) -> Document:
    """From the name and the blocks of each sheet."""
    found = []
    for name, content in sheets:
        if any(content):
            found += [blocks.heading(name, 2), *content]
    return msgspec.structs.replace(blocks.as_document(found), title="", tabular=True)

"""What was entered in a PDF's form, each value at its label, and the comments on a page."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import msgspec
import pypdfium2.raw as pdfium

from rawikid.sources.extract.layout.cells import Cell, cells_of
from rawikid.sources.extract.layout.lines import Line, Page, PageWord

_BOXES = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
# In ems: how far a label may be from its box, and above its field.
_REACH = 2.5
_BLANK = re.compile(r"_{2,}|(?: ?\.){3,}")


class _Field(msgspec.Struct, frozen=True):
    """A form field.

    `cell` has its value and its sides. `name` serves where the page shows no label.
    """

    cell: Cell
    top: float
    bottom: float
    name: str
    is_box: bool

    def under(self, label: str) -> str:
        label = " ".join(_BLANK.sub(" ", label).split()).rstrip(":： ")
        if self.is_box:
            return f"{self.cell.text} {label}"
        return f"{label}: {self.cell.text}" if label else self.cell.text


def with_annotations(lines: Page, page: Any) -> Page:
    fields, comments = [], []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            if not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                fields.append(_field(page.formenv, annotation))
        elif kind not in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP):
            comments.append(_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        pdfium.FPDFPage_CloseAnnot(annotation)
    notes = (
        Line((PageWord(text, 0, 0),), 0, 1, aside=True, alone=True) for text in comments if text
    )
    return [*(_filled_in(lines, fields) if fields else lines), *notes]


def _string(get: Callable[..., int], *of: object) -> str:
    size = get(*of, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(*of, buffer, size)
    return " ".join(bytes(buffer)[:-2].decode("utf-16-le", "replace").split())


def _field(form: Any, widget: Any) -> _Field:
    box = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(widget, box)
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    value = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget) or _string(
        pdfium.FPDFAnnot_GetStringValue, widget, b"V"
    )
    if kind in _BOXES:
        value = "☒" if pdfium.FPDFAnnot_IsChecked(form, widget) else "☐"
    elif kind in _CHOICES:
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
        chosen = filter(partial(pdfium.FPDFAnnot_IsOptionSelected, form, widget), options)
        labels = (_string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, n) for n in chosen)
        value = ", ".join(labels) or value
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget) or _string(
        pdfium.FPDFAnnot_GetFormFieldName, form, widget
    )
    top, bottom = sorted((-box.top, -box.bottom))
    return _Field(Cell(value, *sorted((box.left, box.right))), top, bottom, name, kind in _BOXES)


def _filled_in(lines: Page, fields: list[_Field]) -> Page:
    """A line with labels is parted into its cells, and each field takes the place of its label."""
    cells = [(line, cell) for line in lines if not line.aside for cell in cells_of(line)]
    entries: defaultdict[tuple[int, Cell], list[str]] = defaultdict(list)
    loose = []
    for field in filter(lambda field: field.cell.text, fields):
        if label := next(_labels(field, fields, cells), None):
            entries[id(label[0]), label[1]].append(field.under(label[1].text))
        else:
            word = PageWord(field.under(field.name), field.cell.left, field.cell.right)
            loose.append(Line((word,), field.bottom, 1, aside=True, alone=True))
    labelled = {line for line, _ in entries}
    found = []
    for line in lines:
        if id(line) not in labelled:
            found.append(line)
            continue
        for cell in cells_of(line):
            for text in entries.get((id(line), cell), [cell.text]):
                word = PageWord(text, cell.left, cell.right)
                found.append(Line((word,), line.baseline, line.size, alone=True))
    return found + loose


def _labels(
    field: _Field, fields: list[_Field], cells: list[tuple[Line, Cell]]
) -> Iterator[tuple[Line, Cell]]:
    """The texts that may be a field's label, the likeliest first."""
    box = field.cell
    level = [one for one in cells if field.top < one[0].baseline - one[0].size / 3 < field.bottom]
    others = [one.cell for one in fields if one.top < field.bottom and field.top < one.bottom]
    before = max((one for one in level if one[1].left < box.left), key=_left, default=None)
    after = min((one for one in level if one[1].left > box.middle), key=_left, default=None)
    if field.is_box:
        # In "Yes ☐ No ☒" the row ends with a box, and each label is the text before its box.
        last = max((one.left for one in others), default=box.left)
        leads = any(cell.left > last for _, cell in level)
        if after and leads and after[1].left - box.right < after[0].size * _REACH:
            yield after
    if before and not any(before[1].right < one.middle < box.left for one in others):
        yield before
    above = [
        (line, cell)
        for line, cell in cells
        if -line.size < field.top - line.baseline < line.size * _REACH and cell.overlap(box) > 0
    ]
    yield from sorted(above, key=lambda one: -one[0].baseline)


def _left(one: tuple[Line, Cell]) -> float:
    return one[1].left

"""The straight lines on a PDF page: those of its tables, and those that strike text through."""

import ctypes
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from rawikid.sources.extract.layout.lines import Rule

_THICKEST = 3.0
# A longer path is a drawing.
_MOST_SEGMENTS = 2000
# In ems: where a line through text lies above the baseline, and how far it may overhang. An
# underline lies lower, and the rules of tables and charts run on past the text.
_LOWEST, _HIGHEST = 0.15, 0.5
_OVERHANG = 1.0

Stretch = tuple[float, float]


class Strikes:
    """As in `Line`, a baseline grows downwards."""

    def __init__(self, page: Any, rules: list[Rule]) -> None:
        drawn = ((rule.top, rule.left, rule.right) for rule in rules if rule.is_level)
        self._rules = sorted([*drawn, *_annotated(page)])

    def through(self, left: float, right: float, baseline: float, size: float) -> list[Stretch]:
        """The struck stretches of a line of text."""
        first = bisect_left(self._rules, (baseline - size * _HIGHEST,))
        last = bisect_right(self._rules, (baseline - size * _LOWEST,))
        slack = size * _OVERHANG
        return [
            (start, end)
            for _, start, end in self._rules[first:last]
            if start > left - slack and end < right + slack
        ]


def drawn_rules(page: Any) -> Iterator[Rule]:
    """Thin shapes, and the level and upright parts of outlines."""
    for index in range(pdfium.FPDFPage_CountObjects(page)):
        path = pdfium.FPDFPage_GetObject(page, index)
        if pdfium.FPDFPageObj_GetType(path) == pdfium.FPDF_PAGEOBJ_PATH:
            rule = _rule(*bounds_of(path))
            yield from [rule] if rule else _outline(path)


def bounds_of(drawn: Any) -> list[float]:
    sides = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(drawn, *sides)
    return [side.value for side in sides]


def _rule(x1: float, y1: float, x2: float, y2: float) -> Rule | None:
    (left, right), (top, bottom) = sorted((x1, x2)), sorted((-y1, -y2))
    if bottom - top <= _THICKEST < right - left:
        return Rule(left, (top + bottom) / 2, right, (top + bottom) / 2)
    if right - left <= _THICKEST < bottom - top:
        return Rule((left + right) / 2, top, (left + right) / 2, bottom)
    return None


def _outline(path: Any) -> Iterator[Rule]:
    fill, stroke, matrix = ctypes.c_int(), ctypes.c_int(), pdfium.FS_MATRIX()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
    count = pdfium.FPDFPath_CountSegments(path)
    if not stroke.value or count > _MOST_SEGMENTS:
        return
    pdfium.FPDFPageObj_GetMatrix(path, matrix)
    x, y, before = ctypes.c_float(), ctypes.c_float(), (0.0, 0.0)
    for index in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        point = (
            matrix.a * x.value + matrix.c * y.value + matrix.e,
            matrix.b * x.value + matrix.d * y.value + matrix.f,
        )
        is_straight = pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_LINETO
        if is_straight and (rule := _rule(*before, *point)):
            yield rule
        before = point


def _annotated(page: Any) -> Iterator[tuple[float, float, float]]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_STRIKEOUT:
            for number in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
                box = pdfium.FS_QUADPOINTSF()
                pdfium.FPDFAnnot_GetAttachmentPoints(annotation, number, box)
                across = (box.x1, box.x2, box.x3, box.x4)
                yield -(box.y1 + box.y2 + box.y3 + box.y4) / 4, min(across), max(across)
        pdfium.FPDFPage_CloseAnnot(annotation)

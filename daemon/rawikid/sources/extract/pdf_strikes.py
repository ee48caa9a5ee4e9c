"""The lines on a PDF page that may strike text through: thin rules, and strike-out annotations."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

_THICKEST = 3.0
# In ems: where a line through text lies above the baseline, and how far it may overhang. An
# underline lies lower, and the rules of tables and charts run on past the text.
_LOWEST, _HIGHEST = 0.15, 0.5
_OVERHANG = 1.0

Stretch = tuple[float, float]


class Strikes:
    """As in `Line`, a baseline grows downwards."""

    def __init__(self, page: Any) -> None:
        self._rules = sorted([*_drawn(page), *_annotated(page)])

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


def _drawn(page: Any) -> Iterator[tuple[float, float, float]]:
    for path in page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = path.get_bounds()
        if top - bottom <= _THICKEST < right - left:
            yield -(top + bottom) / 2, left, right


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

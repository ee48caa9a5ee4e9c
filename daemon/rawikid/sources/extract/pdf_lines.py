"""The lines of one PDF page, from PDFium's characters."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from itertools import groupby
from typing import Any

import msgspec
import pypdfium2.raw as pdfium

from rawikid.sources.extract.layout.lines import Line, Page, Word
from rawikid.sources.extract.pdf_strikes import Stretch, Strikes
from rawikid.sources.extract.runs import Look, Shift, shifted, written
from rawikid.text.plain import well_formed
from rawikid.text.scripts import WIDE
from rawikid.text.wrapping import RAISED

# PDFium puts this in place of a hyphen that ends a line.
_LINE_END_HYPHEN = "\x02"
_WORD = re.compile(rf"[{WIDE}]{{1,8}}|[^\s\x02{WIDE}]+\x02?|\x02")
_DIGITS = re.compile(r"\d+(?:,\d+)*")
_SHIFTED_DIGITS = frozenset("₀₁₂₃₄₅₆₇₈₉")
# Ligatures, and the radicals that some fonts give for the Chinese characters that they look like.
_LOOKALIKES = re.compile(r"[\ufb00-\ufb06\u2f00-\u2fd5]")
_UNMAPPED = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|cmb10", re.IGNORECASE)
_MONOSPACE = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|cmsltt|nimbusmon", re.IGNORECASE)
# In ems: how far a raised or lowered word is from its line, and a raised number at least.
_SAME_LINE = 0.6
_RAISE = 0.2
_LOWER = 0.05
_SMALLER = 0.85
# m² and x² are powers. A raised number after a longer word points to a footnote.
_LONGEST_SYMBOL = 2


class _Glyph(msgspec.Struct, frozen=True):
    """Measured along the direction in which it is written."""

    left: float
    right: float
    baseline: float
    size: float
    angle: int


class _Run(msgspec.Struct, frozen=True):
    start: int
    end: int
    first: _Glyph
    last: _Glyph
    font: str


def page_lines(text_page: Any, strikes: Strikes) -> Page:
    page = _Characters(text_page.raw, text_page.count_chars(), strikes)
    rows: list[list[_Run]] = []
    for word in _WORD.finditer(page.text):
        run = page.run(*word.span())
        if rows and _follows(rows[-1][-1], run):
            rows[-1].append(run)
        else:
            rows.append([run])
    angles = Counter(run.first.angle for row in rows for run in row)
    lines = (page.line(row, row[0].first.angle != angles.most_common(1)[0][0]) for row in rows)
    return [line for line in lines if line.words]


def _follows(before: _Run, run: _Run) -> bool:
    size = max(before.last.size, run.first.size)
    return (
        run.first.angle == before.last.angle
        and abs(run.first.baseline - before.last.baseline) < size * _SAME_LINE
    )


class _Characters:
    def __init__(self, handle: Any, count: int, strikes: Strikes) -> None:
        self._handle, self._strikes = handle, strikes
        codes = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(count))
        self.text = "".join(chr(code) if code <= 0x10FFFF else "\0" for code in codes)
        self._name = ctypes.create_string_buffer(128)

    def _glyph(self, index: int) -> _Glyph:
        matrix, box = pdfium.FS_MATRIX(), pdfium.FS_RECTF()
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, box)
        pdfium.FPDFText_GetCharOrigin(self._handle, index, x, y)
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        scale = abs(matrix.d * cos - matrix.c * sin)
        size = max(0.1, round(abs(pdfium.FPDFText_GetFontSize(self._handle, index)) * scale, 1))
        left, right = sorted((box.left * cos + box.top * sin, box.right * cos + box.bottom * sin))
        return _Glyph(
            left, right, x.value * sin - y.value * cos, size, round(math.degrees(angle) / 15)
        )

    def _is_unseen(self, index: int) -> bool:
        """White, transparent or not drawn. The text that OCR lays over a scan is such too."""
        colour = [ctypes.c_uint() for _ in "rgba"]
        pdfium.FPDFText_GetFillColor(self._handle, index, *colour)
        *shades, opacity = (part.value for part in colour)
        drawn = pdfium.FPDFText_GetTextObject(self._handle, index)
        mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn)
        return (
            min(shades) == 255 or not opacity or bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
        )

    def run(self, start: int, end: int) -> _Run:
        self._name.value = b""
        pdfium.FPDFText_GetFontInfo(self._handle, start, self._name, len(self._name), None)
        font = self._name.value.decode("latin-1")
        return _Run(start, end, self._glyph(start), self._glyph(end - 1), font)

    def line(self, runs: list[_Run], sideways: bool) -> Line:
        sizes: Counter[float] = Counter()
        for run in runs:
            sizes[max(run.first.size, run.last.size)] += run.end - run.start
        size = sizes.most_common(1)[0][0]
        glyphs = (glyph for run in runs for glyph in (run.first, run.last))
        baseline = next(glyph.baseline for glyph in glyphs if glyph.size == size)
        struck = self._strikes.through(runs[0].first.left, runs[-1].last.right, baseline, size)
        struck = [] if runs[0].first.angle else struck
        words: list[Word] = []
        end = -1
        for run in runs:
            before = (
                words[-1].text if words and run.first.left - words[-1].right < size * _RAISE else ""
            )
            text = self._spelled(run, size, baseline, struck, before)
            word = Word(text, run.first.left, run.last.right)
            if (
                words
                and (run.start == end or self._clings(run, size, before))
                and word.left - words[-1].right < size
            ):
                word = Word(words[-1].text + word.text, words.pop().left, word.right)
            if word.text:
                words.append(word)
            end = run.end
        lettered = [run for run in runs if any(map(str.isalpha, self.text[run.start : run.end]))]
        fonts = {run.font for run in lettered or runs}
        return Line(
            tuple(_finished(word) for word in words),
            baseline,
            size,
            bold=all(map(_BOLD.search, fonts)),
            monospace=all(map(_MONOSPACE.search, fonts)),
            aside=sideways,
        )

    def _clings(self, run: _Run, size: float, before: str) -> bool:
        """PDFium puts a space or a line end around some powers and indices."""
        is_shifted = run.first.size < size * _SMALLER or before[-1:] in _SHIFTED_DIGITS
        return bool(before) and is_shifted

    def _spelled(
        self, run: _Run, size: float, baseline: float, struck: list[Stretch], before: str
    ) -> str:
        """What is raised is marked: "in 2019" with footnote 3 must not read "in 20193"."""
        text = self.text[run.start : run.end]
        is_level = min(run.first.size, run.last.size) >= size * _SMALLER
        is_one_ink = self._is_unseen(run.start) == self._is_unseen(run.end - 1)
        if is_level and is_one_ink and not struck and not _DIGITS.search(text):
            return _mapped(text)
        looks = [
            _look(self._glyph(index), size, baseline, struck, self._is_unseen(index))
            for index in range(run.start, run.end)
        ]
        pieces, start = [], 0
        for look, group in groupby(looks):
            end = start + len(list(group))
            piece = _marked(text[start:end], look.shift, before + text[:start], text[end:])
            pieces.append((_mapped(piece), Look(struck=look.struck, white=look.white)))
            start = end
        return written(pieces)


def _look(glyph: _Glyph, size: float, baseline: float, struck: list[Stretch], unseen: bool) -> Look:
    middle, rise = (glyph.left + glyph.right) / 2, (baseline - glyph.baseline) / size
    shift: Shift = "raised" if rise > _RAISE else "lowered" if rise < -_LOWER else ""
    is_struck = any(start < middle < end for start, end in struck)
    return Look(struck=is_struck, shift=shift if glyph.size < size * _SMALLER else "", white=unseen)


def _marked(text: str, shift: Shift, before: str, after: str) -> str:
    if shift == "raised" and _DIGITS.fullmatch(text):
        if 0 < len(before) <= _LONGEST_SYMBOL and before[-1].isalnum():
            return text.translate(RAISED)
        return f"[{text}]" + " " * (not before and after.isalpha())
    return shifted(text, shift, before[-1:], after[:1]) if shift and before else text


def _mapped(text: str) -> str:
    return _UNMAPPED.sub("", text.replace(_LINE_END_HYPHEN, "-"))


def _finished(word: Word) -> Word:
    if word.text.isascii():
        return word
    text = _LOOKALIKES.sub(lambda c: unicodedata.normalize("NFKC", c[0]), well_formed(word.text))
    return Word(text, word.left, word.right)

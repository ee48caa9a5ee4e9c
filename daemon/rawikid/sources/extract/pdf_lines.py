"""The lines of one PDF page, from PDFium's characters."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from typing import Any

import msgspec
import pypdfium2.raw as pdfium

from rawikid.sources.extract.layout.lines import Line, Page, Word
from rawikid.sources.extract.wrapping import RAISED
from rawikid.text.plain import well_formed
from rawikid.text.scripts import WIDE

# PDFium puts this in place of a hyphen that ends a line.
_LINE_END_HYPHEN = "\x02"
_WORD = re.compile(rf"[{WIDE}]{{1,8}}|[^\s\x02{WIDE}]+\x02?|\x02")
_DIGITS = re.compile(r"\d+(?:,\d+)*")
# Ligatures, and the radicals that some fonts give for the Chinese characters that they look like.
_LOOKALIKES = re.compile(r"[\ufb00-\ufb06\u2f00-\u2fd5]")
_UNMAPPED = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|cmb10", re.IGNORECASE)
_MONOSPACE = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|cmsltt|nimbusmon", re.IGNORECASE)
# In ems: how far a raised or lowered word is from its line, and a raised number at least.
_SAME_LINE = 0.6
_RAISE = 0.2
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


def page_lines(text_page: Any) -> Page:
    page = _Characters(text_page.raw, text_page.count_chars())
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
    def __init__(self, handle: Any, count: int) -> None:
        self._handle = handle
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
        words: list[Word] = []
        end = -1
        for run in runs:
            word = Word(self._spelled(run, size, baseline), run.first.left, run.last.right)
            if words and run.start == end and word.left - words[-1].right < size:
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

    def _spelled(self, run: _Run, size: float, baseline: float) -> str:
        """A raised number is marked: "in 2019" with footnote 3 must not read "in 20193"."""
        text = self.text[run.start : run.end]

        def is_raised(place: int) -> bool:
            glyph = self._glyph(run.start + place)
            return glyph.size < size * _SMALLER and baseline - glyph.baseline > size * _RAISE

        def marked(digits: re.Match[str]) -> str:
            start, end = digits.span()
            cut = end
            while cut > start and is_raised(cut - 1):
                cut -= 1
            if cut == end:
                return digits[0]
            if 0 < cut <= _LONGEST_SYMBOL and text[cut - 1].isalnum():
                return text[start:cut] + text[cut:end].translate(RAISED)
            space = " " if cut == 0 and text[end:].isalpha() else ""
            return f"{text[start:cut]}[{text[cut:end]}]{space}"

        return _UNMAPPED.sub("", _DIGITS.sub(marked, text).replace(_LINE_END_HYPHEN, "-"))


def _finished(word: Word) -> Word:
    if word.text.isascii():
        return word
    text = _LOOKALIKES.sub(lambda c: unicodedata.normalize("NFKC", c[0]), well_formed(word.text))
    return Word(text, word.left, word.right)

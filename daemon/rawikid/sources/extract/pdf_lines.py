"""The lines of one PDF page, from PDFium's characters."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from itertools import groupby, islice, pairwise
from typing import Any

import msgspec
import pypdfium2.raw as pdfium

from rawikid.sources.extract.layout.direction import (
    RIGHT_TO_LEFT,
    in_reading_direction,
    spelled_from_right,
)
from rawikid.sources.extract.layout.lines import Line, Page, PageWord, Rule
from rawikid.sources.extract.pdf_rules import Stretch, Strikes, bounds_of
from rawikid.sources.extract.runs import Look, Shift, shifted, written
from rawikid.text.plain import well_formed
from rawikid.text.scripts import WIDE
from rawikid.text.wrapping import RAISED

# PDFium puts this in place of a hyphen that ends a line.
_LINE_END_HYPHEN = "\x02"
_WORD = re.compile(rf"[{WIDE}]{{1,8}}|[^\s\x02{WIDE}]+\x02?|\x02")
_DIGITS = re.compile(r"\d+(?:,\d+)*")
_SHIFTED_DIGITS = frozenset("₀₁₂₃₄₅₆₇₈₉")
# Ligatures, the shapes of letters and marks in Arabic and in vertical text, and the radicals that
# some fonts give for the Chinese characters that they look like.
_LOOKALIKES = re.compile(r"[\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc\u2f00-\u2fd5]")
_WIDE_PAIR = re.compile(rf"[{WIDE}]\s*+[{WIDE}]")
_NOTE_MARK = re.compile(r"(?:\(\w\))+")
_SAMPLED_PAIRS = 200
_UNMAPPED = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|cmb10", re.IGNORECASE)
_MONOSPACE = re.compile(r"mono(?!type)|courier|consol|menlo|cmtt|cmsltt|nimbusmon", re.IGNORECASE)
# In ems: how far a raised or lowered word is from its line, and a raised number at least.
_SAME_LINE = 0.6
_RAISE = 0.2
_LOWER = 0.05
_SMALLER = 0.85
# In ems: letters this near each other touch, and an f is at least and at most this wide.
_TOUCHING = 0.1
_NARROWEST_F, _WIDEST_F = 0.15, 0.45
_ASCENT = 0.88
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


def page_lines(drawn: Any, rules: list[Rule]) -> tuple[Page, list[Rule]]:
    """The lines, and the rules as they lie to them: none where the text is not level."""
    text_page = drawn.get_textpage()
    page = _Characters(drawn, text_page.raw, text_page.count_chars(), Strikes(drawn, rules))
    rows: list[list[_Run]] = []
    for word in _WORD.finditer(page.text):
        run = page.run(*word.span())
        if rows and _follows(rows[-1][-1], run):
            rows[-1].append(run)
        else:
            rows.append([run])
    angles = Counter(run.first.angle for row in rows for run in row)
    angle = angles.most_common(1)[0][0] if angles else 0
    lines = [line for row in rows if (line := page.line(row, row[0].first.angle != angle)).words]
    if len(RIGHT_TO_LEFT.findall(page.text)) * 2 > sum(map(str.isalpha, page.text)):
        lines = [in_reading_direction(line, True) for line in lines]
        rules = [Rule(-rule.right, rule.top, -rule.left, rule.bottom) for rule in rules]
    elif RIGHT_TO_LEFT.search(page.text):
        lines = [
            in_reading_direction(line, False) if RIGHT_TO_LEFT.search(line.text) else line
            for line in lines
        ]
    return lines, [] if angle else rules


def _follows(before: _Run, run: _Run) -> bool:
    size = max(before.last.size, run.first.size)
    is_near = abs(run.first.left - before.last.right) < size
    reach = _SAME_LINE if is_near or run.first.size != before.last.size else _SAME_LINE / 2
    return (
        run.first.angle == before.last.angle
        and abs(run.first.baseline - before.last.baseline) < size * reach
    )


class _Characters:
    def __init__(self, page: Any, handle: Any, count: int, strikes: Strikes) -> None:
        self._handle, self._strikes = handle, strikes
        codes = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(count))
        self.text = "".join(chr(code) if code <= 0x10FFFF else "\0" for code in codes)
        self._name = ctypes.create_string_buffer(128)
        self._is_vertical = False
        pairs = islice(_WIDE_PAIR.finditer(self.text), _SAMPLED_PAIRS)
        stacked = [self._is_stacked(pair.start(), pair.end() - 1) for pair in pairs]
        self._is_vertical = sum(stacked) * 2 > len(stacked)
        self._restore_double_f(page)

    def _is_stacked(self, index: int, following: int) -> bool:
        one, other = self._glyph(index), self._glyph(following)
        step = (other.baseline - one.baseline) / one.size
        return not one.angle and abs(other.left - one.left) < one.size / 2 and 0.5 < step < 1.5

    def _restore_double_f(self, page: Any) -> None:
        """PDFium takes the second of two slanted f's, each drawn by itself, for a shadow."""

        def owner(index: int) -> int | None:
            return _address(pdfium.FPDFText_GetTextObject(self._handle, index))

        lone = [
            index
            for index in (found.start() for found in re.finditer(r"(?<=[^f])f(?=\s)", self.text))
            if owner(index - 1) != owner(index) != owner(index + 1)
        ]
        count = pdfium.FPDFPage_CountObjects(page) if lone else 0
        drawn = [pdfium.FPDFPage_GetObject(page, place) for place in range(count)]
        pairs = {_address(pair[0]): pair for pair in pairwise(drawn)}
        text = list(self.text)
        for index in lone:
            if (pair := pairs.get(owner(index))) is None:
                continue
            size, (first, second) = self._glyph(index).size, map(bounds_of, pair)
            shift = second[0] - first[0]
            moved = (first[0] + shift, first[1], first[2] + shift, first[3])
            if math.dist(moved, second) < size / 100 and _NARROWEST_F < shift / size < _WIDEST_F:
                text[index] = "\ufb00"
                if pdfium.FPDFText_IsGenerated(self._handle, index + 1) and text[index + 1] == " ":
                    gap = self._glyph(index + 2).left - second[2]
                    text[index + 1] = "\0" if gap < 0 else " "
        self.text = "".join(text)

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
        if self._is_vertical and not round(angle, 1):  # as if it were turned to run downwards
            top = -y.value - size * _ASCENT
            return _Glyph(top, top + size, -x.value, size, -90 // 15)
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
        if RIGHT_TO_LEFT.search(self.text, start, end):
            glyphs = sorted(map(self._glyph, range(start, end)), key=lambda glyph: glyph.left)
            return _Run(start, end, glyphs[0], glyphs[-1], font)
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
        words: list[PageWord] = []
        end = -1
        for run in runs:
            gap = (run.first.left - words[-1].right) / size if words else math.inf
            before = words[-1].text if gap < _RAISE else ""
            text = self._spelled(run, size, baseline, struck, before)
            word = PageWord(text, run.first.left, run.last.right)
            # PDFium ends a line after each letter of a page that it takes to be vertical.
            is_broken = self.text[end : run.start] == "\r\n" and abs(gap) < _TOUCHING
            is_mark = run.first.baseline < baseline - size * _RAISE and _NOTE_MARK.fullmatch(text)
            if gap < 1 and (
                run.start == end or is_broken or is_mark or self._clings(run, size, before)
            ):
                word = PageWord(words[-1].text + word.text, words.pop().left, word.right)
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
        if RIGHT_TO_LEFT.search(text):
            glyphs = map(self._glyph, range(run.start, run.end))
            middles = ((glyph.left + glyph.right) / 2 for glyph in glyphs)
            return _mapped(spelled_from_right(list(zip(text, middles, strict=True))))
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


def _address(drawn: Any) -> int | None:
    return ctypes.cast(drawn, ctypes.c_void_p).value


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


def _finished(word: PageWord) -> PageWord:
    if word.text.isascii():
        return word
    text = _LOOKALIKES.sub(lambda c: unicodedata.normalize("NFKC", c[0]), well_formed(word.text))
    return PageWord(text, word.left, word.right)

"""Which lines of a page belong together, and as what."""

import re
from collections import Counter
from itertools import pairwise
from typing import Literal

import msgspec

from rawikid.sources.extract.layout.lines import (
    BULLET,
    ENUMERATOR,
    Line,
    Page,
    body_size,
    same_size,
    weight,
)
from rawikid.text.sentences import is_ended
from rawikid.text.wrapping import is_wide

# A "row" is a paragraph by itself: a table, a field, or cells whose columns cannot be told.
Kind = Literal["text", "heading", "row", "code"]

_HEADING_SIZE = 1.12
_SMALL_CAPS = 0.75
_LONGEST_HEADING = 200
_LONGEST_BOLD_HEADING = 90
# Distances in ems.
_USUAL_LEADING = 1.2
_WIDEST_LEADING = 2.8
_PARAGRAPH_GAP = 0.3
_INDENT = 0.7
_SAME_COLUMN = 5.0
_NARROWEST_COLUMN = 10.0
# Room for a closing mark, which never starts a line and takes the character before it along.
_LINE_END_SLACK = 1.5
_NEIGHBOURS = 8

_NOTE_MARK = re.compile(r"\[[\d,]{1,12}\]$")
# "Item 1A. Risk Factors." is a heading in spite of its stop.
_NUMBERED = re.compile(r"[^\W\d]+ \d+[A-Z]?\. ")
LEADER = re.compile(r" ?(?:(?:\. ?){5,}|…{3,} ?)")


class Typography(msgspec.Struct, frozen=True):
    """How a document sets its ordinary text."""

    size: float
    leading: float
    bold: bool
    monospace: bool


class PageParagraph(msgspec.Struct):
    """A paragraph on a page. `runs_on` says that the last line reaches the end of its column."""

    kind: Kind
    lines: list[Line]
    runs_on: bool


def typography_of(pages: list[Page]) -> Typography:
    lines = [line for page in pages for line in page]
    size, half = body_size(lines), sum(map(weight, lines)) / 2
    steps = Counter(
        round((below.baseline - above.baseline) / size, 1)
        for above, below in pairwise(lines)
        if above.size == below.size == size
    )
    leading = next((s for s, _ in steps.most_common() if 1 <= s <= _WIDEST_LEADING), _USUAL_LEADING)
    return Typography(
        size,
        leading,
        bold=sum(weight(line) for line in lines if line.bold) > half,
        monospace=sum(weight(line) for line in lines if line.monospace) > half,
    )


def ends_sentence(line: Line) -> bool:
    last = _NOTE_MARK.sub("", line.words[-1].text[-20:].removesuffix("~~"))
    return is_ended(last) or last.endswith((":", "：", "；", "…", ".."))


def paragraphs_of(lines: list[Line], usual: Typography) -> list[PageParagraph]:
    found: list[PageParagraph] = []
    for place, line in enumerate(lines):
        kind = _kind(lines, place, usual)
        if found and _continues(found[-1], line, kind, usual):
            found[-1].lines.append(line)
        else:
            found.append(PageParagraph(kind, [line], False))
        found[-1].runs_on = _is_full(lines, place)
    for paragraph in found:
        if paragraph.kind in ("text", "heading"):
            paragraph.kind = "heading" if _is_heading(paragraph, usual) else "text"
    return found


def carries_over(paragraph: PageParagraph, line: Line) -> bool:
    """Whether a sentence goes on in a line at the top of the next column or page."""
    last = paragraph.lines[-1]
    if paragraph.kind != "text" or ends_sentence(last) or not same_size(last.size, line.size):
        return False
    if line.bold != last.bold or BULLET.match(line.text) or ENUMERATOR.match(line.text):
        return False
    return paragraph.runs_on or line.text[0].islower()


def _kind(lines: list[Line], place: int, usual: Typography) -> Kind:
    line = lines[place]
    if line.alone:
        return "row"
    if line.monospace and not usual.monospace:
        return "code"
    if line.size >= usual.size * _HEADING_SIZE and not line.aside and len(line.cells) <= 2:
        return "heading"
    beside = lines[max(0, place - 1) : place] + lines[place + 1 : place + 2]
    among_rows = len(line.cells) > 2 and any(len(other.cells) > 2 for other in beside)
    return "row" if among_rows or line.has_column_gap else "text"


def _is_full(lines: list[Line], place: int) -> bool:
    """Whether the next word would not have fitted on the line."""
    line = lines[place]
    column = [
        other
        for other in lines[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]
        if abs(other.left - line.left) < line.size * _SAME_COLUMN
        and same_size(other.size, line.size)
    ]
    edge = max(other.right for other in column)
    if edge - line.left < line.size * _NARROWEST_COLUMN:
        return False
    following = lines[min(place + 1, len(lines) - 1)].words[0]
    room = line.size if is_wide(following.text[0]) else following.right - following.left
    return line.right + room + line.size * _LINE_END_SLACK > edge


def _continues(paragraph: PageParagraph, line: Line, kind: Kind, usual: Typography) -> bool:
    last = paragraph.lines[-1]
    step = (line.baseline - last.baseline) / last.size
    if kind == "row":
        return False
    if kind == paragraph.kind == "code":
        return step > -_WIDEST_LEADING
    # A name set in another font can fill a line in the middle of a sentence.
    in_sentence = paragraph.kind == "text" and paragraph.runs_on and not ends_sentence(last)
    if kind != paragraph.kind and not (kind == "code" and in_sentence):
        return False
    if step < -_WIDEST_LEADING:
        return carries_over(paragraph, line)
    # Small capitals change a line's size, and OCR places lines only roughly.
    alike = same_size(last.size, line.size) or (in_sentence and _may_be_small_caps(last, line))
    if not alike or step > usual.leading + _PARAGRAPH_GAP * (2 if in_sentence else 1):
        return False
    text = line.text
    if BULLET.match(text) or LEADER.search(last.text):
        return False
    if kind == "heading":
        return not ENUMERATOR.match(text)
    if not ends_sentence(last):
        if last.bold != line.bold and not text[0].islower():
            return in_sentence and len(paragraph.lines) > 1
        if ENUMERATOR.match(text) and (
            not in_sentence or ENUMERATOR.match(paragraph.lines[0].text)
        ):
            return False
        return in_sentence or text[0].islower()
    hangs = len(paragraph.lines) == 1 and BULLET.match(last.text)
    indented = line.left - last.left > line.size * _INDENT and not hangs
    is_new = indented or ENUMERATOR.match(text) or text[0] == "[" or last.bold != line.bold
    return paragraph.runs_on and not is_new


def _may_be_small_caps(one: Line, other: Line) -> bool:
    smaller, larger = sorted((one, other), key=lambda line: line.size)
    capitals = sum(map(str.isupper, smaller.text))
    return smaller.size > larger.size * _SMALL_CAPS and capitals > weight(smaller) / 2


def _is_heading(paragraph: PageParagraph, usual: Typography) -> bool:
    text = " ".join(line.text for line in paragraph.lines)
    text = text.removesuffix(".") if _NUMBERED.match(text) else text
    if text.endswith((".", "。", ",", "，", ";", "；")) or LEADER.search(text):
        return False
    if sum(map(str.isalpha, text)) < 2 or BULLET.match(text):
        return False
    if paragraph.kind == "heading":
        return len(text) <= _LONGEST_HEADING
    first = paragraph.lines[0]
    is_bold = all(line.bold for line in paragraph.lines) and not usual.bold
    is_body_size = first.size > usual.size or same_size(first.size, usual.size)
    return is_bold and is_body_size and not first.aside and len(text) <= _LONGEST_BOLD_HEADING

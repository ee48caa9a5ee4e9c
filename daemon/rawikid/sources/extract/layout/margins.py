"""Taking what stands in the margins out of the text: headers, numbers and footnotes."""

import re
from collections import Counter
from itertools import pairwise

from msgspec.structs import replace

from rawikid.sources.extract.layout.lines import Line, Page, body_size, weight

# A header or footer has at most this many lines, and stands this many ems clear of the text.
_MARGIN_LINES = 3
_MARGIN_GAP = 1.7
_LONGEST_RUNNING_LINE = 200
# Front matter shifts printed page numbers by less. An invoice's number is no page number.
_FURTHEST_PAGE_SHIFT = 100
_SHORTEST_JOURNAL_HEADER = 40
_FEWEST_REPEATS = 3
# "Exhibit 2" at the top of page 2 is a heading.
_SHORTEST_NUMBERED_HEADER = 10
_FEWEST_LINE_NUMBERS = 10
_FOOTNOTE_SIZE = 0.92

_NUMBER = re.compile(r"(?<![\d.,])\d{1,6}(?![\d]|[.,]\d)")
_PAGE_NUMBER = re.compile(
    r"[-–—·\[( ]*(?:(?:page|seite|p\.|第) ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?[页頁])?"
    r"(?:[ ,，]*(?:of|von|/|共) ?\d{1,4}(?: ?[页頁])?)?[-–—·\]) ]*",
    re.IGNORECASE,
)


def clear_margins(pages: list[Page]) -> list[Page]:
    """Page numbers go. A running header stays once, as an aside, and so does each footnote."""
    pages = _without_running_lines(pages)
    body = body_size(line for page in pages for line in page)
    return [_with_footnotes_aside(page, body) for page in pages]


def without_line_numbers(page: Page) -> Page:
    """Line numbers count up by one or by five, left of all the text that they number."""
    numbered = [
        line for line in page if line.words[0].text.isdecimal() and len(line.words[0].text) < 6
    ]
    if len(numbered) < _FEWEST_LINE_NUMBERS:
        return page
    edge = sorted(line.words[0].right for line in numbered)[len(numbered) // 2]
    column = [line for line in numbered if abs(line.words[0].right - edge) < line.size]
    values = [int(line.words[0].text) for line in sorted(column, key=lambda line: line.baseline)]
    counts_up = len(values) >= _FEWEST_LINE_NUMBERS and all(
        after - before in (1, 5) for before, after in pairwise(values)
    )
    chosen = set(map(id, column))
    rest = (replace(line, words=line.words[1:]) if id(line) in chosen else line for line in page)
    text = [line for line in rest if line.words]
    in_margin = sum(line.left < edge for line in text) <= _MARGIN_LINES
    is_table = sum(line.has_column_gap for line in text) > len(column) / 2
    return text if counts_up and in_margin and text and not is_table else page


def _edge_lines(page: Page) -> list[Line]:
    """The few lines at the top and at the bottom that a gap parts from the rest."""
    downwards = sorted((line for line in page if not line.aside), key=lambda line: line.baseline)
    found: list[Line] = []
    for lines in (downwards, downwards[::-1]):
        gaps = [
            place
            for place, (outer, inner) in enumerate(pairwise(lines[: _MARGIN_LINES + 1]), 1)
            if abs(outer.baseline - inner.baseline) > _MARGIN_GAP * outer.size
        ]
        found += lines[: max(gaps, default=0)]
    return [line for line in found if weight(line) <= _LONGEST_RUNNING_LINE and not line.alone]


def _page_shifts(line: Line, page_number: int) -> set[int]:
    shifts = {int(number) - page_number for number in _NUMBER.findall(line.text)}
    is_long = weight(line) >= _SHORTEST_JOURNAL_HEADER
    return {shift for shift in shifts if is_long or abs(shift) <= _FURTHEST_PAGE_SHIFT}


def _without_running_lines(pages: list[Page]) -> list[Page]:
    body = body_size(line for page in pages for line in page)
    edges = [[line for line in _edge_lines(page) if line.size <= body * 1.25] for page in pages]
    shifts = Counter(
        shift
        for number, lines in enumerate(edges, 1)
        for shift in {shift for line in lines for shift in _page_shifts(line, number)}
    )
    steady = {shift for shift, count in shifts.items() if count >= max(2, len(pages) / 3)}

    def wording(line: Line, number: int) -> str:
        """The line without the page's number, which is all that changes in a running header."""
        text = _NUMBER.sub(lambda n: "" if int(n[0]) - number in steady else n[0], line.text)
        return " ".join(text.split())

    repeats = Counter(
        key
        for number, lines in enumerate(edges, 1)
        for key in {wording(line, number) for line in lines}
    )
    seen: set[str] = set()
    cleared = []
    for number, (page, lines) in enumerate(zip(pages, edges, strict=True), 1):
        kept, at_edge = [], set(map(id, lines))
        for line in page:
            if line.alone or (id(line) not in at_edge and not line.aside):
                kept.append(line)
                continue
            key = wording(line, number)
            if not line.aside and _is_page_number(line, number, steady):
                continue
            if key == line.text:
                is_running = repeats[key] >= min(_FEWEST_REPEATS, max(2, len(pages) // 2))
            else:
                is_titled = len(key) >= _SHORTEST_NUMBERED_HEADER
                is_running = (repeats[key] >= 2 and is_titled) or line.has_column_gap
            # A remark in brackets, such as a unit, belongs to the heading above it.
            is_remark = line.text[0] in "(（" and bool(kept) and id(kept[-1]) in at_edge
            is_running = (is_running and not is_remark) or line.text.isdecimal()
            if not is_running and not line.aside:
                kept.append(line)
            elif key not in seen:
                seen.add(key)
                kept.append(replace(line, aside=True))
        cleared.append(kept)
    return cleared


def _is_page_number(line: Line, page_number: int, steady: set[int]) -> bool:
    if not _PAGE_NUMBER.fullmatch(line.text):
        return False
    shifts = {int(number) - page_number for number in _NUMBER.findall(line.text)}
    return not line.text.isdecimal() or bool(shifts & {0, *steady})


def _with_footnotes_aside(page: Page, body: float) -> Page:
    """A footnote is small print with the body's text or tables above it and none below."""
    text = [line for line in page if line.size > body * _FOOTNOTE_SIZE or line.alone]
    text = [line for line in text if not line.aside]

    def is_footnote(line: Line) -> bool:
        if line.size > body * _FOOTNOTE_SIZE or line.alone:
            return False
        column = [one.baseline for one in text if one.left < line.right and line.left < one.right]
        return bool(column) and max(column) < line.baseline

    return [replace(line, aside=True) if is_footnote(line) else line for line in page]

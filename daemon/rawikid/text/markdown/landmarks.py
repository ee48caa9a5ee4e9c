"""A document's headings, code and hidden comments, found without reading the lines between."""

import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from rawikid.text.markdown.blocks import COMMENT_ENDS, FENCE, UNDERLINE, heading_parts, opener_of
from rawikid.text.markdown.escapes import code_spans
from rawikid.text.markdown.reading import as_read

_LONGEST_HEADING = 1000
_LONGEST_LINE = 5000
_LINE_MARK = (
    rf"\n(?: {{0,3}}(?P<heading>#{{1,6}}(?:[ \t].*)?$)|(?P<underline>{UNDERLINE})"
    rf"|[ \t]*+(?:[-*+] +|\d{{1,9}}[.)] +)?(?P<fence>{FENCE}))"
)
_MARK = re.compile(_LINE_MARK, re.MULTILINE)
_MARK_OR_COMMENT = re.compile(rf"{_LINE_MARK}|(?P<comment><!--|(?<!\S)%%)", re.MULTILINE)
_CLOSING_FENCE = re.compile(r"\n[ \t]*+(`{3,}+|~{3,}+)[ \t]*+$", re.MULTILINE)


class Landmark(msgspec.Struct, frozen=True, gc=False):
    kind: Literal["heading", "code", "comment"]
    start: int
    end: int
    level: int = 0
    words: str = ""


def landmarks(text: str, start: int = 0, stop: int | None = None) -> Iterator[Landmark]:
    """Those from the line at `start` up to `stop`. A comment that is never closed is text."""
    pattern = _MARK_OR_COMMENT if "%%" in text or "<!--" in text else _MARK
    # With this, the offset of a line's leading break is that of the line in the text.
    padded, at = "\n" + text, start
    last_ends = {mark: padded.rfind(end) for mark, end in COMMENT_ENDS.items()}
    while (found := pattern.search(padded, at)) and (stop is None or found.start() < stop):
        done, at = at, found.end()
        mark = found[found.lastgroup or 0]
        if found.lastgroup == "heading":
            yield _heading(found.start(), at - 1, mark)
        elif found.lastgroup == "fence":
            ends = _CLOSING_FENCE.finditer(padded, at)
            at = next((end.end() for end in ends if end[1].startswith(mark)), len(padded))
            yield Landmark("code", found.start(), at - 1)
        elif found.lastgroup == "underline":
            line = padded.rfind("\n", done, found.start())
            words = padded[line + 1 : found.start()] if line >= 0 else ""
            alone = line in (done, start) or padded[line - 1] == "\n"
            if alone and words[:4].strip() and not opener_of(words):
                yield _heading(line, at - 1, f"{words}\n{mark}")
        elif last_ends[mark] >= at and (end := _comment_end(padded, found.start(), mark)):
            at = end
            yield Landmark("comment", found.start() - 1, at - 1)


def _heading(start: int, end: int, markdown: str) -> Landmark:
    level, words = heading_parts(markdown)
    return Landmark("heading", start, end, level, as_read(words[:_LONGEST_HEADING], True))


def _comment_end(text: str, start: int, mark: str) -> int | None:
    """Only a comment that opens its line may run on over several."""
    before = text[max(0, start - _LONGEST_LINE) : start].rpartition("\n")[2]
    stop = len(text)
    if before.strip() or len(before) > 3:
        rest = text[start : start + _LONGEST_LINE].partition("\n")[0]
        stop = start + len(rest)
        if "`" in before and any(a < len(before) < b for a, b in code_spans(before + rest)):
            return None
    end = text.find(COMMENT_ENDS[mark], start + len(mark), stop)
    return end + len(COMMENT_ENDS[mark]) if end >= 0 else None

"""Paragraphs and headings of text with no markup, such as a PDF's, from the look of its lines."""

import re
from collections import Counter
from collections.abc import Iterator

import msgspec

from rawikid.sources.document import Document
from rawikid.text import lexicon
from rawikid.text.markdown.paragraphs import Paragraph
from rawikid.text.sentences import is_ended
from rawikid.text.wording import is_unspaced, length

# Running headers and footers lie within this many lines of a page's edge.
MARGIN_LINES = 4
# A line that the page wrapped is at least this share of its longest neighbour's width.
FULL_LINE = 0.72
NEIGHBOURS = 3
# No column is narrower than this many Latin letters; shorter lines were broken on purpose.
NARROWEST_COLUMN = 28
HEADING_WORDS = 9

_LINE = re.compile(r"[^\n\f]+")
_ITEM = re.compile(
    r"\s*(?:[-*•·▪●◦■–]\s+|[•▪●◦■]|(?:\(\w{1,3}\)|\d{1,2}[.)])\s+"
    r"|[（(][一二三四五六七八九十\d]{1,3}[）)]"
    r"|[一二三四五六七八九十\d]{1,3}、|第\s?[一二三四五六七八九十百零\d.]{1,8}\s?条\s+"
    r"|\d{1,2}(?=[A-Z][a-z ]))"
)
_NUMBERED = re.compile(
    r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]{1,4}\.|#{1,6})\s+\D|[一二三四五六七八九十]{1,3}、"
    r"|第\s?[一二三四五六七八九十\d]{1,3}\s?[章节節编部]"
)
_LABEL = re.compile(r"\s*[A-Z][A-Z ]{3,40}:\s")
_TABULAR = re.compile(
    r"\S(?:\t| {3,})\S.*\S(?:\t| {3,})\S|\|.*\||\.{5} ?\d+$|\.{12}|[-=_*~] ?[-=_*~] ?[-=_*~]{2}"
)
_ADMONITION = re.compile(
    r"\s*(?:\[![A-Za-z]+\][+-]?(?:[^\n.!?。！？]{1,60}\n(?=\s*[^a-z\s]))?|"
    r"\**(?:Note|Tip|Warning|Important|Caution|A|注意|注|提示|警告|建议|说明|答)"
    r"\**[:：]\**|\*\*[^*\n]{1,40}\*\*[ \t]*\n|[A-Z][A-Z ]{4,40}:(?= [A-Z]))\s*"
)
# The tickets and authors that trail an entry in a change log.
_CREDITS = re.compile(r"\s(?:\(?\[#\d+\]\(|@\[[\w-]+\]\()")
_FIGURE = re.compile(r"\d+")
_STOP_WORDS = lexicon.words("stop")


class _Line(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    text: str
    page: int | None
    width: int


def stated_part(paragraph: Paragraph) -> tuple[int, str]:
    """The offset and text of a paragraph of any markup, less a "Note:" and closing credits."""
    admonition = _ADMONITION.match(paragraph.text[:200])
    skip = admonition.end() if admonition else 0
    text = paragraph.text[skip:]
    if paragraph.depth and (credits := _CREDITS.search(text)):
        text = text[: credits.start()]
    return paragraph.offset + skip, text


def plain_paragraphs(document: Document) -> Iterator[Paragraph]:
    headings: tuple[str, ...] = ()
    title: tuple[str, ...] = ()
    untold, cut_off = True, False
    page = None
    for block in _blocks(document, _without_furniture(_lines(document))):
        text = document.text[block[0].start : block[-1].end]
        opens = not headings and page is None and not document.text[: block[0].start].strip()
        is_title = (
            opens and len(block) == 1 and _is_title(block[0].text, document.text, block[0].end)
        )
        if is_title or (len(block) <= 2 and _is_heading(" ".join(line.text for line in block))):
            # A first heading with another right below it is the title of the whole.
            title = title or (headings if untold and not document.pages else ())
            headings = (*title, " ".join(text.split()).lstrip("# "))
            continue
        untold = False
        mark = _ITEM.match(text) or _LABEL.match(text)
        skip = mark.end() if mark else 0
        if block[0].page != page and cut_off and not mark:
            # What comes first on this page is the rest of a sentence.
            skip = text.find("。") + 1
        page = block[0].page
        cut_off = not is_ended(text) and block[-1].width >= NARROWEST_COLUMN
        yield Paragraph(block[0].start + skip, text[skip:], headings, depth=int(bool(mark)))


def _is_title(line: str, text: str, end: int) -> bool:
    """A short first line with no full stop, set off from a text that has them."""
    followed = text[end : end + 2] == "\n\n" and is_ended(text[end:].strip().partition("\n\n")[0])
    return followed and not is_ended(line) and length(line) <= 2 * HEADING_WORDS


def _lines(document: Document) -> list[_Line]:
    return [
        _Line(*found.span(), text, document.page_at(found.start()), _width(text))
        for found in _LINE.finditer(document.text)
        if (text := found[0].strip())
    ]


def _width(text: str) -> int:
    # UTF-8 spends three bytes on a character that is two letters wide.
    return (len(text) + len(text.encode(errors="replace"))) // 2


def _without_furniture(lines: list[_Line]) -> list[_Line]:
    """Leave out table rows, rules, and what stands at the edge of one page after another."""
    at_edge = {
        index: " ".join(sorted(_FIGURE.sub("", line.text).split()))
        for index, line in enumerate(lines)
        if line.page is not None
        and (
            not MARGIN_LINES <= index < len(lines) - MARGIN_LINES
            or lines[index - MARGIN_LINES].page != lines[index + MARGIN_LINES].page
        )
    }
    pages = Counter(form for form, _ in {(form, lines[i].page) for i, form in at_edge.items()})
    running = max(2, min(4, len({line.page for line in lines}) // 2))
    return [
        line
        for index, line in enumerate(lines)
        if not (index in at_edge and pages[at_edge[index]] >= running)
        and not _TABULAR.search(line.text[:200])
    ]


def _blocks(document: Document, lines: list[_Line]) -> Iterator[list[_Line]]:
    block: list[_Line] = []
    for index, line in enumerate(lines):
        if block:
            gap = document.text[block[-1].end : line.start]
            near = lines[max(0, index - 1 - NEIGHBOURS) : index + NEIGHBOURS]
            column = sorted(other.width for other in near)[-2 if len(near) > 4 else -1]
            if gap != "\n" or line.page != block[-1].page or not _runs_on(block, line, column):
                yield block
                block = []
        block.append(line)
    if block:
        yield block


def _runs_on(block: list[_Line], line: _Line, column: int) -> bool:
    last = block[-1]
    if is_ended(last.text) or last.text.endswith((":", "：", ";", "；")):
        if _ITEM.match(line.text) or _LABEL.match(line.text) or _is_heading(line.text):
            return False
    elif line.text[0].islower() or last.text.endswith((",", "，", "、", "-")):
        return True
    elif _ITEM.match(line.text) and not line.text[0].isdigit():
        return False
    elif last.text.rpartition(" ")[2] in _STOP_WORDS:
        return True
    elif len(block) == 1 and _is_heading(last.text) and _starts_sentence(line.text):
        return False
    return last.width >= max(NARROWEST_COLUMN, FULL_LINE * column)


def _starts_sentence(text: str) -> bool:
    return is_unspaced(text) or text.partition(" ")[0].lower() in _STOP_WORDS


def _is_heading(text: str) -> bool:
    if (
        len(text) > 100
        or length(text) > HEADING_WORDS
        or re.search(r"[。，,;；:：=<>]|[.!?]$", text)
    ):
        return False
    numbered = _NUMBERED.match(text)
    name = text[numbered.end() - 1 :] if numbered else text
    if sum(map(str.isalpha, name)) < max(2, 0.7 * len(name)):
        return False
    if is_unspaced(text):
        return numbered is not None or (" " not in text and len(text) <= 12)
    named = [word for word in name.split() if word not in _STOP_WORDS]
    if not named or not named[0][0].isupper() or name.split()[-1] in _STOP_WORDS:
        return False
    return numbered is not None or len(named) <= 3 or not any(map(str.islower, named))

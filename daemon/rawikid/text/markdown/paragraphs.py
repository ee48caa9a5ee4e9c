"""What a document says, within its lists and quotes: paragraphs, tables and code."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal

import msgspec

from rawikid.text.markdown.blocks import Kind, extent, heading_parts, opener_of
from rawikid.text.markdown.front_matter import body_start
from rawikid.text.markdown.reading import as_read
from rawikid.text.markdown.struck import without_struck

# A question in bold heads its answer.
_ASKED = re.compile(r"\*\*[^*\n]{1,200}[?？]\*\*")
_BELOW_ALL = 7
_DEEPEST = 20
_ITEM_MARK = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?! )|[ \t]|$)")
_QUOTE_MARK = re.compile(r" {0,3}> ?")
TABLE_RULE = re.compile(r"(?=.*\|)[ \t|]*+:?-[-:| \t]*+$")
_LINK_DEFINITION = re.compile(r" {0,3}\[[^\[\]]{1,200}\]: *\S+(?: +[\"'(].*)?$")
_HTML = re.compile(
    r" {0,3}<(?:/?(?:div|table|t[rdh]|thead|tbody|p|pre|details|summary|script|style|[uo]l|li"
    r"|h\d|center|section|figure|iframe)\b|/?[A-Za-z][\w-]*(?:\s[^<>]*)?/?>$)"
)
# Obsidian shows what such a block finds, and never the block.
_QUERY = re.compile(r"\s*[`~]{3,}(?:dataview(?:js)?|tasks|query|base)$")

Form = Literal["prose", "table", "code", "heading", "html"]


class Paragraph(msgspec.Struct, frozen=True, gc=False):
    """A leaf block of a Markdown source, with the headings and lists around it.

    `text` is the document's from `offset` on, with marks and struck text blanked.
    """

    offset: int
    text: str
    form: Form
    depth: int  # of lists
    aside: bool  # in a quoted note, or going on from the first line of an item
    level: int = 0  # of a heading
    words: str = ""


# The number of a leaf's first line, its lines, and its form, depth and aside.
_Leaf = tuple[int, list[str], Form, int, bool]


def markdown_leaves(text: str) -> Iterator[Paragraph]:
    """Prose, whole tables, code without its fences, headings and blocks of HTML."""
    body = body_start(text)
    lines = text[body:].replace("\r", " ").split("\n")
    starts = list(accumulate([len(line) + 1 for line in lines], initial=body))
    bare = list(map(str.rstrip, lines))
    for first, contents, form, depth, aside in _leaves(bare, 0, 0, False, 0):
        blanked = "\n".join(
            [
                content.strip().rjust(len(bare[at])).ljust(len(lines[at]))
                for at, content in enumerate(contents, first)
            ]
        )
        blanked = blanked if form == "code" else without_struck(blanked)
        level, words = 0, ""
        if form == "heading":
            if depth:
                continue
            level, words = heading_parts("\n".join(contents))
        elif form == "prose" and not depth and _ASKED.fullmatch("\n".join(contents)):
            level, words = _BELOW_ALL, contents[0]
        if level:
            form, words = "heading", as_read(words[:1000], markdown=True)
        yield Paragraph(starts[first], blanked, form, depth, aside, level, words)


def _leaves(lines: list[str], first: int, depth: int, aside: bool, nesting: int) -> Iterator[_Leaf]:
    """The lines of a container come here without its marks."""
    at, count = 0, len(lines)
    while at < count:
        line, end = lines[at], at + 1
        if not line:
            at = end
            continue
        opener = opener_of(line)
        form: Form | None = None
        if "]:" in line and _LINK_DEFINITION.match(line):
            pass
        elif line.startswith(("    ", "\t")) and opener != "fence":
            while end < count and lines[end].startswith(("    ", "\t")):
                end += 1
            form = "code"
        elif opener in ("ITEM", "QUOTE") and nesting < _DEEPEST:
            inner, is_item = _contents(lines, at)
            is_aside = not is_item or (aside and not depth)
            yield from _leaves(inner, first + at, depth + is_item, is_aside, nesting + 1)
            end = at + len(inner)
        elif _opens_table(lines, at) or ("<" in line and _HTML.match(line)):
            form = "table" if _opens_table(lines, at) else "html"
            while end < count and lines[end] and (form == "html" or _is_row(lines[end])):
                end += 1
        elif opener is None and not (end < count and lines[end]):
            form = "prose"
        else:
            kind, end = extent(lines, at)
            if kind is Kind.PARAGRAPH:
                form = "prose"
                ends = (
                    n for n in range(at + 1, end) if _opens_table(lines, n) or _HTML.match(lines[n])
                )
                end = next(ends, end)
            elif kind is Kind.HEADING:
                form = "heading"
            elif opener == "fence" and end - at > 2 and not _QUERY.match(line):
                yield first + at + 1, lines[at + 1 : end - 1], "code", depth, aside
        if form:
            yield first + at, lines[at:end], form, depth, aside
        aside = aside or depth > 0
        at = end


def _opens_table(lines: list[str], at: int) -> bool:
    return "|" in lines[at] and at + 1 < len(lines) and bool(TABLE_RULE.match(lines[at + 1]))


def _is_row(line: str) -> bool:
    return opener_of(line) in (None, "ROW")


def _contents(lines: list[str], at: int) -> tuple[list[str], bool]:
    """The lines of the item or quote that starts here, without its marks, and if it is an item."""
    item = _ITEM_MARK.match(lines[at])
    width = max(item.end(), 2) if item else 0
    inner = [lines[at][width:]] if item else []
    for number in range(at + len(inner), len(lines)):
        line = lines[number]
        if not item and (mark := _QUOTE_MARK.match(line)):
            inner.append(line[mark.end() :])
        elif item and (line.startswith("\t") or not line[:width].strip()):
            inner.append(line[1:] if line.startswith("\t") else line[width:])
        elif line and inner[-1] and not opener_of(line) and opener_of(inner[-1]) != "fence":
            inner.append(line.lstrip())
        else:
            break
    return inner, bool(item)

"""What a document says, within its lists and quotes: paragraphs, tables and code."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.text.markdown.blocks import Kind, extent, heading_parts, opener_of
from rawikid.text.markdown.front_matter import body_start
from rawikid.text.markdown.reading import as_read
from rawikid.text.markdown.struck import without_struck

# A question in bold heads its answer.
_ASKED = re.compile(r"\*\*[^*\n]{1,200}[?？]\*\*")
_BELOW_ALL = 7
_DEEPEST = 20
_ITEM_MARK = re.compile(r" {0,3}(?:[-*+]|(\d{1,9})[.)])(?: {1,4}(?! )|[ \t]|$)")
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


class Paragraph(msgspec.Struct, frozen=True):
    """`text` is the document's from `offset` on, with marks and struck text blanked."""

    offset: int
    text: str
    headings: tuple[str, ...] = ()  # outermost first
    depth: int = 0  # of lists
    numbered: bool = False  # in a numbered list
    aside: bool = False  # in a quoted note, or going on from the first line of an item
    form: Form = "prose"
    level: int = 0  # of a heading


def markdown_leaves(text: str) -> Iterator[Paragraph]:
    """Prose, whole tables, code without its fences, headings and blocks of HTML."""
    body = body_start(text)
    lines = text[body:].replace("\r", " ").split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=body))
    bare = [line.rstrip() for line in lines]
    headings: dict[int, str] = {}
    for first, contents, part in _leaves(bare, 0, Paragraph(0, ""), 0):
        blanked = "\n".join(
            [
                content.strip().rjust(len(bare[at])).ljust(len(lines[at]))
                for at, content in enumerate(contents, first)
            ]
        )
        level, words = 0, ""
        if part.form == "heading":
            if part.depth:
                continue
            level, words = heading_parts("\n".join(contents))
        elif part.form == "prose" and not part.depth and _ASKED.fullmatch("\n".join(contents)):
            level, words = _BELOW_ALL, contents[0]
        if level:
            headings = {above: name for above, name in headings.items() if above < level}
            headings[level] = as_read(words[:1000], markdown=True)
            part = replace(part, form="heading", level=level)
        blanked = blanked if part.form == "code" else without_struck(blanked)
        yield replace(part, offset=starts[first], text=blanked, headings=(*headings.values(),))


def _leaves(
    lines: list[str], first: int, within: Paragraph, nesting: int
) -> Iterator[tuple[int, list[str], Paragraph]]:
    """Each leaf's line number and lines. Those of a container come here without its marks."""
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if not line:
            at = end
            continue
        opener = opener_of(line)
        form: Form | None = None
        if _LINK_DEFINITION.match(line):
            pass
        elif line.startswith(("    ", "\t")) and opener != "fence":
            while end < len(lines) and lines[end].startswith(("    ", "\t")):
                end += 1
            form = "code"
        elif opener in ("ITEM", "QUOTE") and nesting < _DEEPEST:
            inner, container = _contents(lines, at, within)
            yield from _leaves(inner, first + at, container, nesting + 1)
            end = at + len(inner)
        elif _opens_table(lines, at) or _HTML.match(line):
            form = "table" if _opens_table(lines, at) else "html"
            while end < len(lines) and lines[end] and (form == "html" or _is_row(lines[end])):
                end += 1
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
                yield first + at + 1, lines[at + 1 : end - 1], replace(within, form="code")
        if form:
            yield first + at, lines[at:end], replace(within, form=form)
        if within.depth and not within.aside:
            within = replace(within, aside=True)
        at = end


def _opens_table(lines: list[str], at: int) -> bool:
    return "|" in lines[at] and at + 1 < len(lines) and bool(TABLE_RULE.match(lines[at + 1]))


def _is_row(line: str) -> bool:
    return opener_of(line) in (None, "ROW")


def _contents(lines: list[str], at: int, within: Paragraph) -> tuple[list[str], Paragraph]:
    """The lines of the item or quote that starts here, without its marks and its indentation."""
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
    if not item:
        return inner, replace(within, aside=True)
    quoted = within.aside and not within.depth
    numbered = within.numbered or bool(item[1])
    return inner, replace(within, depth=within.depth + 1, numbered=numbered, aside=quoted)

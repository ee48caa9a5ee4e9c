"""The pieces of a passage that can answer a question: sentences, rows, lists and commands.

The compiler wants only prose that stands alone. An answer is as often a row of a table, the items
after a colon, or a line of code.
"""

import csv
import re
from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.sources.document import Document, Source
from rawikid.sources.extract import suffix_of
from rawikid.text import lexicon
from rawikid.text.markdown.front_matter import split_front_matter
from rawikid.text.sentences import is_ended, sentence_spans
from rawikid.text.wording import as_read

# A passage may begin or end inside a sentence, a table or a list, so this much around it is read.
_MARGIN = 700
# More than this is no longer an answer, but the document again.
LONGEST = 700
_MOST_CODE_LINES = 10
# In text without markup, a line this much shorter than the longest was not wrapped.
_FULL_LINE = 0.6
_TABLE_CHARS = 200_000

_LINE = re.compile(r"[^\n\f]*[\n\f]?")
_FENCE = re.compile(r"^[ \t>]*(?:```|~~~)(?!.*`)", re.MULTILINE)
_HEADING = re.compile(r" {0,3}#{1,6}\s+(.*)")
_LEADER = re.compile(r"[ \t>]*")
_ITEM = re.compile(
    r"(?:[-*+•·▪●]|\d{1,2}[.)])\s+|(?=[（(][一二三四五六七八九十\da-z]{1,3}[）)]|[一二三四五六七八九十\d]{1,3}、)"
)
# The members of a JSON object up to a nested one; a line with the indented lines under it.
_OBJECT = re.compile(rf"[^\s{{}}\[\],][^{{}}]{{0,{LONGEST}}}")
_SETTING = re.compile(rf"\S.{{0,{LONGEST}}}(?:\n[ \t]+\S.{{0,100}}){{0,6}}")
_CELL_BREAK = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[-:|=_*\s]*")
_CLAUSE_END = re.compile(r"[;；]\s*|[,，]\s*|\s")
_LEANING = lexicon.pattern("leaning")

Kind = Literal["prose", "item", "row", "code", "heading"]


class Piece(msgspec.Struct, frozen=True):
    """`text` is the document's from `start` to `end`, as it reads.

    `context` tells what it is about: its heading, and the line that leads in to its list.
    `before` is the sentence that it needs in front, when it opens with "it" or "however".
    """

    start: int
    end: int
    text: str
    context: str = ""
    before: "Piece | None" = None


class _Block(msgspec.Struct):
    kind: Kind
    start: int
    end: int


def pieces(source: Source, start: int, end: int) -> list[Piece]:
    """The pieces that lie, at least in part, between two offsets."""
    document, suffix = source.document, suffix_of(source.path)
    text = document.standing()
    document = replace(document, text=text)
    body = split_front_matter(text)[1] if document.markdown else 0
    first = max(start - _MARGIN, body)
    first = max(text.rfind("\n", 0, first) + 1, first - _MARGIN, body)
    last = min(end + _MARGIN, len(text))
    if document.markdown or not document.tabular:
        found = _prose(document, first, last)
    elif suffix in (".csv", ".tsv"):
        found = _delimited(text, first, last)
    else:
        found = _records(text, first, last, _OBJECT if "json" in suffix else _SETTING)
    return [piece for piece in found if piece.end > start and piece.start < end]


def _lines(text: str, first: int, last: int) -> Iterator[tuple[int, str]]:
    return (
        (line.start(), line[0].rstrip()) for line in _LINE.finditer(text, first, last) if line[0]
    )


def _delimited(text: str, first: int, last: int) -> Iterator[Piece]:
    header = text[:_MARGIN].partition("\n")[0]
    delimiter = max(",\t;", key=header.count)

    def cells(line: str) -> list[str]:
        return next(csv.reader([line.replace("\r", " ")], delimiter=delimiter), [])

    for start, line in _lines(text, max(first, len(header)), last):
        if row := _row(cells(header), cells(line)):
            yield Piece(start, start + len(line), row)


def _records(text: str, first: int, last: int, record: re.Pattern[str]) -> Iterator[Piece]:
    for found in record.finditer(text, first, last):
        body = found[0].rstrip(" \t\n,:[")
        yield Piece(
            found.start(), found.start() + len(body), " ".join(body.replace('"', "").split())
        )


def _row(names: list[str], cells: list[str]) -> str:
    names = names if len(names) == len(cells) else [""] * len(cells)
    pairs = zip(map(str.strip, names), map(str.strip, cells), strict=True)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def _blocks(document: Document, first: int, last: int) -> list[_Block]:
    text, markdown = document.text, document.markdown
    lines = list(_lines(text, first, last))
    width = max((len(line) for _, line in lines), default=0)
    fenced = markdown and len(_FENCE.findall(text, 0, first)) % 2 == 1
    blocks: list[_Block] = []
    runs_on = False
    for start, line in lines:
        end = start + len(line)
        lead = len(_LEADER.match(line)[0])  # type: ignore[index]
        item = _ITEM.match(line, lead)
        if markdown and _FENCE.match(line):
            fenced, runs_on = not fenced, False
        elif _RULE.fullmatch(line, lead):
            runs_on &= fenced
        elif fenced and runs_on:
            blocks[-1].end = end
        elif fenced:
            blocks.append(_Block("code", start + lead, end))
            runs_on = True
        elif markdown and (line[lead] == "|" or _HEADING.match(line)):
            blocks.append(_Block("row" if line[lead] == "|" else "heading", start + lead, end))
            runs_on = False
        else:
            if runs_on and not item:
                blocks[-1].end = end
            else:
                blocks.append(
                    _Block("item" if item else "prose", start + (item.end() if item else lead), end)
                )
            runs_on = markdown or len(line) >= _FULL_LINE * min(width, 100) or line[-1] in ",，、"
    return blocks


def _prose(document: Document, first: int, last: int) -> Iterator[Piece]:
    blocks = _blocks(document, first, last)
    heading = lead_in = ""
    previous: Piece | None = None
    for place, block in enumerate(blocks):
        lead_in = lead_in if block.kind in ("item", "code") else ""
        context = " ".join(filter(None, [heading, lead_in]))
        if block.kind == "heading":
            heading, previous = _read(document, block).lstrip("# "), None
        elif block.kind == "row":
            yield from _table_row(document, block, heading)
        elif block.kind == "code":
            if not place or blocks[place - 1].kind not in ("prose", "item"):
                yield Piece(block.start, block.end, _read(document, block), context)
        else:
            *inner, closing = _sentences(document, block, context)
            if block.kind == "prose":
                lead_in = closing.text if closing.text.endswith((":", "：")) else ""
            for piece in (
                *inner,
                _with_what_follows(document, closing, block, blocks[place + 1 :]),
            ):
                if previous and _LEANING.match(piece.text):
                    piece = replace(piece, before=replace(previous, before=None))
                previous = piece
                if any(map(str.isalnum, piece.text)) and not piece.text.endswith(("?", "？")):
                    yield piece
            if closing.text.endswith(("?", "？")):  # a question of an FAQ heads its answer
                heading = closing.text


def _sentences(document: Document, block: _Block, context: str) -> Iterator[Piece]:
    text = document.text
    for start, end in sentence_spans(text[block.start : block.end]):
        start, end = block.start + start, block.start + end
        while start < end:
            stop = end
            if end - start > LONGEST:
                breaks = list(_CLAUSE_END.finditer(text, start + LONGEST // 2, start + LONGEST))
                best = max(
                    breaks,
                    key=lambda found: (found[0][0] in ";；", found[0].strip() != ""),
                    default=None,
                )
                stop = best.end() if best else start + LONGEST
            yield Piece(start, stop, _read(document, _Block("prose", start, stop)), context)
            start = stop


def _with_what_follows(document: Document, piece: Piece, own: _Block, rest: list[_Block]) -> Piece:
    """A sentence that leads in to a list or a command says nothing without it."""
    leads = piece.text.endswith((":", "："))
    if (
        rest
        and rest[0].kind == "code"
        and (leads or not is_ended(piece.text) or own.kind == "prose")
    ):
        following = rest[:1]
    elif leads and rest and (rest[0].kind == "prose" or own.kind == "item"):
        following = rest[:1] if rest[0].kind == "prose" else []
    else:
        count = next((place for place, block in enumerate(rest) if block.kind != "item"), len(rest))
        following = rest[:count] if leads else []
    lines, end = [piece.text], piece.end
    for block in following:
        if block.end - piece.start > LONGEST * (
            2 if block.kind == "code" or document.markdown else 1
        ):
            lines.append("…")
            break
        lines.append(("- " if block.kind == "item" else "") + _read(document, block))
        end = block.end
    return replace(piece, end=end, text="\n".join(lines))


def _table_row(document: Document, block: _Block, heading: str) -> Iterator[Piece]:
    text = document.text
    above = text[max(block.start - _TABLE_CHARS, 0) : block.start].split("\n")[:-1]
    header = ""
    while above and above[-1].lstrip(" \t>").startswith("|"):
        header = above.pop()

    def cells(line: str) -> list[str]:
        return [as_read(cell, True) for cell in _CELL_BREAK.split(line.strip(" \t>").strip("|"))]

    if header:
        row = _row(cells(header), cells(text[block.start : block.end]))
        yield Piece(block.start, block.end, row, heading)


def _read(document: Document, block: _Block) -> str:
    text = document.text[block.start : block.end]
    if block.kind != "code":
        return as_read(re.sub(r"\n[ \t]*>[ \t>]*", "\n", text), document.markdown)
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    shown = [line if "`" in line else f"`{line}`" for line in lines[:_MOST_CODE_LINES]]
    return "\n".join(shown + ["…"] * (len(lines) > _MOST_CODE_LINES))

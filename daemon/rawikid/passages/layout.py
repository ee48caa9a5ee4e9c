"""A document as blocks: headings, runs of prose, items, tables, code and records."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.passages.labels import opening_label
from rawikid.sources.document import Source
from rawikid.sources.extract import suffix_of
from rawikid.text.dates import find_dates
from rawikid.text.markdown.paragraphs import Paragraph, markdown_leaves
from rawikid.text.plain import blanked
from rawikid.text.sentences import is_ended
from rawikid.text.tables import SPACED_FIGURE, Row, delimited_table, spaced_rows
from rawikid.text.words import length

Form = Literal["heading", "prose", "table", "delimited", "spaced", "code", "records"]

# Below all of Markdown's levels: a date on a line of its own heads an entry.
_ENTRY_LEVEL = 8
# A wrapped line is at least this share of its longest neighbour's width, and within these widths.
_FULL_LINE, _NEIGHBOURS, _NARROWEST, _WIDEST = 0.72, 3, 28, 200
_HEADING_WORDS = 12

_PLAIN_PARAGRAPH = re.compile(r"^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)
_BULLET = re.compile(
    r"(?P<indent>[^\S\n]*+)(?:[-*+•·▪●◦■–]\s+|[•▪●◦■]|(?=\[[ xX]\]\s|[☐☑☒])"
    r"|(?P<number>\(\w{1,3}\)(?=\s)|\d{1,2}[.)](?=\s)|[（(][一二三四五六七八九十\d]{1,3}[）)]"
    r"|[一二三四五六七八九十\d]{1,3}、)\s*)"
)
_PREAMBLE_LINE = re.compile(r"^(?!sep=).*[^\s,;]", re.MULTILINE)
_BOX = re.compile(r"\s*(?:\[([ xX])\](?=\s)|([☐☑☒]))")
_ITEM_MARK = re.compile(r"(?:[-*+]|(\d{1,9}[.)]))\s*$")
_RULE = re.compile(r"\s*([-=_*~#])(?: ?\1){2,}\s*")
_HASHES = re.compile(r"\s*(#{1,6})\s+(?=\S)")
_TAG = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*+>", re.DOTALL)
_HTML_BLOCK = re.compile(r"(?=<(?:tr|p|li|div|h\d|summary)\b)")
_CALLOUT = re.compile(r"\s*\[![A-Za-z]+\][+-]?")
_YEAR = re.compile(r"[12]\d{3}")


class SourceBlock(msgspec.Struct, frozen=True, gc=False):
    """A heading, a run of prose, a table or code, with its place in the source.

    `text` is the document's from `start` on, with the marks of quotes and lists blanked.

    The runs of one paragraph share its start as `paragraph`. A heading has its `words`.
    """

    start: int
    text: str
    form: Form = "prose"
    paragraph: int = 0
    depth: int = 0
    mark: str = ""
    quoted: bool = False
    level: int = 0
    words: str = ""
    rows: tuple[Row, ...] = ()  # of a table that is set with spaces

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def blocks_in(source: Source) -> list[SourceBlock]:
    document = source.document
    if document.markdown:
        found = _of_markdown(document.text)
    elif suffix_of(source.path) in (".csv", ".tsv"):
        return _of_delimited(document.text)
    elif document.tabular:
        return [SourceBlock(0, document.text, "records")]
    else:
        found = _of_plain(document.text)
    return [_as_entry(block) for block in found if block.words or not block.text.isspace()]


def _of_delimited(text: str) -> list[SourceBlock]:
    """The lines above the header, such as a title, are the table's caption."""
    above = text[: delimited_table(text).top]
    lines = _PREAMBLE_LINE.finditer(above)
    return [
        *(SourceBlock(line.start(), line[0]) for line in lines),
        SourceBlock(0, text, "delimited"),
    ]


def _of_markdown(text: str) -> Iterator[SourceBlock]:
    for part in markdown_leaves(text):
        start = part.offset
        if part.form == "heading":
            yield SourceBlock(start, part.text, "heading", level=part.level, words=part.words)
        elif part.form == "html":
            for piece in _HTML_BLOCK.split(part.text):
                yield SourceBlock(start, _TAG.sub(_blank, piece), paragraph=part.offset)
                start += len(piece)
        elif part.form == "prose":
            block = _marked(part, text)
            yield from _runs(block, 2 * _WIDEST) if "\n" in block.text else (block,)
        else:
            shown = text[start : start + len(part.text)] if part.form == "code" else part.text
            yield SourceBlock(start, shown, part.form, depth=part.depth)


def _marked(part: Paragraph, text: str) -> SourceBlock:
    """A paragraph with what the marks before it say."""
    start, own = part.offset, part.text
    if not (part.depth or part.aside):
        return SourceBlock(start, own, "prose", start)
    marks = text[start : start + len(own) - len(own.lstrip())][:100].partition("~~")[0]
    if "[!" in own and (callout := _CALLOUT.match(own)):
        own = _blank(callout) + own[callout.end() :]
    item = _ITEM_MARK.search(marks) if part.depth else None
    mark = (item[1] or "-") if item else ""
    block = SourceBlock(start, own, "prose", start, part.depth, mark, ">" in marks)
    return _boxed(block) if item else block


def _boxed(item: SourceBlock) -> SourceBlock:
    if not (box := _BOX.match(item.text)):
        return item
    tick = " " if (box[1] or box[2]) in " ☐" else "x"
    return replace(item, text=_blank(box) + item.text[box.end() :], mark=f"{item.mark} [{tick}]")


def _of_plain(text: str) -> Iterator[SourceBlock]:
    done = 0
    for rows in _spaced_tables(text):
        yield from _plain_prose(text, done, rows[0].start)
        done = rows[-1].end
        yield SourceBlock(rows[0].start, text[rows[0].start : done], "spaced", rows=rows)
    yield from _plain_prose(text, done, len(text))


def _spaced_tables(text: str) -> Iterator[tuple[Row, ...]]:
    """Each run of rows with nothing but white space between them."""
    table: list[Row] = []
    for row in spaced_rows(text):
        if table and text[table[-1].end : row.start].strip():
            yield tuple(table)
            table = []
        table.append(row)
    if table:
        yield tuple(table)


def _plain_prose(text: str, start: int, end: int) -> Iterator[SourceBlock]:
    for found in _PLAIN_PARAGRAPH.finditer(text, start, end):
        runs = list(
            _runs(SourceBlock(found.start(), found[0], paragraph=found.start()), _WIDEST, True)
        )
        following = text[found.end() : found.end() + 2000].lstrip().partition("\n\n")[0]
        for run, after in zip(runs, (*runs[1:], None), strict=True):
            if _RULE.fullmatch(run.text):
                continue
            words = " ".join(run.text[:300].split())
            if hashes := _HASHES.match(words):
                yield replace(
                    run, form="heading", level=len(hashes[1]), words=words[hashes.end() :]
                )
            elif after and _RULE.fullmatch(after.text) and _is_name(run):
                yield replace(run, form="heading", level=1 + ("=" not in after.text), words=words)
            elif run is runs[0] and _heads(run, after, following):
                yield replace(run, form="heading", level=3 if run.start else 1, words=words)
            else:
                yield run


def _heads(run: SourceBlock, after: SourceBlock | None, following: str) -> bool:
    """Whether a short line with no stop stands over sentences or a list."""
    if not _is_name(run) or opening_label(run.text):
        return False
    if after:
        return bool(after.mark) or (is_ended(after.text) and len(after.text) > 2 * len(run.text))
    return is_ended(following) or bool(_BULLET.match(following))


def _is_name(run: SourceBlock) -> bool:
    text = run.text.strip()
    if run.mark or len(text) > 100 or "\n" in text or length(text) > _HEADING_WORDS:
        return False
    is_row = SPACED_FIGURE.search(text)
    is_open = text.rstrip("\"'”’")[-1:] in ",，;；:：-—…."  # as speech that breaks off
    return not (is_ended(text) or is_row or is_open) and any(map(str.isalpha, text))


def _runs(block: SourceBlock, widest: int, bullets: bool = False) -> Iterator[SourceBlock]:
    """A paragraph, parted where a line was broken on purpose."""
    lines = block.text.split("\n")
    widths = [
        (len(bare) + len(bare.encode(errors="replace"))) // 2 for bare in map(str.strip, lines)
    ]
    opened, first = [], 0
    for at, line in enumerate(lines):
        column = max(widths[max(0, at - 1 - _NEIGHBOURS) : at + _NEIGHBOURS])
        is_full = max(_NARROWEST, _FULL_LINE * min(column, widest)) <= widths[at - 1] <= widest
        if (
            not at
            or (bullets and _BULLET.match(line))
            or not _runs_on(lines[at - 1], line, is_full)
        ):
            first = at
        opened.append(first)
    start = block.start
    for at, group in groupby(zip(opened, lines, strict=True), lambda pair: pair[0]):
        text = "\n".join(line for _, line in group)
        run = replace(block, start=start, text=text, mark="" if at else block.mark)
        start += len(text) + 1
        if bullets and not _RULE.fullmatch(text) and (bullet := _BULLET.match(text)):
            depth = 1 + min(len(bullet["indent"].expandtabs(4)) // 2, 8)
            text = _blank(bullet) + text[bullet.end() :]
            run = _boxed(replace(run, text=text, depth=depth, mark=bullet["number"] or "-"))
        yield run


def _runs_on(last: str, line: str, is_full: bool) -> bool:
    last, line = last.strip(), line.strip()
    if not last or not line or _RULE.fullmatch(line) or _RULE.fullmatch(last) or last[0] == "#":
        return False
    if label := opening_label(line):
        is_wrapped = is_full and not is_ended(last) and not opening_label(last)
        return is_wrapped and not label.time
    return (
        is_full or last.endswith((",", "，", "、", "-")) or (line[0].islower() and len(last) > 20)
    )


def _as_entry(block: SourceBlock) -> SourceBlock:
    """A line that holds a day and little else, such as its weekday, heads what follows."""
    if block.form != "prose" or block.depth or len(block.text) > 45 or is_ended(block.text):
        return block
    words = block.text.strip(" *_:：-–")
    days = [date for date in find_dates(words) if date.is_whole] if _YEAR.search(words) else []
    if len(days) != 1 or days[0].end < len(words) - 5 or opening_label(block.text):
        return block
    before = words[: days[0].start].strip()
    is_alone = not before or (len(before.split()) == 1 and before.endswith(","))
    return replace(block, form="heading", level=_ENTRY_LEVEL, words=words) if is_alone else block


def _blank(found: re.Match[str]) -> str:
    return blanked(found[0])

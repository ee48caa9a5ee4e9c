"""Reading the Markdown in which a model or an assistant writes articles. No I/O."""

import re
from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.text.markdown import inline
from rawikid.text.sentences import sentence_spans
from rawikid.text.tables import pipe_cells

_NUMBERS = r"\^?\d{1,4}(?:\s*[-–,，、;]\s*\^?\d{1,4})*"
_CITATION = re.compile(rf"\s*[\[【]({_NUMBERS})[\]】](?!\()")
_HEADING = re.compile(r"(#{1,6})\s+(.*?)[\s#]*")
_ITEM = re.compile(r"(?:([-*+•])|\d{1,3}[.)])\s+(.*)")
_RULE = re.compile(r"[-*_=|:\s]{3,}|```\w*|\[\^?\d+\]:.*")
_MEND = re.compile(r"(?:[-*] )?S(\d{1,4})[:.：]\s*(.*)")
_EMPHASIS = re.compile(r"(?<![\w*])\*{1,3}(?=\S)([^*]+)(?<=\S)\*{1,3}(?![\w*])|\*\*([^*]+)\*\*")
_LONGEST_RANGE = 20

Form = Literal["", "bullet", "step", "row"]


class DraftLine(msgspec.Struct, frozen=True):
    """A sentence, or a table's row with its cells. Lines of one `block` make one claim."""

    text: str
    cites: tuple[int, ...]
    block: int = 0
    heading: str = ""
    form: Form = ""
    columns: tuple[str, ...] = ()


def articles_in(reply: str) -> dict[str, list[str]]:
    """The lines under each title. Those before the first have the empty title."""
    found: dict[str, list[str]] = {"": []}
    lines = found[""]
    for line in map(str.strip, reply.removeprefix("\ufeff").splitlines()):
        if (heading := _HEADING.fullmatch(line)) and heading[1] == "#":
            lines = found.setdefault(_plain(heading[2]), [])
        elif not _RULE.fullmatch(line):
            lines.append(line)
    return found


def lines_of(markdown: list[str]) -> list[DraftLine]:
    found: list[DraftLine] = []
    heading, columns = "", tuple[str, ...]()
    for block, (form, text) in enumerate(_blocks(markdown)):
        if title := _HEADING.fullmatch(text):
            heading, columns = _plain(_CITATION.sub("", title[2])), ()
        elif form != "row":
            columns = ()
            found += (replace(s, block=block, heading=heading, form=form) for s in _sentences(text))
        elif not columns:
            columns, table = tuple(cells_of(text)), block
        else:
            found.append(
                DraftLine(_CITATION.sub("", text), _cites(text), table, heading, form, columns)
            )
    return found


def mended(lines: list[DraftLine], markdown: list[str]) -> list[DraftLine] | None:
    """None if the reply is no list of mends, but a whole article."""
    mends = {int(found[1]): found[2] for found in map(_MEND.fullmatch, markdown) if found}
    if not mends:
        return None
    return [
        replace(line, text=new.text, cites=new.cites or line.cites)
        for number, line in enumerate(lines, 1)
        for new in (_mends(line, mends[number]) if number in mends else [line])
    ]


def cells_of(row: str) -> list[str]:
    return [_plain(cell) for cell in pipe_cells(_CITATION.sub("", row))]


def _mends(line: DraftLine, text: str) -> list[DraftLine]:
    is_row = line.form == "row"
    return [DraftLine(_CITATION.sub("", text), _cites(text))] if is_row else list(_sentences(text))


def _blocks(lines: list[str]) -> Iterator[tuple[Form, str]]:
    form: Form = ""
    open_lines: list[str] = []
    for line in (*lines, ""):
        item, stands_alone = _ITEM.fullmatch(line), line.startswith("|") or _HEADING.fullmatch(line)
        if open_lines and (item or stands_alone or not line):
            yield form, " ".join(open_lines)
            open_lines = []
        if stands_alone:
            yield "row" if line.startswith("|") else "", line
        elif line:
            if not open_lines:
                form = "" if not item else "bullet" if item[1] else "step"
            open_lines.append(item[2] if item else line.lstrip("> "))


def _sentences(text: str) -> Iterator[DraftLine]:
    """One that cites nothing shares the next citation of its paragraph, or else the last."""
    bare, marks, end = "", list[tuple[int, tuple[int, ...]]](), 0
    text = _plain(text)
    for found in _CITATION.finditer(inline.without_code(text)):
        bare, end = bare + text[end : found.start()], found.end()
        marks.append((len(bare), _cites(found[0])))
    bare += text[end:]
    for start, stop in sentence_spans(bare):
        later = [at for at, _ in marks if at > start] or [at for at, _ in marks[-1:]]
        own = [at for at in later if at <= stop] or later[:1]
        cites = dict.fromkeys(number for at, each in marks if at in own for number in each)
        yield DraftLine(bare[start:stop], tuple(cites))


def _cites(text: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for found in _CITATION.findall(text):
        for first, last in re.findall(r"(\d+)(?:\s*[-–]\s*\^?(\d+))?", found):
            numbers += range(int(first), int(last or first) + 1)[:_LONGEST_RANGE]
    return tuple(dict.fromkeys(numbers))


def _plain(markdown: str) -> str:
    text = inline.replaced(markdown, [(k.start, k.end, k.label) for k in inline.links(markdown)])
    marked = _EMPHASIS.finditer(inline.without_code(text))
    spans = [(*one.span(), text[slice(*one.span(one.lastindex or 0))]) for one in marked]
    return inline.replaced(text, spans).strip()

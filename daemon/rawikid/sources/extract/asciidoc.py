"""AsciiDoc, with its attributes resolved and without its comments."""

import csv
import re
from collections.abc import Iterator
from itertools import takewhile

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.markup import LONGEST_VALUE, Lines
from rawikid.sources.extract.refusals import check_size
from rawikid.sources.text import decoded

_ATTRIBUTE = re.compile(r":(!?)([\w-]+)(!?):(?:\s+(.*))?")
_REFERENCE = re.compile(r"(?<!\\)\{([\w-]+)\}")
_CONDITION = re.compile(r"if(n?)def::([\w,+-]+)\[(.*)\]")
_DELIMITED = re.compile(r"-{4,}|\.{4,}|/{4,}|[|,]={3,}|```")
_UNSHOWN = re.compile(r"//.*|={4,}|\*{4,}|_{4,}|\+{4,}|--|\+|<<<|\[.*\]|\w++::[^\s\[]*+\[.*\]")
_ADMONITION = re.compile(r"\[(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")
_MARK = re.compile(r"(?:(=+)|\s*+(?:(\*+|-)|(\.+))) +|\.(?=[^\s.])")
_LINK = re.compile(
    r"(?:link:|xref:|https?://)[^\s\[]{1,500}+\[([^\[\]]++)\]|<<(?:[^<>,]++,)?([^<>]++)>>"
)
_CELL = re.compile(r"(?:(?<!\S)(?:(\d{1,2})\+)?[<^>.]{0,3}[adehlms]?)?(?<!\\)\|")


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    values = {"nbsp": " ", "sp": " ", "empty": "", "plus": "+"}
    out, lines, above = Lines(), _resolved(text, values, limits), ""
    for line in lines:
        is_underline = above[:1].isalnum() and abs(len(above) - len(line)) < 2
        if is_underline and set(line) in ({"="}, {"-"}):
            out.text(line)
        elif _DELIMITED.fullmatch(mark := "```" if line.startswith("```") else line):
            inner = list(takewhile(mark.__ne__, lines))
            if mark[0] in "|,":
                out.block(_table(inner, mark[0], above), len(inner) + 2)
            elif mark[0] == "/":
                out.skip(len(inner) + 2)
            else:
                out.code(inner)
        elif note := _ADMONITION.fullmatch(line):
            out.text(f"{note[1]}:")
        elif _UNSHOWN.fullmatch(line):
            out.skip()
        else:
            out.text(_marked(_unlinked(line.removesuffix(" +"))))
        above = line
    return out.document(values | {"date": values.get("revdate", "")}, encoding)


def _resolved(text: str, values: dict[str, str], limits: Limits) -> Iterator[str]:
    """The lines, with those blank that set an attribute or that a condition leaves out."""
    failed, size = [False], 0  # for each open condition

    def value(name: re.Match[str]) -> str:
        return values.get(name[1], name[0])

    for line in map(str.rstrip, text.split("\n")):
        line = _REFERENCE.sub(value, line)
        check_size("The text", size := size + len(line), "text_mb", limits)
        if condition := _CONDITION.fullmatch(line):
            test = all if "+" in condition[2] else any
            holds = test(name in values for name in re.split("[,+]", condition[2]))
            fails = failed[-1] or holds == bool(condition[1])
            failed += [] if condition[3] else [fails]
            line = "" if fails else condition[3]
        elif line.startswith("ifeval::"):
            failed.append(failed[-1])
        elif line.startswith("endif::") and len(failed) > 1:
            failed.pop()
        elif not failed[-1] and (found := _ATTRIBUTE.fullmatch(line)):
            values.pop(found[2], None)
            if len(found[4] or "") <= LONGEST_VALUE:
                values |= {} if found[1] or found[3] else {found[2]: found[4] or ""}
                line = ""
        yield "" if failed[-1] else line


def _unlinked(line: str) -> str:
    return _LINK.sub(lambda link: link[1] or link[2], line)


def _marked(line: str) -> str:
    if not (mark := _MARK.match(line)):
        return line
    words = line[mark.end() :]
    if mark[1]:
        return blocks.heading(words, len(mark[1]))
    if stars := mark[2] or mark[3]:
        words = re.sub(r"^\[\*\]", "[x]", words)
        return " " * (len(stars) - 1) + ("- " if mark[2] else "1. ") + words
    return words


def _table(lines: list[str], delimiter: str, above: str) -> str:
    if delimiter == ",":
        return blocks.table(csv.reader(line[:100_000] for line in lines))
    lines = [_unlinked(line) for line in lines if not line.startswith("//")]
    first = next(filter(None, lines), "")
    cells, width = _cells("\n".join(lines)), len(_cells(first))
    if stated := re.search(r'cols="?(?:(\d{1,2})(?:\*|"?\]|",)|([^"\]]*))', above):
        width = int(stated[1] or len(re.split("[,;]", stated[2])))
    rows = [cells[at : at + width] for at in range(0, len(cells), width or 1)]
    if re.search(r"\.\d+\+\S{0,4}\|", "\n".join(lines)):  # A cell spans rows: columns are unsure.
        return "\n".join(blocks.paragraph(line.replace("|", " ")) for line in lines)
    has_header = "header" in above or (lines[:2] == [first, ""] and len(_cells(first)) == width)
    return blocks.table(rows, None if has_header and "noheader" not in above else [])


def _cells(text: str) -> list[str]:
    parts = _CELL.split(text)
    pairs = zip(parts[1::2], parts[2::2], strict=True)
    return [cell.replace("\\|", "|") for span, cell in pairs for _ in range(int(span or 1))]

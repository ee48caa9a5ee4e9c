"""reStructuredText, Sphinx's included, without its comments and options."""

import re

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.markup import LONGEST_VALUE, Lines
from rawikid.sources.extract.refusals import check_size
from rawikid.sources.text import decoded

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}+")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?)::(?: +(.*))?")
_OPTION = re.compile(r":([\w -]+):(?: +(.*))?")
_REPLACEMENT = re.compile(r"^\.\. +\|([^|\n]+)\| +replace:: +(.*)", re.MULTILINE)
_CODE = frozenset({"code", "code-block", "sourcecode", "math", "doctest", "parsed-literal"})
_UNSHOWN = frozenset(
    {"toctree", "raw", "index", "meta", "contents", "include", "image", "highlight"}
    | {"literalinclude", "currentmodule"}
)
_INTERPRETED = re.compile(r"(``.+?``)|(?::[\w:-]{1,40}:)?`~?([^`<]*+)(<[^`]*+)?`(?:__?)?")
_SIMPLE_RULE = re.compile(r"=+(?: +=+)+")
_GRID_RULE = re.compile(r"\+[-=+]+\+")


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    values = {name: one for name, one in _REPLACEMENT.findall(text) if len(one) <= LONGEST_VALUE}
    lines = [line.rstrip() for line in text.expandtabs().split("\n")]
    stated: dict[str, str] = {}
    styles: list[str] = []
    out, size = Lines(), 0

    def inline(line: str) -> str:
        nonlocal size
        line = re.sub(r"\|([^|\s][^|]*+)\|", lambda name: values.get(name[1], name[0]), line)
        check_size("The text", size := size + len(line), "text_mb", limits)
        return _INTERPRETED.sub(lambda one: one[1] or one[2].strip() or one[3] or "", line)

    at = 0
    while at < len(lines):
        line, bare, count = lines[at], lines[at].strip(), 1
        _, below, third = [*lines[at : at + 3], "", ""][:3]
        directive = _DIRECTIVE.fullmatch(bare)
        is_over = bool(_ADORNMENT.fullmatch(line)) and line == third and bool(below)
        if is_over or (line[:1].strip() and _ADORNMENT.fullmatch(below)):
            style, count = below[0] if not is_over else line[0] * 2, 2 + is_over
            styles += [] if style in styles else [style]
            words = inline(below if is_over else line)
            out.block("\n" * is_over + blocks.heading(words, styles.index(style) + 1), count)
        elif _SIMPLE_RULE.fullmatch(bare) or _GRID_RULE.fullmatch(bare):
            count = next((n for n in range(at, len(lines)) if not lines[n]), len(lines)) - at
            rows = _rows([one[len(line) - len(bare) :] for one in lines[at : at + count]])
            out.block(blocks.table([list(map(inline, row)) for row in rows[1:]], rows[0]), count)
        elif directive and directive[1] not in _CODE | _UNSHOWN:
            said = "" if directive[1] == "figure" else inline(directive[2] or "")
            while at + count < len(lines) and _OPTION.fullmatch(lines[at + count].strip()):
                count += 1
            out.block(f"{directive[1].rpartition(':')[2].capitalize()}: {said}".strip(), count)
        elif (directive and directive[1] in _CODE) or (bare.endswith("::") and not directive):
            count = _extent(lines, at)
            body = lines[at + 1 : at + count]
            out.text("" if directive else inline(line).removesuffix(":").rstrip(" "))
            if "" in body and at + count < len(lines) and not lines[at + count]:
                out.skip(body.index(""))
                out.code(body[body.index("") + 1 :])
                count += 1
            else:
                out.lines += body
        elif bare == ".." or (bare.startswith(".. ") and not bare.startswith(".. [")):
            out.skip(count := _extent(lines, at))
        elif field := _OPTION.fullmatch(bare):
            stated.setdefault(field[1].lower(), field[2] or "")
            out.text(inline(line.replace(":", "", 1)))
        else:
            out.text(re.sub(r"^(\s*)(?:\.\. |#(?=\. )())", _numbered, inline(line)))
        at += count
    return out.document(stated, encoding)


def _numbered(mark: re.Match[str]) -> str:
    return mark[1] + ("" if mark[2] is None else "1")


def _extent(lines: list[str], at: int) -> int:
    """How many lines this one and those that are indented below it are."""
    margin, last = len(lines[at]) - len(lines[at].lstrip()), at
    for number in range(at + 1, len(lines)):
        if lines[number][: margin + 1].strip():
            break
        last = number if lines[number] else last
    return last - at + 1


def _rows(lines: list[str]) -> list[list[str]]:
    """A table's header, which may be empty, and its rows."""
    is_grid = lines[0].startswith("+")
    edges = [found.start() for found in re.finditer(r"\+|(?<![^ ])=", lines[0])]
    header: list[str] = []
    rows: list[list[str]] = []
    is_open = False
    for number, line in enumerate(lines[1:], 2):
        if _SIMPLE_RULE.fullmatch(line) or _GRID_RULE.fullmatch(line) or not line.strip("- "):
            if "=" in line and number < len(lines) and not header:
                header = [" / ".join(filter(None, names)) for names in zip(*rows, strict=False)]
                rows = []
            is_open = False
            continue
        parts = line.strip("|").split("|") if is_grid else []
        if len(parts) != len(edges) - 1 or not is_grid:
            ends = edges[1:] if is_grid else [*edges[1:], len(line)]
            parts = [line[left:right].strip("|") for left, right in zip(edges, ends, strict=False)]
        cells = [part.strip() for part in parts]
        if is_open and (is_grid or not cells[0]):
            cells = [f"{a} {b}".strip() for a, b in zip(rows.pop(), cells, strict=True)]
        rows.append(cells)
        is_open = True
    return [header, *rows]

"""HTML elements to Markdown blocks. Links and emphasis become their plain text."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rawikid.settings import Limits
from rawikid.sources.extract import blocks
from rawikid.sources.extract.refusals import too_deep
from rawikid.sources.extract.wrapping import RAISED, unwrap

_NO_TEXT = "script, style, template, svg, iframe, object, select, rt, rp, annotation, head"
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = """address article aside blockquote caption center dd details dialog div dl dt
    fieldset figcaption figure footer form header hgroup hr legend li main menu nav ol p pre section
    summary table tbody td tfoot th thead tr ul"""
_BLOCKS = frozenset({*_BLOCK_TAGS.split(), *_HEADINGS})
_POWER = re.compile(r"[-−+]?\d{1,3}")
_MOST_COLUMNS = 100
# A cell that holds this much is a column of the page, not a value.
_LONGEST_CELL = 2000

# XHTML may close any element by `/>`. An HTML parser would take the rest of the file into it.
_SELF_CLOSED = re.compile(r"<(title|script|style|iframe|textarea|a|div|span|p)\b([^<>]*+)(?<=/)>")
_CONTAINER_TAG = re.compile(r"<(/?)(?:div|section|ul|ol|table|blockquote)\b", re.IGNORECASE)
# Parsing time grows with the square of the depth, so the deepest files are refused by a count of
# their tags. Parsers close forgotten tags by themselves, so the count may be this many times high.
_COUNT_MARGIN = 50


def parse_html(text: str, limits: Limits) -> LexborHTMLParser:
    depth = 0
    for closing in _CONTAINER_TAG.findall(text):
        depth = max(0, depth - 1) if closing else depth + 1
        if depth > limits.nesting * _COUNT_MARGIN:
            raise too_deep(limits)
    if "www.w3.org/1999/xhtml" in text:
        text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    return LexborHTMLParser(text)


def remove(root: LexborNode, selector: str) -> None:
    for node in reversed(root.css(selector)):
        if node != root:
            node.decompose()


def remove_code(root: LexborNode) -> None:
    """Take out scripts, styles and all else that a reader does not see as text."""
    remove(root, _NO_TEXT)


def to_blocks(root: LexborNode, limits: Limits) -> list[str]:
    remove_code(root)
    try:
        return _Converter(limits).children(root, 0)
    except RecursionError:
        raise too_deep(limits) from None


class _Converter:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def children(self, parent: LexborNode, depth: int) -> list[str]:
        if depth > self._limits.nesting:
            raise too_deep(self._limits)
        found: list[str] = []
        lines: list[list[str]] = [[]]

        def end_paragraph() -> None:
            # Two breaks in a row are how many pages end a paragraph.
            text = "\n".join(unwrap("".join(line)) for line in lines)
            found.extend(map(blocks.paragraph, text.split("\n\n")))
            lines[:] = [[]]

        # Inline elements are walked without recursion: old pages leave hundreds of them open.
        waiting = list(parent.iter(include_text=True))[::-1]
        while waiting:
            node = waiting.pop()
            if node.is_text_node:
                lines[-1].append(node.text_content or "")
            elif node.tag == "br":
                lines.append([])
            elif node.tag in _BLOCKS:
                end_paragraph()
                found += self._block(node, depth + 1)
            elif node.tag == "sup" and _POWER.fullmatch(raised := node.text().strip()):
                lines[-1].append(raised.translate(RAISED))  # 10² must not read as 102.
            else:
                waiting += list(node.iter(include_text=True))[::-1]
        end_paragraph()
        return list(filter(None, found))

    def _block(self, node: LexborNode, depth: int) -> list[str]:
        match node.tag:
            case "pre":
                for line_break in node.css("br"):
                    line_break.replace_with("\n")
                return [blocks.code(node.text())]
            case "ul" | "ol":
                return [self._list(node, depth)]
            case "blockquote":
                return [blocks.quotation(blocks.joined(self.children(node, depth)))]
            case "table":
                return self._table(node, depth)
            case str(tag) if tag in _HEADINGS:
                [first, *rest] = self.children(node, depth) or [""]
                return [blocks.heading(first.removeprefix("\\"), _HEADINGS[tag]), *rest]
        return self.children(node, depth)

    def _list(self, node: LexborNode, depth: int) -> str:
        number = _count(node, "start")
        items = []
        for child in node.iter(include_text=True):
            if child.tag == "li":
                marker = f"{number}." if node.tag == "ol" else "-"
                items.append(blocks.item(blocks.joined(self.children(child, depth + 1)), marker))
                number += 1
            elif child.is_text_node:
                items.append(blocks.paragraph(child.text_content or ""))
            else:
                items += self._block(child, depth + 1)
        return "\n".join(filter(None, items))

    def _table(self, table: LexborNode, depth: int) -> list[str]:
        rows = [
            [cell for cell in row.iter() if cell.tag in ("td", "th")]
            for group in table.iter()
            for row in group.iter()
            if row.tag == "tr"
        ]
        lays_out_page = (
            all(len(cells) <= 1 for cells in rows)
            or table.css_first("h1, h2, pre") is not None
            or any(len(cell.text(strip=True)) > _LONGEST_CELL for cells in rows for cell in cells)
        )
        if lays_out_page:
            return self.children(table, depth)
        captions = [self._flat(child, depth) for child in table.iter() if child.tag == "caption"]
        return [*map(blocks.paragraph, captions), blocks.table(self._grid(rows, depth))]

    def _grid(self, rows: list[list[LexborNode]], depth: int) -> list[list[str]]:
        """Cells in their own columns, with an empty one wherever another spans."""
        grid = []
        taken_until: dict[int, int] = {}
        for number, cells in enumerate(rows):
            texts: list[str] = []
            for cell in cells:
                while taken_until.get(len(texts), 0) > number:
                    texts.append("")
                for place in range(min(_count(cell, "colspan"), _MOST_COLUMNS)):
                    taken_until[len(texts)] = number + _count(cell, "rowspan")
                    texts.append("" if place else self._flat(cell, depth))
            grid.append(texts)
        return grid

    def _flat(self, node: LexborNode, depth: int) -> str:
        """A cell's text on one line, that of an inner table included."""
        for inner in reversed(node.css("table")):
            inner.replace_with(inner.text(separator=" "))
        return " ".join(block.removeprefix("\\") for block in self.children(node, depth + 1))


def _count(node: LexborNode, name: str) -> int:
    value = (node.attributes.get(name) or "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 10 else 1

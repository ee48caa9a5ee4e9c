"""HTML elements to Markdown blocks. Links and emphasis become their plain text."""

import re
from collections.abc import Sequence

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from rawikid.settings import Limits
from rawikid.sources.extract import blocks
from rawikid.sources.extract.grid import MOST_COLUMNS, MergedCell, table_blocks
from rawikid.sources.extract.html_styles import inherited_look, is_apart, look_of, mark_looks
from rawikid.sources.extract.maths import mathml
from rawikid.sources.extract.refusals import too_deep
from rawikid.sources.extract.runs import APART, PLAIN, Look, Run, written
from rawikid.text.wrapping import unwrap

_NO_TEXT = "script, style, template, svg, iframe, object, select, rt, rp, annotation, head"
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = """address article aside blockquote caption center dd details dialog div dl dt
    fieldset figcaption figure footer form header hgroup hr legend li main menu nav ol p pre section
    summary table tbody td tfoot th thead tr ul"""
_BLOCKS = frozenset({*_BLOCK_TAGS.split(), *_HEADINGS})
# These are boxes of their own, even with no space around them.
_APART = frozenset({"img", "input", "button", "textarea", "video", "audio"})
# A cell that holds this much is a column of the page, not a value.
_LONGEST_CELL = 2000

_BOX = re.compile(r"^([☐☑☒]) ?", re.MULTILINE)
_TICK = re.compile(r"- (\[[ x]\])\s*")
# How editors, Evernote among them, mark an item of a checklist in its attributes.
_CHECKED = re.compile(r"-checked\W+(true|false)")

# XHTML may close any element by `/>`. An HTML parser would take the rest of the file into it.
_SELF_CLOSED = re.compile(r"<(title|script|style|iframe|textarea|a|div|span|p)\b([^<>]*+)(?<=/)>")
_CONTAINER_TAG = re.compile(r"<(/?)(?:div|section|ul|ol|table|blockquote)\b", re.IGNORECASE)
# Parsing time grows with the square of the depth, so the deepest files are refused by a count of
# their tags. Parsers close forgotten tags by themselves, so the count may be this many times high.
_COUNT_MARGIN = 50


def parse_html(text: str, limits: Limits, sheets: Sequence[str] = ()) -> LexborHTMLParser:
    depth = 0
    for closing in _CONTAINER_TAG.findall(text):
        depth = max(0, depth - 1) if closing else depth + 1
        if depth > limits.nesting * _COUNT_MARGIN:
            raise too_deep(limits)
    if "www.w3.org/1999/xhtml" in text:
        text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    page = LexborHTMLParser(text)
    mark_looks(page, sheets)
    return page


def fragment_blocks(text: str, limits: Limits, sheets: Sequence[str] = ()) -> list[str]:
    """All of a text that has no menus or banners around it."""
    body = parse_html(text, limits, sheets).body
    return to_blocks(body, limits) if body else []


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
        # A box with no words is a switch of the page.
        found = _Converter(limits).children(root, 0)
        return [block for block in found if not _TICK.fullmatch(block)]
    except RecursionError:
        raise too_deep(limits) from None


class _Converter:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._in_cell = False

    def children(self, parent: LexborNode, depth: int) -> list[str]:
        if depth > self._limits.nesting:
            raise too_deep(self._limits)
        found: list[str] = []
        lines: list[list[Run]] = [[]]

        def end_paragraph() -> None:
            # Two breaks in a row are how many pages end a paragraph.
            text = "\n".join(unwrap(written(_unwrapped(line))) for line in lines)
            parts = map(blocks.paragraph, text.split("\n\n"))
            found.extend(parts if self._in_cell else map(_ticked, parts))
            lines[:] = [[]]

        # Inline elements are walked without recursion: old pages leave hundreds of them open.
        outer = inherited_look(parent)
        waiting: list[tuple[LexborNode | None, Look]] = []
        waiting += [(node, outer) for node in parent.iter(include_text=True)][::-1]
        while waiting:
            node, look = waiting.pop()
            if node is None:
                lines[-1].append((APART, look))
            elif node.is_text_node:
                lines[-1].append((node.text_content or "", look))
            elif node.tag == "br":
                lines.append([])
            elif node.tag in _BLOCKS:
                end_paragraph()
                found += self._block(node, depth + 1)
            elif (text := _in_place_of(node)) is not None:
                lines[-1].append((text, look))
            elif node.is_element_node:
                edge, own = [(None, look)] * is_apart(node), look_of(node, look)
                inside = [(inner, own) for inner in node.iter(include_text=True)]
                waiting += [*edge, *inside[::-1], *edge]
        end_paragraph()
        return list(filter(None, found))

    def _block(self, node: LexborNode, depth: int) -> list[str]:
        match node.tag:
            case "pre":
                for line_break in node.css("br"):
                    line_break.replace_with("\n")
                remove(node, "del, s, strike")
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
                text = blocks.joined(self.children(child, depth + 1))
                if box := _TICK.match(text):
                    marker, text = f"{marker} {box[1]}", text[box.end() :]
                elif state := _CHECKED.search(" ".join(map(str, child.attributes.items()))):
                    marker += " [x]" if state[1] == "true" else " [ ]"
                items.append(blocks.item(text, marker))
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
            self._in_cell
            or all(len(cells) <= 1 for cells in rows)
            or table.css_first("h1, h2, pre") is not None
            or any(len(cell.text(strip=True)) > _LONGEST_CELL for cells in rows for cell in cells)
        )
        if lays_out_page:
            return self.children(table, depth)
        captions = [self._flat(child, depth) for child in table.iter() if child.tag == "caption"]
        return [*map(blocks.paragraph, captions), *table_blocks(*self._grid(rows, depth))]

    def _grid(
        self, rows: list[list[LexborNode]], depth: int
    ) -> tuple[list[list[str]], list[MergedCell]]:
        """Cells in their own columns, with an empty one wherever another spans."""
        grid, merges = [], []
        taken_until: dict[int, int] = {}
        for number, cells in enumerate(rows):
            texts: list[str] = []
            for cell in cells:
                while taken_until.get(len(texts), 0) > number:
                    texts.append("")
                width = min(_count(cell, "colspan"), MOST_COLUMNS)
                merges.append(MergedCell(number, len(texts), _count(cell, "rowspan"), width))
                for place in range(width):
                    taken_until[len(texts)] = number + _count(cell, "rowspan")
                    texts.append("" if place else self._flat(cell, depth))
            grid.append(texts)
        return grid, merges

    def _flat(self, node: LexborNode, depth: int) -> str:
        """A cell's text on one line, that of an inner table included."""
        self._in_cell = True
        found = self.children(node, depth + 1)
        self._in_cell = False
        return " ".join(block.removeprefix("\\") for block in found)


def _ticked(text: str) -> str:
    return _BOX.sub(lambda box: "- [ ] " if box[1] == "☐" else "- [x] ", text)


def _unwrapped(line: list[Run]) -> list[Run]:
    """A line break of the markup is no end of what is struck."""
    return [(text.replace("\n", " ") if look != PLAIN else text, look) for text, look in line]


def _in_place_of(node: LexborNode) -> str | None:
    """The text of an inline element that is not that of its children."""
    if node.tag == "math":
        formula = etree.fromstring(node.html or "", etree.HTMLParser()).find(".//math")
        return "" if formula is None else f" {mathml(formula)} "
    if node.tag == "input" and node.attributes.get("type") == "checkbox":
        return " ☐ " if node.attributes.get("checked", "false") == "false" else " ☑ "
    if node.tag in _APART:
        return f" {node.text(separator=' ')} "
    return None


def _count(node: LexborNode, name: str) -> int:
    value = (node.attributes.get(name) or "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 10 else 1

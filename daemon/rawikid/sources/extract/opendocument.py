"""OpenDocument texts, spreadsheets and presentations."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks, cells
from rawikid.sources.extract.docx_styles import spelled
from rawikid.sources.extract.grid import MergedCell, table_blocks
from rawikid.sources.extract.maths import mathml
from rawikid.sources.extract.package import Element, Package, attribute, name_of, resolve
from rawikid.sources.extract.refusals import check_size, damaged, password_protected
from rawikid.sources.extract.runs import APART, PLAIN, Look, Run, written

_MANIFEST = "META-INF/manifest.xml"
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
# Deleted text, the numbers of notes and pages, phonetic guides, and the captions of pictures.
_NOT_SHOWN = frozenset(
    {"tracked-changes", "note-citation", "page-number", "ruby-text", "title", "desc", "creator"}
    | {"date", "date-string", "creator-initials", "binary-data", "hidden-text", "number"}
)
_FIELDS = frozenset({"title", "date", "creator"})
_ROW_GROUPS = frozenset({"table-header-rows", "table-rows", "table-row-group"})
_CELLS = ("{*}table-cell", "{*}covered-table-cell")
_NUMBER_FORMS = {
    "a": "Letter",
    "A": "upperLetter",
    "i": "Roman",
    "I": "upperRoman",
    "一": "Counting",
}
_WIDEST_SHEET = 16384
_TALLEST_SHEET = 1 << 20


def extract(data: bytes, limits: Limits) -> Document:
    package = Package(data, limits)
    if _MANIFEST in package and b"encryption-data" in package.read(_MANIFEST):
        raise password_protected()
    content = package.xml("content.xml")
    styles = [package.xml("styles.xml")] if "styles.xml" in package else []
    reader = _OpenDocumentReader(package, [*styles, content], limits)
    body = content.find("{*}body/*")
    if body is None:
        raise damaged()
    if name_of(body) == "spreadsheet":
        return cells.workbook(
            (attribute(sheet, "name") or "", list(reader.table(sheet)))
            for sheet in body.findall("{*}table")
            if not reader.is_hidden(sheet)
        )
    if pages := body.findall("{*}page"):
        return blocks.as_slides([blocks.joined(reader.slide(page)) for page in pages])
    found = list(reader.blocks_of(body))
    for root in styles:
        margins = _OpenDocumentReader(package, styles, limits)
        places = root.iter("{*}header", "{*}footer")
        found += dict.fromkeys(block for place in places for block in margins.blocks_of(place))
    return blocks.as_document(found)


def _count(element: Element, name: str) -> int:
    return max(1, int(attribute(element, name) or 1))


class _OpenDocumentReader:
    def __init__(self, package: Package, roots: list[Element], limits: Limits) -> None:
        self._package, self._limits, self._size = package, limits, 0
        self._styles = {
            attribute(style, "name"): style
            for root in roots
            for style in root.iter("{*}style", "{*}list-style")
        }
        self._counts: dict[str, dict[int, int]] = {}  # each list style's numbers, by depth

    def is_hidden(self, element: Element) -> bool:
        style = self._styles.get(attribute(element, "style-name") or "")
        properties = style.find("{*}table-properties") if style is not None else None
        marks = (element, *element.findall("{*}hidden-paragraph"))
        return (
            attribute(element, "display") == "none"
            or attribute(properties, "display") == "false"
            or any(attribute(one, "is-hidden") == "true" for one in marks)
        )

    def _look(self, element: Element, look: Look, default: str | None = None) -> Look:
        lineage: list[Element] = []
        style = self._styles.get(attribute(element, "style-name") or default or "")
        while style is not None and style not in lineage:
            lineage.append(style)
            style = self._styles.get(attribute(style, "parent-style-name") or "")
        for style in reversed(lineage):
            properties = style.find("{*}text-properties")
            lines = {attribute(properties, f"text-line-through-{way}") for way in ("style", "type")}
            if lines != {None}:
                look = replace(look, struck="none" not in lines)
            if display := attribute(properties, "display"):
                look = replace(look, hidden=display == "none")
            if colour := attribute(properties, "color"):
                look = replace(look, white=colour.lower() == "#ffffff")
            if position := attribute(properties, "text-position"):
                is_level, is_low = position.startswith("0%"), position.startswith(("sub", "-"))
                look = replace(look, shift="" if is_level else "lowered" if is_low else "raised")
        return look

    def slide(self, page: Element) -> Iterator[str]:
        for shape in sorted(page, key=lambda shape: attribute(shape, "class") != "title"):
            if attribute(shape, "class") == "title":
                yield blocks.heading(" ".join(self._lines(shape, PLAIN, [])), 2)
            elif attribute(shape, "class") not in ("page-number", "date-time"):
                yield from self.blocks_of(shape)

    def blocks_of(self, container: Element, depth: int = 1, style: str = "") -> Iterator[str]:
        for element in container:
            match name := name_of(element):
                case _ if self.is_hidden(element):
                    pass
                case "p" | "h":
                    attached: list[str] = []
                    text = written(self._runs(element, PLAIN, attached))
                    is_title = attribute(element, "style-name") == "Title"
                    if name == "h" or is_title:
                        yield blocks.heading(text, _count(element, "outline-level"))
                    else:
                        yield blocks.paragraph(text)
                    yield from attached
                case "list":
                    own = attribute(element, "style-name") or style
                    yield "\n".join(filter(None, self._items(element, depth, own)))
                case "table":
                    yield from self.table(element)
                case _ if name not in _NOT_SHOWN:
                    yield from self.blocks_of(element)

    def _items(self, element: Element, depth: int, style: str) -> Iterator[str]:
        levels = {_count(one, "level"): one for one in self._styles.get(style, ())}
        counts = self._counts.setdefault(style, {})
        if depth == 1 and not (
            attribute(element, "continue-list")
            or attribute(element, "continue-numbering") == "true"
        ):
            counts.clear()
        for item in element:
            marker = ""
            # An item that only holds a deeper list has no number of its own.
            if name_of(item) == "list-item" and len(item) and name_of(item[0]) != "list":
                marker = _marker(item, depth, levels, counts)
            text = blocks.joined(self.blocks_of(item, depth + 1, style))
            if not marker or item.find("{*}h") is not None:
                yield text
            elif re.fullmatch(r"-|\d+[.)]", marker):
                yield blocks.item(text, marker)
            else:
                yield blocks.item(f"{marker} {text}")

    def _runs(self, element: Element, look: Look, attached: list[str]) -> Iterator[Run]:
        look = self._look(element, look)
        yield (element.text or "").replace("\n", " "), look
        for child in element:
            name = name_of(child)
            if name in _CHARACTERS:
                yield _CHARACTERS[name], look
            elif name == "annotation":
                attached += map(blocks.quotation, self.blocks_of(child))
            elif formula := self._formula(child):
                yield f" {formula} ", look
            elif name in ("note", "frame", "custom-shape", "g"):
                attached += self.blocks_of(child)
                yield APART, look
            elif name not in _NOT_SHOWN or name in _FIELDS:
                yield from self._runs(child, look, attached)
            yield (child.tail or "").replace("\n", " "), look

    def _formula(self, frame: Element) -> str:
        folder = attribute(frame.find("{*}object"), "href")
        part = folder and resolve("", f"{folder}/content.xml")
        root = self._package.xml(part) if part and part in self._package else None
        return mathml(root) if root is not None and name_of(root) == "math" else ""

    def _lines(self, container: Element, look: Look, attached: list[str]) -> Iterator[str]:
        for element in container:
            if name_of(element) in ("p", "h"):
                yield written(self._runs(element, look, attached))
            elif name_of(element) not in ("annotation", *_NOT_SHOWN):
                yield from self._lines(element, look, attached)

    def table(self, table: Element) -> Iterator[str]:
        rows: list[list[str]] = []
        merges: list[MergedCell] = []
        attached: list[str] = []
        defaults: list[str | None] = []
        for column in table.iter("{*}table-column"):
            repeats = min(_count(column, "number-columns-repeated"), _WIDEST_SHEET - len(defaults))
            defaults += [attribute(column, "default-cell-style-name")] * repeats
        for row in _rows(table):
            texts = self._row(row, len(rows), defaults, merges, attached)
            repeats = _count(row, "number-rows-repeated")
            self._grow((sum(map(len, texts)) + len(texts)) * repeats)
            rows += [texts] * (repeats if texts else min(repeats, _TALLEST_SHEET - len(rows)))
        while rows and not rows[-1]:
            rows.pop()
        yield from table_blocks(rows, merges)
        yield from attached

    def _row(
        self,
        row: Element,
        number: int,
        defaults: list[str | None],
        merges: list[MergedCell],
        attached: list[str],
    ) -> list[str]:
        texts: list[str] = []
        column = 0
        for cell in row.iterchildren(*_CELLS):
            repeats = _count(cell, "number-columns-repeated")
            if len(cell) and name_of(cell) == "table-cell":
                look = self._look(cell, PLAIN, defaults[column] if column < len(defaults) else None)
                text = " ".join(self._lines(cell, look, attached))
                if date := attribute(cell, "date-value"):
                    text = written([(date.removesuffix("T00:00:00").replace("T", " "), look)])
                if max(column, repeats) > _WIDEST_SHEET:
                    raise damaged()
                texts += [""] * (column - len(texts)) + [text] * repeats
                spans = (_count(cell, f"number-{way}-spanned") for way in ("rows", "columns"))
                merges.append(MergedCell(number, column, *spans))
                for note in cell.findall("{*}annotation"):
                    said = " ".join(self._lines(note, PLAIN, []))
                    attached.append(cells.remark(cells.cell_name(number, column), said))
            column += repeats
        return texts

    def _grow(self, size: int) -> None:
        self._size += size
        check_size("The text", self._size, "text_mb", self._limits)


def _marker(item: Element, depth: int, levels: dict[int, Element], counts: dict[int, int]) -> str:
    """The number that stands before an item, or `-`. It is counted in `counts`."""
    level = levels.get(depth)
    if level is None or not attribute(level, "num-format"):
        return "-"
    following = counts.get(depth, _count(level, "start-value") - 1) + 1
    counts[depth] = int(attribute(item, "start-value") or following)
    for deeper in [at for at in counts if at > depth]:
        del counts[deeper]
    shown = range(max(1, depth + 1 - _count(level, "display-levels")), depth + 1)
    forms = {at: (attribute(levels.get(at), "num-format") or "")[:1] for at in shown}
    number = ".".join(spelled(counts.get(at, 1), _NUMBER_FORMS.get(forms[at], "")) for at in shown)
    return (attribute(level, "num-prefix") or "") + number + (attribute(level, "num-suffix") or "")


def _rows(table: Element) -> Iterator[Element]:
    for child in table:
        if name_of(child) == "table-row":
            yield child
        elif name_of(child) in _ROW_GROUPS:
            yield from _rows(child)

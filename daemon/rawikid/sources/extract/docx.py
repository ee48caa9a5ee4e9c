"""Word documents. A footnote, comment or text box follows its paragraph; headers come last."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.docx_styles import Styles
from rawikid.sources.extract.drawing import figure_blocks
from rawikid.sources.extract.grid import MOST_COLUMNS, MergedCell, table_blocks
from rawikid.sources.extract.maths import word_equation
from rawikid.sources.extract.package import Element, Package, attribute, name_of
from rawikid.sources.extract.runs import APART, PLAIN, Run, written

# Deleted text, the copy of a drawing that is kept for old readers, phonetic guides, tab stops.
_NOT_SHOWN = frozenset({"del", "moveFrom", "Fallback", "rt", "pPr", "rPr"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {
    "2D": "−", "44": "Δ", "57": "Ω", "61": "α", "62": "β", "67": "γ", "6C": "λ", "6D": "μ",
    "70": "π", "73": "σ", "A3": "≤", "A5": "∞", "AE": "→", "B0": "°", "B1": "±", "B3": "≥",
    "B4": "×", "B8": "÷", "B9": "≠", "BB": "≈",
}  # fmt: skip
_NOTE_KINDS = ("footnote", "endnote", "comment")
_LIST_MARKER = re.compile(r"-|\d{1,9}[.)]")
# A longer paragraph in a heading's style is text that someone wanted in that font.
_LONGEST_HEADING = 200


def extract(data: bytes, limits: Limits) -> Document:
    package = Package(data, limits)
    main = package.main_part("word/document.xml")
    reader = _DocxReader(package, main)
    found = list(reader.blocks_of(package.xml(main)))
    found += figure_blocks(package, main)
    found += reader.notes_left()
    margins = (package.xml(part) for part in package.related(main, "header", "footer"))
    found += dict.fromkeys(block for margin in margins for block in reader.blocks_of(margin))
    document = blocks.as_document(found, reader.title)
    # The title among the file's properties is often that of the template it was made from.
    return document if document.title else blocks.as_document(found, package.title())


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through content controls and other wrappers."""
    for child in element:
        if name_of(child) in names:
            yield child
        elif name_of(child) not in _NOT_SHOWN:
            yield from _within(child, *names)


class _DocxReader:
    def __init__(self, package: Package, main: str) -> None:
        def part(kind: str) -> Element | None:
            return next(map(package.xml, package.related(main, kind)), None)

        self.title = ""
        self._styles = Styles(part("styles"), part("numbering"))
        self._notes = {
            (kind, attribute(note, "id")): note
            for kind in _NOTE_KINDS
            if (notes := part(kind + "s")) is not None
            for note in notes
        }

    def blocks_of(self, container: Element) -> Iterator[str]:
        for element in _within(container, "p", "tbl"):
            if name_of(element) == "p":
                yield from self._paragraph(element)
            else:
                yield from self._table(element)

    def notes_left(self) -> Iterator[str]:
        while self._notes:
            yield from self._note(*next(iter(self._notes)))

    def _note(self, kind: str, number: str | None) -> Iterator[str]:
        if (note := self._notes.pop((kind, number), None)) is not None:
            found = self.blocks_of(note)
            yield from map(blocks.quotation, found) if kind == "comment" else found

    def _paragraph(self, paragraph: Element) -> Iterator[str]:
        attached: list[str] = []
        marker = self._styles.marker(paragraph)
        text = self._text(paragraph, attached)
        if text.strip():
            level = self._styles.heading_level(paragraph)
            if not self.title and self._styles.is_title(paragraph):
                self.title = text
            if level and len(text) <= _LONGEST_HEADING:
                yield blocks.heading(f"{marker.strip('-')} {text}", level)
            elif _LIST_MARKER.fullmatch(marker):
                yield blocks.item(blocks.paragraph(text), marker)
            else:
                yield blocks.paragraph(f"{marker} {text}")
        yield from attached

    def _text(self, paragraph: Element, attached: list[str]) -> str:
        references = [kind + "Reference" for kind in _NOTE_KINDS]
        wanted = ["t", "txbxContent", *_CHARACTERS, *references, "oMath", "sym"]
        runs: list[Run] = []
        for element in _within(paragraph, *wanted):
            name, run = name_of(element), element.getparent()
            if name == "txbxContent":
                attached += self.blocks_of(element)
            elif name in references:
                attached += self._note(name.removesuffix("Reference"), attribute(element, "id"))
                runs.append(("" if name == "commentReference" else APART, PLAIN))
            elif name == "oMath":
                runs.append((f" {word_equation(element)} ", PLAIN))
            elif run is not None:
                text = _symbol(element) if name == "sym" else _CHARACTERS.get(name) or element.text
                runs.append((text or "", self._styles.look(run, paragraph)))
        return written(runs)

    def _table(self, table: Element) -> Iterator[str]:
        rows = list(_within(table, "tr"))
        cells = [list(_within(row, "tc")) for row in rows]
        if all(len(line) <= 1 for line in cells):  # a frame around ordinary text
            yield from (block for line in cells for cell in line for block in self.blocks_of(cell))
            return
        attached: list[str] = []
        grid: list[list[str]] = []
        merges: list[MergedCell] = []
        open_merges: dict[int, int] = {}
        for number, (row, line) in enumerate(zip(rows, cells, strict=True)):
            texts = [""] * _count(row, "{*}trPr/{*}gridBefore", 0)
            for cell in line:
                span, down = _count(cell, "{*}tcPr/{*}gridSpan", 1), cell.find("{*}tcPr/{*}vMerge")
                goes_on = down is not None and attribute(down, "val") != "restart"
                if goes_on and (place := open_merges.get(len(texts))) is not None:
                    merges[place] = replace(merges[place], rows=number - merges[place].row + 1)
                else:
                    open_merges[len(texts)] = len(merges)
                    merges.append(MergedCell(number, len(texts), 1, span))
                texts += [self._cell(cell, attached), *[""] * (span - 1)]
            grid.append(texts)
        yield from table_blocks(grid, merges)
        yield from attached

    def _cell(self, cell: Element, attached: list[str]) -> str:
        return " ".join(
            f"{self._styles.marker(paragraph)} {self._text(paragraph, attached)}"
            for paragraph in _within(cell, "p")
        )


def _count(element: Element, path: str, usual: int) -> int:
    return min(int(attribute(element.find(path), "val") or usual), MOST_COLUMNS)


def _symbol(element: Element) -> str:
    """A character of a symbol font. 3 × 4 must not read as 34, even where the sign is unknown."""
    is_symbol = attribute(element, "font") == "Symbol"
    return _SYMBOLS.get((attribute(element, "char") or "")[-2:].upper() if is_symbol else "", " ")

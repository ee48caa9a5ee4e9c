"""Word documents. A footnote, comment or text box follows its paragraph; headers come last."""

import re
from collections.abc import Iterator

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.docx_styles import Styles
from rawikid.sources.extract.drawing import figure_blocks
from rawikid.sources.extract.package import Element, Package, attribute, name_of

# Deleted text, the copy of a drawing that is kept for old readers, phonetic guides, tab stops.
_NOT_SHOWN = frozenset({"del", "moveFrom", "Fallback", "rt", "pPr", "rPr"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTE_KINDS = ("footnote", "endnote", "comment")
_LIST_MARKER = re.compile(r"-|\d{1,9}[.)]")
# A longer paragraph in a heading's style is text that someone wanted in that font.
_LONGEST_HEADING = 200


def extract(data: bytes, limits: Limits) -> Document:
    package = Package(data, limits)
    main = package.main_part("word/document.xml")
    reader = _Reader(package, main)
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


class _Reader:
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
        pieces = []
        for element in _within(paragraph, "t", "txbxContent", *_CHARACTERS, *references):
            name = name_of(element)
            if name == "txbxContent":
                attached += self.blocks_of(element)
            elif name in references:
                attached += self._note(name.removesuffix("Reference"), attribute(element, "id"))
            else:
                pieces.append(_CHARACTERS.get(name) or element.text or "")
        return "".join(pieces)

    def _table(self, table: Element) -> Iterator[str]:
        rows = [list(_within(row, "tc")) for row in _within(table, "tr")]
        if all(len(cells) <= 1 for cells in rows):  # a frame around ordinary text
            yield from (block for cells in rows for cell in cells for block in self.blocks_of(cell))
            return
        attached: list[str] = []
        yield blocks.table(
            [text for cell in cells for text in self._cell(cell, attached)] for cells in rows
        )
        yield from attached

    def _cell(self, cell: Element, attached: list[str]) -> list[str]:
        """Its text, and an empty cell for each further column that it spans."""
        lines = (
            f"{self._styles.marker(paragraph)} {self._text(paragraph, attached)}"
            for paragraph in _within(cell, "p")
        )
        span = int(attribute(cell.find("{*}tcPr/{*}gridSpan"), "val") or 1)
        return [" ".join(lines), *[""] * (span - 1)]

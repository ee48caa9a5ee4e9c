"""PowerPoint decks. A slide is a page, with its speaker's notes and comments."""

from collections.abc import Iterator

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.drawing import figure_blocks, paragraph_text
from rawikid.sources.extract.grid import MergedCell, table_blocks
from rawikid.sources.extract.package import Element, Package, attribute, name_of

_TITLES = ("title", "ctrTitle")
_AUTOMATIC = ("sldNum", "dt")


def extract(data: bytes, limits: Limits) -> Document:
    package = Package(data, limits)
    main = package.main_part("ppt/presentation.xml")
    relations = package.relations(main)
    ids = (attribute(slide, "id") for slide in package.xml(main).findall("{*}sldIdLst/{*}sldId"))
    slides = [blocks.joined(_slide(package, relations[one or ""][1])) for one in ids]
    return blocks.as_slides(slides)


def _slide(package: Package, part: str) -> Iterator[str]:
    yield from _shapes(package.xml(part))
    yield from figure_blocks(package, part)
    for notes in package.related(part, "notesSlide"):
        yield from _shapes(package.xml(notes))
    for comments in package.related(part, "comments"):
        for comment in package.xml(comments).iter("{*}text", "{*}p"):
            yield blocks.quotation(blocks.paragraph(comment.text or paragraph_text(comment)))


def _role(shape: Element) -> str | None:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return None if placeholder is None else placeholder.get("type")


def _shapes(slide: Element) -> Iterator[str]:
    for fallback in list(slide.iter("{*}Fallback")):
        fallback.clear()
    shapes = sorted(slide.iter("{*}sp", "{*}tbl"), key=lambda shape: _role(shape) not in _TITLES)
    for shape in shapes:
        if name_of(shape) == "tbl":
            yield from _table(shape)
        elif _role(shape) in _TITLES:
            yield blocks.heading(_text(shape), 2)
        elif _role(shape) not in _AUTOMATIC:
            yield from (blocks.paragraph(paragraph_text(p)) for p in shape.iter("{*}p"))


def _table(table: Element) -> list[str]:
    rows = [list(row.iter("{*}tc")) for row in table.iter("{*}tr")]
    merges = [
        MergedCell(number, column, int(cell.get("rowSpan", 1)), int(cell.get("gridSpan", 1)))
        for number, cells in enumerate(rows)
        for column, cell in enumerate(cells)
    ]
    return table_blocks([list(map(_text, cells)) for cells in rows], merges)


def _text(shape: Element) -> str:
    return " ".join(map(paragraph_text, shape.iter("{*}p")))

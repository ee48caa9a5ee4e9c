"""The text of charts and diagrams, which Word and PowerPoint keep in parts of their own."""

from collections.abc import Iterator

from rawikid.sources.extract import blocks
from rawikid.sources.extract.package import Element, Package, name_of


def paragraph_text(paragraph: Element) -> str:
    pieces = paragraph.iter("{*}t", "{*}br")
    return "".join("\n" if name_of(piece) == "br" else piece.text or "" for piece in pieces)


def figure_blocks(package: Package, part: str) -> Iterator[str]:
    """The charts and diagrams that a part refers to."""
    for figure in package.related(part, "chart", "diagramData"):
        root = package.xml(figure)
        yield from (blocks.paragraph(paragraph_text(p)) for p in root.iter("{*}p"))
        if series := list(root.iter("{*}ser")):
            header = ["", *_values(series[0], "cat")]
            rows = ([" ".join(_values(one, "tx")), *_values(one, "val")] for one in series)
            yield blocks.table([header, *rows])


def _values(series: Element, name: str) -> list[str]:
    """A point that has no value is absent, and the others must keep their columns."""
    points = {
        int(point.get("idx", 0)): point.findtext("{*}v") or ""
        for point in series.findall(f"{{*}}{name}//{{*}}pt")
    }
    return [points.get(place, "") for place in range(max(points, default=-1) + 1)]

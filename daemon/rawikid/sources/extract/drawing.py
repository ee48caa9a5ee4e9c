"""The text of charts and diagrams, which Word and PowerPoint keep in parts of their own."""

from collections.abc import Iterator

from rawikid.sources.extract import blocks
from rawikid.sources.extract.maths import word_equation
from rawikid.sources.extract.package import Element, Package, name_of
from rawikid.sources.extract.runs import PLAIN, Look, Run, Shift, written


def paragraph_text(paragraph: Element) -> str:
    return written(_runs(paragraph, PLAIN))


def _runs(element: Element, look: Look) -> Iterator[Run]:
    for child in element:
        match name_of(child):
            case "t":
                yield child.text or "", look
            case "br":
                yield "\n", PLAIN
            case "oMath":
                yield f" {word_equation(child)} ", look
            case _:
                yield from _runs(child, _look(child.find("{*}rPr")) or look)


def _look(properties: Element | None) -> Look | None:
    if properties is None:
        return None
    baseline = float(properties.get("baseline", "0").rstrip("%"))
    shift: Shift = "raised" if baseline > 0 else "lowered" if baseline < 0 else ""
    is_struck = properties.get("strike", "noStrike") != "noStrike"
    is_white = properties.find("{*}solidFill/{*}srgbClr[@val='FFFFFF']") is not None
    return Look(
        is_struck,
        properties.find("{*}noFill") is not None and properties.find("{*}ln") is None,
        shift,
        is_white,
    )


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

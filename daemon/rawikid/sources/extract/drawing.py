"""The text of charts and diagrams, which Word and PowerPoint keep in parts of their own."""

from collections.abc import Iterator
from itertools import zip_longest

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from rawikid.sources.extract import blocks, cells
from rawikid.sources.extract.maths import word_equation
from rawikid.sources.extract.package import Element, Package, name_of
from rawikid.sources.extract.runs import PLAIN, Look, Run, Shift, written

_AXES = ("xVal", "yVal", "bubbleSize")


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
        series = list(root.iter("{*}ser"))
        if plotted := [one for one in series if one.find("{*}yVal") is None]:
            rows = ([_name(one), *_values(one, "val")] for one in plotted)
            yield blocks.table(rows, ["", *_values(plotted[0], "cat")])
        points = [
            [_name(one), *point]
            for one in series
            for point in zip_longest(*(_values(one, axis) for axis in _AXES), fillvalue="")
        ]
        if points:
            yield blocks.table(points, ["", "x", "y", "size" * any(row[3] for row in points)])


def _name(series: Element) -> str:
    return " ".join(value.text or "" for value in series.findall("{*}tx//{*}v"))


def _values(series: Element, name: str) -> list[str]:
    """A point that has no value is absent, and the others must keep their columns."""
    form = series.findtext(f"{{*}}{name}//{{*}}formatCode")
    points = {
        int(point.get("idx", 0)): _shown(
            point.findtext("{*}v") or "", point.get("formatCode", form)
        )
        for point in series.findall(f"{{*}}{name}//{{*}}pt")
    }
    return [points.get(place, "") for place in range(max(points, default=-1) + 1)]


def _shown(text: str, form: str | None) -> str:
    try:
        number = float(text)
        is_day = is_date_format(form) and not is_timedelta_format(form)
        return cells.shown(from_excel(number) if is_day else number, form) if form else text
    except (ValueError, OverflowError):
        return "" if text == "#N/A" else text

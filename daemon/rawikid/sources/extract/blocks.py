"""The Markdown that extractors write: one block a paragraph, with a blank line between."""

import re
from collections.abc import Iterable, Sequence
from textwrap import indent

from rawikid.sources.document import Document
from rawikid.sources.extract.markdown import first_heading
from rawikid.sources.extract.metadata import title_from
from rawikid.text.markdown.escapes import fence_for

_DEEPEST_HEADING = 6
# Only what would change the document's structure is escaped, so that snippets read as written.
_BLOCK_START = re.compile(r"#{1,6}(?: |$)|>|```|~~~|[-=_*]{3,}$|\||<[!?/a-zA-Z]|\[[^\]]*\]:")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\ufeff\ufffe\uffff]")


def visible_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def paragraph(text: str) -> str:
    """Line breaks in the text are kept."""
    lines = filter(None, map(visible_line, text.split("\n")))
    return "\n".join(f"\\{line}" if _BLOCK_START.match(line) else line for line in lines)


def heading(text: str, level: int) -> str:
    line = visible_line(text)
    return line and f"{'#' * min(max(level, 1), _DEEPEST_HEADING)} {line}"


def item(block: str, marker: str = "-") -> str:
    return (
        block and f"{marker} " + indent(block, " " * (len(marker.partition(" ")[0]) + 1)).lstrip()
    )


def quotation(block: str) -> str:
    return block and "> " + block.replace("\n", "\n> ")


def code(text: str) -> str:
    if not text.strip():
        return ""
    fence = fence_for(text)
    body = _INVISIBLE.sub("", text).strip("\n").rstrip()
    return f"{fence}\n{body}\n{fence}"


def table(rows: Iterable[Sequence[str]], names: Sequence[str] | None = None) -> str:
    """Without `names`, which may be empty, the first row is the header. Empty rows are left out."""
    kept = list(filter(None, map(_cells, rows)))
    kept[:0] = [] if names is None else [_cells(names)]
    if not any(kept):
        return ""
    width = max(map(len, kept))
    kept[:1] = [kept[0] + [""] * (width - len(kept[0])), ["---"] * width]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in kept)


def _cells(row: Sequence[str]) -> list[str]:
    cells = [visible_line(cell).replace("|", "\\|") for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks))


def as_document(blocks: Iterable[str], title: str = "", date: str | None = None) -> Document:
    text = joined(blocks)
    return Document(
        text and text + "\n",
        title_from(title) or first_heading(text),
        markdown=True,
        own_lines=False,
        date=date,
    )


def as_slides(slides: list[str]) -> Document:
    """Each slide is a page."""
    starts, length = [], 0
    for slide in slides:
        starts.append(length)
        length += len(slide) + 2 if slide else 0
    text = "".join(f"{slide}\n\n" for slide in slides if slide)
    opening = text.partition("\n")[0]
    title = opening[3:] if opening.startswith("## ") else ""
    return Document(text, title_from(title), tuple(starts), markdown=True, own_lines=False)

"""Jupyter notebooks: their text, their code, and what the code printed."""

import re
from collections.abc import Iterator

import msgspec

from rawikid.settings import Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import blocks
from rawikid.sources.extract.html_blocks import fragment_blocks
from rawikid.sources.extract.refusals import cut_off, too_deep
from rawikid.sources.text import decode
from rawikid.text.plain import unix_lines

_Lines = str | list[str]
_COLOURS = re.compile(r"\x1b\[[\d;]*[a-zA-Z]")
_EMBEDDED = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")


class _Data(msgspec.Struct):
    plain: _Lines = msgspec.field(default="", name="text/plain")
    markdown: _Lines = msgspec.field(default="", name="text/markdown")
    html: _Lines = msgspec.field(default="", name="text/html")


class _Output(msgspec.Struct):
    text: _Lines = ""
    data: _Data = msgspec.field(default_factory=_Data)
    ename: str = ""
    evalue: str = ""


class _NotebookCell(msgspec.Struct):
    cell_type: str
    source: _Lines = ""
    outputs: list[_Output] = []


class _Notebook(msgspec.Struct):
    cells: list[_NotebookCell]


def extract(data: bytes, limits: Limits) -> Document:
    try:
        notebook = msgspec.json.decode(decode(data), type=_Notebook)
    except RecursionError:
        raise too_deep(limits) from None
    except msgspec.DecodeError as error:
        if "truncated" in str(error):
            raise cut_off() from None
        raise SourceError("damaged", f"This is no notebook of format 4: {error}.") from None
    return blocks.as_document(block for cell in notebook.cells for block in _blocks(cell, limits))


def _blocks(cell: _NotebookCell, limits: Limits) -> Iterator[str]:
    source = unix_lines("".join(cell.source))
    yield _EMBEDDED.sub("", source).strip() if cell.cell_type == "markdown" else blocks.code(source)
    for output in cell.outputs:
        error = output.ename and f"{output.ename}: {output.evalue}"
        printed = "".join(output.text or output.data.plain) or error
        if shown := "".join(output.data.markdown):
            yield _EMBEDDED.sub("", unix_lines(shown)).strip()
        elif output.data.html and (page := fragment_blocks("".join(output.data.html), limits)):
            yield from page
        else:
            yield blocks.code(unix_lines(_COLOURS.sub("", printed)))

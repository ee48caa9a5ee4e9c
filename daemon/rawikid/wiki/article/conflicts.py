"""The markers that git leaves in a file which it could not merge."""

import re

from rawikid.text.markdown.blocks import Blocks, Kind, first_lines

_START = re.compile(r"^<{7}(?: |\r?$)", re.MULTILINE)
_END = re.compile(r"^>{7}(?: |\r?$)", re.MULTILINE)
_MARKER = re.compile(r"^(?:[<>|]{7}(?: [^\r\n]*)?|={7})(?=\r?$)", re.MULTILINE)


def has_markers(text: str) -> bool:
    return "<<<<<<<" in text and bool(_START.search(text) and _END.search(text))


def conflict_line(blocks: Blocks) -> int:
    """The line of the first marker, or 0. One in a code block may be an example."""
    for block, line in zip(blocks, first_lines(blocks), strict=True):
        if block.kind is not Kind.VERBATIM and (found := _START.search(block.text)):
            return line + block.text.count("\n", 0, found.start())
    return 0


def without_markers(text: str) -> str:
    """Both sides, on the same lines."""
    return _MARKER.sub("", text)

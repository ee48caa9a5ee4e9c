"""Faults and left-out files, worded the same in every command."""

from collections.abc import Iterator, Sequence

from rawiki.cli.layout import paragraph, width_of
from rawiki.cli.terminal import Line, Styled, dim
from rawiki.protocol.sources import FileProblem

_FILES_NAMED = 20  # more would push the rest of a report off the screen


def fault_lines(label: Line, message: str, remedy: str) -> Iterator[Line]:
    yield from paragraph(message, label)
    if remedy:
        yield from paragraph(remedy, [" " * width_of(label), dim("→ ")])


def file_lines(label: Styled, files: Sequence[FileProblem], total: int = 0) -> Iterator[Line]:
    """The first of `total` files, each with its reason."""
    for file in files[:_FILES_NAMED]:
        waits_for_a_change = file.parked and file.code != "dependency_missing"
        parked = " It is parked until it changes." if waits_for_a_change else ""
        yield ["  ", label, " ", file.path, dim(f": {' '.join(file.message.split())}{parked}")]
    if (more := max(total, len(files)) - _FILES_NAMED) > 0:
        codes = ", ".join(sorted({file.code for file in files[_FILES_NAMED:]}))
        yield dim(f"  … and {more:,} more {label.text} ({codes}). --json lists more.")

"""All output passes through here, so no document's text can act as a terminal escape."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

import msgspec
import typer

BROKEN_PIPE = 141  # what a shell reports for any tool whose reader has gone

_C0 = [code for code in range(0x20) if chr(code) not in "\t\n"]
# DEL, the C1 controls, and the marks that reorder the text after them.
_OTHER_CONTROLS = [*range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_CONTROL_PICTURES = 0x2400
_VISIBLE = {code: chr(_CONTROL_PICTURES + code) for code in _C0} | dict.fromkeys(
    _OTHER_CONTROLS, "\ufffd"
)
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in _OTHER_CONTROLS}


class Styled(NamedTuple):
    text: str
    style: str = ""  # SGR parameters


Part = str | Styled
Line = Part | Sequence[Part]


def bold(text: str) -> Styled:
    return Styled(text, "1")


def dim(text: str) -> Styled:
    return Styled(text, "2")


def red(text: str) -> Styled:
    return Styled(text, "31")


def green(text: str) -> Styled:
    return Styled(text, "32")


def yellow(text: str) -> Styled:
    return Styled(text, "33")


def cyan(text: str) -> Styled:
    return Styled(text, "36")


def marked(text: str) -> Styled:
    return Styled(text, "1;33")


def parts_of(line: Line) -> list[Styled]:
    parts = [line] if isinstance(line, str | Styled) else line
    return [part if isinstance(part, Styled) else Styled(part) for part in parts]


def render(line: Line, *, colour: bool) -> str:
    """A line as it is printed. A line break inside it is shown, so that it cannot forge a line."""
    rendered = []
    for text, style in parts_of(line):
        visible = text.translate(_VISIBLE).replace("\n", "␊")
        rendered.append(f"\x1b[{style}m{visible}\x1b[0m" if colour and style and text else visible)
    return "".join(rendered)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or is_terminal(stream)


def columns(stream: TextIO) -> int | None:
    """The width to wrap at; None where a program reads the output."""
    return (os.get_terminal_size(stream.fileno()).columns or None) if stream.isatty() else None


def say(*parts: Part) -> None:
    say_lines([parts])


def say_lines(lines: Iterable[Line]) -> None:
    colour = has_colour(sys.stdout)
    write(sys.stdout, (render(line, colour=colour) + "\n" for line in lines))


def say_json(value: object) -> None:
    if sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    write(sys.stdout, [msgspec.json.encode(value).decode().translate(_JSON_ESCAPES), "\n"])


def warn(*parts: Part) -> None:
    """Print on stderr. A message may have several lines."""
    colour = has_colour(sys.stderr)
    pieces = (
        "\n".join(render(Styled(line, style), colour=colour) for line in text.split("\n"))
        for text, style in parts_of(parts)
    )
    over_progress = "\r\x1b[K" if is_terminal(sys.stderr) else ""
    write(sys.stderr, [over_progress, *pieces, "\n"])


def write(stream: TextIO, pieces: Iterable[str]) -> None:
    try:
        stream.writelines(pieces)
        stream.flush()
    except OSError as error:
        # Otherwise Python meets the same fault again at exit, and prints it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(BROKEN_PIPE) from None
        raise

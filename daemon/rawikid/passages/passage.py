"""A passage and its context, and how neighbours are joined into a longer one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

import msgspec

from rawiki.protocol import search
from rawikid.text.markdown.reading import as_read
from rawikid.text.plain import shortened
from rawikid.text.tables import Row
from rawikid.text.wrapping import unwrap

Kind = Literal["heading", "sentence", "field", "item", "row", "code", "record"]

_SEPARATOR = " · "
_LABEL_PART_CHARS = 60


class PassageContext(search.Context, frozen=True, gc=False):
    """The context that hits and citations carry, with the ways to read it."""

    @property
    def label(self) -> str:
        """A short line for a reader: whose, under which heading, who and when."""
        whose = self.title or self.name.rpartition("/")[2]
        under = [heading for heading in self.headings if heading not in whose][-1:]
        named = [shortened(part, _LABEL_PART_CHARS) for part in (whose, *under, self.speaker)]
        date = self.date if self.date and not any(self.date in one for one in named) else ""
        return _SEPARATOR.join(filter(None, (*named, f"{date} {self.time}".strip())))

    @property
    def trail(self) -> tuple[str, ...]:
        """The title and the headings, each once."""
        return tuple(filter(None, dict.fromkeys((self.title, *self.headings))))


class Passage(msgspec.Struct, frozen=True, gc=False):
    """The document's text from `start` to `end`.

    `block` is the same for the passages of one paragraph, turn, list, table or block of code.
    The first passage of a list's item has its `mark`: "-" or "3.", then "[ ]" or "[x]" for a box.
    `furniture` is navigation, a table of contents, or a line that recurs on page after page.
    """

    start: int
    end: int
    kind: Kind
    context: PassageContext
    block: int
    written: str  # with the marks of quotes and lists, and struck text, blanked
    markdown: bool = False
    depth: int = 0  # of lists
    mark: str = ""
    row: Row | None = None
    furniture: bool = False

    @property
    def text(self) -> str:
        """As it reads: without markup, and a row with its columns' names. Made on each call."""
        if self.row:
            return self.row.text
        is_read = self.kind in ("code", "record", "heading")
        return self.written if is_read else as_read(self.written, self.markdown)

    @property
    def opens_letter(self) -> bool:
        """Whether it is the field that names a message's sender."""
        return self.kind == "field" and bool(self.context.speaker) and self.text.startswith("From")

    @property
    def ticked(self) -> bool | None:
        return "[x]" in self.mark if "[" in self.mark else None


def blocks_of(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """The passages of each paragraph, turn, list, table or block of code."""
    return (list(block) for _, block in groupby(passages, lambda passage: passage.block))


def joined(passages: Sequence[Passage]) -> str:
    """Neighbours as one text. Items keep their marks, and each new speaker is named."""
    lines: list[str] = []
    top = min((one.depth for one in passages if one.mark), default=0)
    for before, passage in zip((None, *passages), passages, strict=False):
        text, speaker = passage.text, passage.context.speaker
        if passage.mark:
            text = f"{'  ' * (passage.depth - top)}{passage.mark} {text}"
        elif before and before.block != passage.block and speaker != before.context.speaker:
            text = f"{speaker}: {text}" if speaker else text
        runs_on = passage.kind in ("sentence", "item") and not passage.mark
        if runs_on and before and (before.block, before.kind) == (passage.block, passage.kind):
            indent = lines[-1][: len(lines[-1]) - len(lines[-1].lstrip())]
            lines[-1] = indent + unwrap(f"{lines[-1]}\n{text}")
        else:
            lines.append(text)
    return "\n".join(lines)

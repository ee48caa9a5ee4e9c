"""The place in a file that an address asks for."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from rawiki.web.addresses import LETTER, Range, recalled, with_query

Offset = Annotated[int, Meta(ge=0, le=10**9)]
Ordinal = Annotated[int, Meta(ge=1, le=10**9)]
_RANGE = r"[0-9]{1,9}-[0-9]{1,9}"
_LEAST_CHECKED = 60
_MOST_TRIED = 200


class Place(msgspec.Struct, frozen=True):
    """A position in a file, from the query string.

    `mark` holds ranges of characters to highlight, and `was` recalls the text that they held.
    `offset` is where a long file goes on.
    """

    line: Ordinal | None = None
    page: Ordinal | None = None
    mark: Annotated[str, Meta(pattern=rf"\A{_RANGE}(,{_RANGE}){{0,220}}\Z")] | None = None
    offset: Offset = 0
    view: Literal["text"] | None = None
    was: Annotated[str, Meta(pattern=r"(?s)\A[0-9a-f]{8}[0-9]{1,9}-.+")] | None = None

    @property
    def marks(self) -> list[Range]:
        pairs = (each.split("-") for each in self.mark.split(",")) if self.mark else ()
        return [(int(start), int(end)) for start, end in pairs]

    @property
    def lost(self) -> bool:
        """Whether the passage that it marked has changed or gone."""
        return bool(self.was and not self.mark)

    def address(self, path: str) -> str:
        return with_query(path, **msgspec.structs.asdict(self))

    def followed(self, text: str, offset: int = 0) -> "Place":
        """The same passage in `text`, which starts at `offset`, after any edits."""
        if not (marks := self.marks):
            return self
        start, end = min(marks)[0] - offset, max(end for _, end in marks) - offset
        if not self.was:
            # A single word needs the rest of its line to be told from the same word elsewhere.
            rest = text[end : start + _LEAST_CHECKED].partition("\n")[0]
            return replace(self, was=recalled(text[start:end] + rest))
        length, _, head = self.was[8:].partition("-")
        offsets = [one.start() for one in LETTER.finditer(text)]
        letters = "".join(text[at] for at in offsets)
        found = (one.start() for one in re.finditer(f"(?={re.escape(head)})", letters))
        for first in sorted(found, key=lambda one: abs(offsets[one] - start))[:_MOST_TRIED]:
            if recalled(letters[first : first + int(length)]) == self.was:
                if (at := offsets[first]) == start:
                    return self
                mark = ",".join(f"{a + at - start}-{b + at - start}" for a, b in marks)
                return replace(self, mark=mark, line=None, page=None)
        return replace(self, mark=None)

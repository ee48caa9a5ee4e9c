"""The place in a file that an address asks for."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from rawiki.web.addresses import Range

Offset = Annotated[int, Meta(ge=0, le=10**9)]
Ordinal = Annotated[int, Meta(ge=1, le=10**9)]
_RANGE = r"[0-9]{1,9}-[0-9]{1,9}"


class Place(msgspec.Struct, frozen=True):
    """`mark` holds ranges of characters to highlight. `offset` is where a long file goes on."""

    line: Ordinal | None = None
    page: Ordinal | None = None
    mark: Annotated[str, Meta(pattern=rf"\A{_RANGE}(,{_RANGE}){{0,220}}\Z")] | None = None
    offset: Offset = 0
    view: Literal["text"] | None = None

    @property
    def marks(self) -> list[Range]:
        pairs = (each.split("-") for each in self.mark.split(",")) if self.mark else ()
        return [(int(start), int(end)) for start, end in pairs]

"""What a compiler proposes, and finding a quotation in its source."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import Literal

import msgspec

from rawikid.sources.document import Document
from rawikid.text.markdown.escapes import one_line
from rawikid.text.markdown.struck import without_struck
from rawikid.text.plain import IGNORED_SET, squeezed

_COUNTED = re.compile(f"[^{IGNORED_SET}]")
# "30 days" is no quotation of "130 days" or "-30 days", nor "possible" of "impossible".
_INSIDE_A_WORD = re.compile(
    r"(?<=[A-Za-z])(?=[A-Za-z])|(?<=\d)(?=\d|\.\d|,\d{3})|(?<=\d\.)(?=\d)|(?<=\d,)(?=\d{3})"
    r"|(?<=[-−–])(?<![\w%)].)(?=\d)|(?<=[^\x00-\x7f\d][-−–])(?<!\d..)(?=\d)|(?<=零下)(?=\d)"
)
# Offsets are mapped piece by piece, so that a long source needs no table for each character.
_PIECE = 128
# A source that repeats a phrase more often than this, each time inside a word, does not hold it.
_MOST_TRIES = 1000
_HINT_CHARS = 60
# What a model, an extractor or a word processor may change. Signs and full stops carry meaning.
_TYPOGRAPHY = r"[\s\\\"'“”‘’*_`,，、\u00ad]"
_LONGEST_RESPELLED = 2000
# Two readings of one passage share this many characters in a hundred.
_ALIKE = 80


class Quote(msgspec.Struct, frozen=True):
    """Words of a source. An empty `path` is the source being compiled.

    Of several occurrences, the first from the offset `near` on is cited.
    """

    text: str
    path: str = ""
    near: int = 0


class ProposedRow(msgspec.Struct, frozen=True):
    """A row of a table, whose first cell names what the others speak of."""

    cells: tuple[str, ...]
    quotes: tuple[Quote, ...]


class Proposal(msgspec.Struct, frozen=True):
    """A proposed claim: plain text in which inline code, and with `links` links, are kept.

    With `excerpt`, the quotations are a table or code, which the editor copies below.
    With `columns`, the text is the caption of a table of `rows`. An `item` belongs to a list,
    and so does what has its source's `mark`. The `label` is code's: when, who, whose.
    """

    text: str
    quotes: tuple[Quote, ...]
    heading: str = ""
    links: bool = False
    excerpt: Literal["", "table", "code"] = ""
    item: Literal["", "bullet", "step"] = ""
    columns: tuple[str, ...] = ()
    rows: tuple[ProposedRow, ...] = ()
    mark: str = ""
    label: str = ""


class Span(msgspec.Struct, frozen=True):
    """Where a quotation stands. `text` is the source's own wording, on one line."""

    start: int
    end: int
    text: str
    line: int
    page: int | None


def _loosely(text: str) -> str:
    return re.sub(_TYPOGRAPHY, "", unicodedata.normalize("NFKD", text).upper().casefold())


class Finder:
    """Finds quotations in one document. Struck text is passed over, on both sides."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._text = text = document.standing()
        pieces = [squeezed(text[start : start + _PIECE]) for start in range(0, len(text), _PIECE)]
        self._squeezed = "".join(pieces)
        self._counted_before = list(accumulate(map(len, pieces), initial=0))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.document.text))]

    @cached_property
    def _loose(self) -> str:
        return _loosely(self._text)

    def start_of(self, line: int | None, page: int | None) -> int:
        """The offset of a cited page or line, or the nearest that the document has."""
        pages = self.document.pages
        starts, number = (pages, page) if page and pages else (self._line_starts, line or 1)
        return starts[max(1, min(number, len(starts))) - 1]

    def find(self, quote: str, near: int = 0) -> Span | None:
        quotes = [without_struck(quote), quote] if self.document.markdown else [quote]
        forms = (*quotes, *(unicodedata.normalize(form, quotes[0]) for form in ("NFC", "NFD")))
        text = self._text
        for wanted in dict.fromkeys(map(squeezed, forms)):
            for place in islice(self._places(wanted, near), _MOST_TRIES):
                start, end = self._offset(place), self._offset(place + len(wanted) - 1) + 1
                if not _INSIDE_A_WORD.match(text, start) and not _INSIDE_A_WORD.match(text, end):
                    line = bisect_right(self._line_starts, start)
                    page = self.document.page_at(start)
                    return Span(start, end, one_line(self.document.text[start:end]), line, page)
        return None

    def nearest(self, quote: str, page: int | None = None) -> Span | None:
        """The words that are most like a quotation from another reading of the same file."""
        from rapidfuzz.fuzz import partial_ratio_alignment

        last = page is None or page >= len(self.document.pages)
        start = self.start_of(None, page)
        text = self._text[start : None if last else self.start_of(None, (page or 0) + 1)]
        # Cells' borders and the like come and go between readings.
        kept = [found.start() for found in re.finditer(r"[^\W_]", text)]
        wanted = re.sub(r"[\W_]", "", quote)
        found = partial_ratio_alignment(wanted, re.sub(r"[\W_]", "", text), score_cutoff=_ALIKE)
        if not found or found.dest_start == found.dest_end:
            return None
        first, end = kept[found.dest_start], kept[found.dest_end - 1] + 1
        while first and _INSIDE_A_WORD.match(text, first):
            first -= 1
        while _INSIDE_A_WORD.match(text, end) or (text[end : end + 1] == quote[-1] != wanted[-1]):
            end += 1
        return self.find(text[first:end], start + first)

    def respelled(self, quote: str) -> str:
        """The source's own spelling of words that differ from it only in case or typography."""
        bare = re.sub(_TYPOGRAPHY, "", quote)
        # Making the pattern takes a hundred times as long as seeing that it cannot match.
        if not bare or len(bare) > _LONGEST_RESPELLED or _loosely(bare) not in self._loose:
            return quote
        spellings = ({char, unicodedata.normalize("NFKC", char)} for char in bare)
        letters = ("(?:" + "|".join(map(re.escape, sorted(each))) + ")" for each in spellings)
        found = re.search(f"{_TYPOGRAPHY}*+".join(letters), self._text, re.IGNORECASE)
        return found[0] if found else quote

    def hint(self, quote: str) -> str:
        """The source's wording where the longest start of a missing quotation stands."""
        wanted = squeezed(quote)
        lengths = range(1, len(wanted) + 1)
        length = bisect_right(lengths, False, key=lambda n: wanted[:n] not in self._squeezed)
        if length < max(1, len(wanted) // 5):
            return ""
        place = self._squeezed.find(wanted[:length])
        start, end = self._offset(place), self._offset(place + length - 1)
        return one_line(self.document.text[start : end + _HINT_CHARS])

    def _places(self, wanted: str, near: int) -> Iterator[int]:
        if not wanted:
            return
        near = max(0, min(near, len(self.document.text)))
        piece = near // _PIECE
        first = self._counted_before[piece]
        first += len(squeezed(self._text[piece * _PIECE : near]))
        for start, stop in ((first, len(self._squeezed)), (0, first + len(wanted) - 1)):
            while (start := self._squeezed.find(wanted, start, stop)) >= 0:
                yield start
                start += 1

    def _offset(self, place: int) -> int:
        piece = bisect_right(self._counted_before, place) - 1
        counted = _COUNTED.finditer(self._text, piece * _PIECE)
        return next(islice(counted, place - self._counted_before[piece], None)).start()

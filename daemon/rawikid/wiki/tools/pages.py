"""Cutting text into pages that fit a prompt, and keeping track of those that were read."""

from bisect import bisect_right

from rawikid.models.chat.size import head
from rawikid.models.chat.tools import BadCall, as_data
from rawikid.text.breaks import last_break

# A model attends well to this much, and quotes from it exactly.
_LARGEST_PAGE = 4000
# Of the room beside the instructions: a page or another result, and the pages of one part. The
# rest is for the articles that are read, and for the model's own calls.
_PAGE_SHARE = 0.2
_PART_SHARE = 0.4


def page_tokens(room: int) -> int:
    return min(int(room * _PAGE_SHARE), _LARGEST_PAGE)


def page_starts(text: str, tokens: int) -> list[int]:
    """Where each page begins: at the best break in the second half of the one before."""
    starts = [0]
    while True:
        start = starts[-1]
        end = start + len(head(text[start : start + tokens * 4], tokens))
        if end == len(text):
            return starts
        middle = (start + end) // 2
        starts.append(text.rfind("\n#", middle, end) + 1 or last_break(text, middle, end))


def page_of(text: str, page: int, tokens: int) -> str:
    """One page of a result, as data, with a line that tells of the next."""
    bounds = [*page_starts(text, tokens), len(text)]
    count = len(bounds) - 1
    if page > count:
        raise BadCall(f"The last page is {count}.")
    more = f"\nPage {page} of {count}. Give page={page + 1} for more." if page < count else ""
    return as_data(text[bounds[page - 1] : bounds[page]].strip("\n")) + more


class Bookmark:
    """How far a source has been read. Pages count from 1, and are read in order, part by part."""

    def __init__(self, text: str, room: int, resume_at: int) -> None:
        self._text = text
        self._starts = page_starts(text, page_tokens(room))
        self._part_pages = int(room * _PART_SHARE) // page_tokens(room)
        self.count = len(self._starts)
        self.first = bisect_right(self._starts, resume_at)
        self.read = self.first - 1

    @property
    def last(self) -> int:
        """The last page of the present part."""
        return min(self.first + self._part_pages - 1, self.count)

    @property
    def offset(self) -> int:
        """Where the present part begins."""
        return self._starts[self.first - 1]

    def page(self, number: int | None) -> str:
        number = number or self.read + 1
        if number > min(self.read + 1, self.last):
            raise BadCall(self.what_next())
        self.read = max(self.read, number)
        start, end = [*self._starts[number - 1 : number + 1], len(self._text)][:2]
        page = as_data(self._text[start:end].strip("\n"))
        return f"Page {number} of {self.count}:\n{page}\n{self.what_next()}"

    def what_next(self) -> str:
        if self.read < self.last:
            return f"Page {self.read + 1} is still unread: call read_source."
        if self.read < self.count:
            return (
                "This part of the source ends here, and its pages will leave your sight. "
                "Write what they add, then call next_part."
            )
        return "You have read the source to its end. Write what it adds, then call finish."

    def next_part(self) -> None:
        if self.read < self.last or self.read == self.count:
            raise BadCall(self.what_next())
        self.first = self.read + 1

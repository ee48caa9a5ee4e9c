"""The name that a document's first page gives it."""

import re
from itertools import pairwise

from rawikid.sources.extract.layout.lines import Page, weight
from rawikid.sources.extract.layout.paragraphs import PageParagraph

_TITLE_SIZE = 1.25
# After this many characters of running text, a heading names only a part.
_LONGEST_LEAD = 400
_FEWEST_CAPTIONS = 3
CAPTION = re.compile(r"[(（][^()（）\d]{8,}[)）]")


def filled_in_name(page: Page, cover: list[PageParagraph], body: float) -> PageParagraph | None:
    """Whose form this is: the largest entry, where entries have a caption in brackets below them.

    What stands above it, however large, is the letterhead of whoever issued the form.
    """
    if sum(len(CAPTION.findall(line.text)) for line in page) < _FEWEST_CAPTIONS:
        return None
    entries = [
        above
        for above, below in pairwise(sorted(page, key=lambda line: line.baseline))
        if above.size > body and CAPTION.fullmatch(below.text)
        if below.left < above.right and above.left < below.right
    ]
    return _largest([one for one in reversed(cover) if one.lines[-1] in entries])


def largest_heading(cover: list[PageParagraph], body: float) -> PageParagraph | None:
    """The heading that stands out, unless the text is well under way before it."""
    largest = _largest([one for one in cover if one.kind == "heading"])
    if largest is None or largest.lines[0].size < body * _TITLE_SIZE:
        return None
    above = (
        line
        for one in cover
        for line in one.lines
        if line.baseline < largest.lines[0].baseline and line.size >= body
    )
    return largest if sum(map(weight, above)) <= _LONGEST_LEAD else None


def _largest(headings: list[PageParagraph]) -> PageParagraph | None:
    return max(headings, key=lambda one: one.lines[0].size, default=None)

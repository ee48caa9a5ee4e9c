"""The heading under which each passage stands in an article."""

import re
from collections import Counter
from collections.abc import Sequence

from rawikid.text import lexicon
from rawikid.text.wording import CODE_SPAN, length
from rawikid.wiki.format.article import Article
from rawikid.wiki.subjects.titles import Title, title_key

# A heading of fewer words, such as "TiKV" or "Limits", is shown with the one above it.
SELF_EXPLAINING_WORDS = 2.5
LONGEST_WORDS = 24
LONGEST_CHARS = 48
JOINT = " › "

# In a PDF, a table's caption or a column's unit can look like a heading.
_CAPTION = re.compile(r"(?:[表图圖]|Table|Figure|Fig\.) ?\d|[（(].*[）)]$")
_OPENING = lexicon.pattern("opening")


def headings_for(above: Sequence[tuple[str, ...]], title: Title, home: Article | None) -> list[str]:
    """The source's own headings, one level deep. An empty one is the article's lead.

    In an article that others began, the source's opening stands under its own title.
    """
    trails = [_trail(headings, title) for headings in above]
    # A heading above everything is the title by another name.
    tops = Counter(trail[:1] for trail in trails)
    if len(tops) == 1 and trails and above[0] == trails[0]:
        trails = [trail[1:] for trail in trails]
    headings = [_heading(trail) for trail in trails]
    if home is None:
        return headings
    known = {title_key(heading): heading for heading in home.headings} | {title_key(home.title): ""}
    opening = title.text if title.given else ""
    return [known.get(title_key(one or opening), one or opening) for one in headings]


def _trail(headings: tuple[str, ...], title: Title) -> tuple[str, ...]:
    own = title_key(title.text)
    return tuple(
        _shortened(heading)
        for heading in headings
        if heading and title_key(heading) != own and not _CAPTION.match(heading)
    )


def _shortened(heading: str) -> str:
    if length(heading) <= LONGEST_WORDS:
        return heading
    cut = heading[:LONGEST_CHARS].replace("`", "")
    return f"{cut.rpartition(' ')[0] or cut}…"


def _heading(trail: tuple[str, ...]) -> str:
    if not trail or (len(trail) == 1 and _OPENING.match(trail[0])):
        return ""
    if code := CODE_SPAN.match(trail[-1]):
        # What follows the name of an option says in which version it came.
        rest = trail[-1][code.end() :]
        return code[0] if any(map(str.isdigit, rest)) else trail[-1]
    if len(trail) > 1 and length(trail[-1]) <= SELF_EXPLAINING_WORDS:
        return JOINT.join(trail[-2:])
    return trail[-1]

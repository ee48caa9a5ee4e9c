"""Where an extract stands in an article, and the label that it needs there: when, who, whose."""

import re
from collections import Counter
from collections.abc import Iterable

from rawikid.passages import PassageContext
from rawikid.text.amounts import DATE_PARTS, amounts_in
from rawikid.text.dates import find_dates
from rawikid.text.plain import folded, shortened
from rawikid.text.terms import terms
from rawikid.wiki.compilers.builtin.extracts import Extract

OVER_TIME = ("Over time", "时间线")
_LONGEST_HEADING = 90
_LONGEST_PART = 60


class Sections:
    """For what is said in passing. `titles` are those of all the sources of a base."""

    def __init__(self, titles: Iterable[str]) -> None:
        self._titles = Counter(titles)
        counts = Counter(map(_unnumbered, self._titles.elements()))
        most = max(2, counts.total() / 2)
        # The title that most sources share, but for its numbers, tells none of them apart.
        self._series = next((title for title, count in counts.items() if count > most), "")

    def heading(self, extract: Extract, chinese: bool) -> str:
        """By time, or else the name of its source."""
        return OVER_TIME[chinese] if extract.context.date else self._whose(extract.context)

    def label(self, extract: Extract, heading: str = "") -> str:
        """A figure also needs the heading that it stood under, which may name its period."""
        context, whose = extract.context, self._whose(extract.context)
        words = _unnumbered(whose)
        is_issue = context.date and (not words or (self._series and words.startswith(self._series)))
        under = [one for one in context.headings[-1:] if folded(one) not in folded(whose)]
        is_new = under and not (context.speaker or set(terms(under[0])) <= set(terms(extract.text)))
        # The headings of a periodical are the same in every issue.
        period = under[0] if is_new and not is_issue and has_figure(extract) else ""
        source = "" if is_issue or heading == whose else _without_day(whose, context.date)
        return _joined(
            context.date or "", context.speaker, source, shortened(period, _LONGEST_PART)
        )

    def _whose(self, context: PassageContext) -> str:
        """Of two reports under one company's name, only the files tell the periods."""
        name = context.name.rpartition("/")[2]
        if self._titles.total() == 1 and context.headings:  # a book in one file
            return shortened(context.headings[-1], _LONGEST_HEADING)
        if not (context.title or any(map(str.isalpha, name))):
            name = (*context.headings, name)[0]
        elif re.fullmatch(r"[a-z]+(?:[-_][a-z]+)*", name):
            name = re.sub("[-_]", " ", name).capitalize()
        if context.title and self._titles[context.title] > 1 and not context.date:
            return f"{shortened(context.title, _LONGEST_PART)} ({shortened(name, _LONGEST_PART)})"
        return shortened(context.title or name, _LONGEST_HEADING)


def own_heading(extract: Extract, title: str) -> str:
    """In the article of what its source is about."""
    names = {folded(title), folded(extract.context.title)}
    headings = [one for one in extract.context.headings if folded(one) not in names]
    path = dict.fromkeys(shortened(one, _LONGEST_PART) for one in (*headings[:1], *headings[-1:]))
    return " › ".join(path)


def own_label(extract: Extract, with_date: bool) -> str:
    """Whoever speaks does so on some day."""
    context = extract.context
    return _joined((context.date or "") * (with_date or bool(context.speaker)), context.speaker)


def has_figure(extract: Extract) -> bool:
    return any(one.kind not in DATE_PARTS for one in amounts_in(extract.text))


def _without_day(title: str, day: str | None) -> str:
    """A label gives the day once."""
    ending = (one for one in find_dates(title) if one.iso == day and one.end == len(title))
    return next((title[: one.start].rstrip(" ,，:：–—-") for one in ending), title)


def _unnumbered(title: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", folded(title)))


def _joined(*parts: str) -> str:
    return ", ".join(
        shortened(part, 2 * _LONGEST_PART).rstrip(".。:：?？") for part in parts if part
    )

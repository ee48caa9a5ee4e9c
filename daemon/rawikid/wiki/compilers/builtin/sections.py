"""Where an extract stands in an article, and the label that it needs there: when, who, whose."""

import re
from collections import Counter
from collections.abc import Iterable

from rawikid.passages import Context
from rawikid.text.amounts import DATE_PARTS, amounts_in
from rawikid.text.plain import folded, shortened
from rawikid.text.terms import terms
from rawikid.wiki.compilers.builtin.extracts import Extract

OVER_TIME = ("Over time", "时间线")
_LONGEST_HEADING = 90
_LONGEST_PART = 60


def series_of(titles: Iterable[str]) -> str:
    """The title that most sources of a base share but for its numbers, which tells none apart."""
    counts = Counter(map(_unnumbered, titles))
    common = (title for title, count in counts.most_common(1) if count > max(2, counts.total() / 2))
    return next(common, "")


def own_heading(extract: Extract, title: str) -> str:
    """In the article of what its source is about."""
    names = {folded(title), folded(extract.context.title)}
    headings = [one for one in extract.context.headings if folded(one) not in names]
    path = dict.fromkeys(shortened(one, _LONGEST_PART) for one in (*headings[:1], *headings[-1:]))
    return " › ".join(path)


def own_label(extract: Extract, with_date: bool) -> str:
    return _joined((extract.context.date or "") * with_date, extract.context.speaker)


def heading_of(extract: Extract, chinese: bool) -> str:
    """In another subject's article: by time, or else under the name of its source."""
    context = extract.context
    return OVER_TIME[chinese] if context.date else shortened(whose(context), _LONGEST_HEADING)


def label_of(extract: Extract, series: str, heading: str | None = None) -> str:
    """A figure also needs the heading that it stood under, which may name its period."""
    context, source = extract.context, whose(extract.context)
    is_issue = not _unnumbered(source) or bool(series and _unnumbered(source).startswith(series))
    is_plain = is_issue or heading == shortened(source, _LONGEST_HEADING)
    under = [one for one in context.headings[-1:] if folded(one) != folded(source)]
    is_new = under and not (context.speaker or set(terms(under[0])) <= set(terms(extract.text)))
    has_figure = is_new and any(one.kind not in DATE_PARTS for one in amounts_in(extract.text))
    # The headings of a periodical are the same in every issue.
    period = under[0] if has_figure and not (is_issue and context.date) else ""
    return _joined(context.date or "", context.speaker, "" if is_plain else source, period)


def whose(context: Context) -> str:
    return context.title or context.name.rpartition("/")[2]


def _unnumbered(title: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", folded(title)))


def _joined(*parts: str) -> str:
    return ", ".join(shortened(part, _LONGEST_PART).rstrip(".。:：") for part in parts if part)

"""The answer without a language model: the best candidate as it stands, if it is sure enough."""

from collections.abc import Sequence

import msgspec

from rawikid.answer.candidates import Shortlist, reranked
from rawikid.answer.exact import unsaid
from rawikid.answer.library import Library
from rawikid.answer.points import Point
from rawikid.answer.scoring import WEIGHTS, signals_of
from rawikid.answer.stretches import Stretch
from rawikid.text.dates import find_dates
from rawikid.text.numbers import numbers_in
from rawikid.text.terms import terms

# A later source speaks of the same matter if it has this share of the question's terms that the
# best candidate has, and the reranker does not find it unrelated.
_SAME_MATTER, _RELATED = 0.4, -2.0


class Candidate(msgspec.Struct, frozen=True):
    stretch: Stretch
    logit: float
    is_sure: bool


def ranked(pool: Shortlist, library: Library, alone: str = "") -> list[Candidate]:
    """The best first. Raises `ModelUnavailable`.

    For a follow-up, the pool is of both questions, and a candidate must also suit the last `alone`.
    """
    read = reranked(pool, library, alone)
    each = zip(read, signals_of(pool, read), strict=True)
    found = [(WEIGHTS.worth(signals, len(one.text)), one, logit) for (one, logit), signals in each]
    found = [((sure and not _echoes(one), p), one, logit) for (sure, p), one, logit in found]
    found.sort(key=lambda each: each[0], reverse=True)
    return [Candidate(one, logit, is_sure) for (is_sure, _), one, logit in found]


def _echoes(stretch: Stretch) -> bool:
    """A letter's header or signature seems to answer whatever is asked about its sender."""
    speaker = set(terms(stretch.context.speaker))
    return stretch.is_header or (bool(speaker & stretch.terms) and stretch.terms <= speaker)


def chosen(pool: Shortlist, candidates: Sequence[Candidate]) -> list[Point]:
    """The best candidate, after what a later source says of the same matter."""
    if not (candidates and (best := candidates[0]).is_sure):
        return []
    within = (one for one in candidates if one.stretch.overlaps(best.stretch))
    core = min(within, key=lambda one: (not one.is_sure, len(one.stretch.text))).stretch
    others = [one.stretch for one in candidates if _is_edition(pool, core, one)]
    newest = max(others, key=lambda one: one.when, default=None)
    shown = [newest, core] if newest else [best.stretch]
    return list(filter(None, (point_of(_with_reply(pool, one)) for one in shown)))


def _is_edition(pool: Shortlist, best: Stretch, other: Candidate) -> bool:
    """Whether a passage of a later day gives another figure or date for the same matter."""
    one, question = other.stretch, pool.question
    if not "" < best.when < one.when[: len(best.when)] or question.keys("year", "date"):
        return False
    if len(unsaid(question, one)) > len(unsaid(question, best)):
        return False
    shared = one.terms & best.terms
    is_same = pool.share(shared) >= _SAME_MATTER * pool.share(best.terms) > 0
    is_same = is_same or (pool.foreign and len(shared) >= _SAME_MATTER * len(best.terms))
    figures, others = numbers_in(best.text), numbers_in(one.text)
    is_like = (bool(figures), bool(find_dates(best.text))) == (
        bool(others),
        bool(find_dates(one.text)),
    )
    if figures:
        return is_same and is_like and figures != others and other.logit >= _RELATED
    return is_same and other.is_sure


def _with_reply(pool: Shortlist, stretch: Stretch) -> Stretch:
    """A speaker's claim is given with a reply that takes up its words."""
    if both := stretch.with_reply():
        reply = both.over(stretch.last, both.last)
        if pool.share(reply.terms & stretch.terms):
            return both
    return stretch


def point_of(stretch: Stretch) -> Point | None:
    quote = stretch.source.document.text[stretch.start : stretch.end]
    cited = stretch.documents.find(stretch.source.path, quote, stretch.start)
    rows, context = [one.row for one in stretch.passages if one.row], stretch.context
    is_table = len(rows) == len(stretch.passages) and len({row.names for row in rows}) == 1
    table = [list(rows[0].names), *(list(row.cells) for row in rows)] if is_table else []
    if not cited:
        return None
    return Point(stretch.shown, (cited,), False, context.label, context.lead_in, table)

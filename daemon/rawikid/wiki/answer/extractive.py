"""An answer without a language model: the piece of the passages that answers, as it stands.

Code drops what is about another thing or of another kind. The cross-encoder orders the rest. Where
the best piece lacks words of the question, the entailment model says whether it means them.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from rawikid.models.service import Models, ModelUnavailable
from rawikid.text import lexicon
from rawikid.text.numbers import numbers_in
from rawikid.text.terms import overlap, terms
from rawikid.wiki.answer.fitting import (
    Fit,
    Place,
    fit,
    holds,
    is_of_kind,
    is_qualified_otherwise,
    said,
    title_marks,
)
from rawikid.wiki.answer.passages import Excerpt, Library
from rawikid.wiki.answer.pieces import LONGEST, Piece
from rawikid.wiki.answer.points import Point
from rawikid.wiki.answer.question import WORDING, YEAR, Asked

# The cross-encoder takes about 15 ms for each piece, and the entailment model 100 ms.
_MOST_JUDGED, _MOST_CHECKED = 20, 3
_MODEL_WAIT = 20
# A piece that fails is followed only by those that score at most this much less.
_NEARLY_AS_GOOD = 4
_LEAST_LOGIT, _LEAST_LOGIT_IF_CHECKED, _GOOD_LOGIT, _SURE_LOGIT = -2, -1, 1, 3.5
# The cross-encoder is at a loss with a bare keyword, so a piece with every word may score this.
_LEAST_LOGIT_WITH_EVERY_WORD, _LEAST_LOGIT_OF_KEYWORDS = -3, -5
_EVERY_WORD, _MOST_WORDS = 0.95, 0.55
_LEAST_ENTAILMENT, _CLEAR_ENTAILMENT = 0.08, 0.4
# With a model missing, a piece needs this share of the question's words, or less in a strong hit.
_COVERED, _COVERED_IN_STRONG_HIT, _STRONG_HIT = 0.65, 0.4, 0.57
# Two editions say the same in this share of their words.
_SAME_WORDING = 0.7
_CONTEXT_CHARS = 200
_DEFINED_AFTER = lexicon.pattern("defined_after")


class Candidate(msgspec.Struct, frozen=True):
    """`own` and `covered` are the shares of the question in the piece, and in its place.

    One that `explains` is worded as the definition or the reason that was asked for.
    """

    place: Place
    fit: Fit
    own: float
    covered: float
    explains: bool
    is_qualified_otherwise: bool
    logit: float | None = None

    @property
    def text(self) -> str:
        """As a model reads it."""
        place, piece = self.place, self.place.piece
        parts = (*self.fit.implied, place.title, place.headings, piece.lead_in)
        label = ", ".join(dict.fromkeys(filter(None, parts)))
        earlier = piece.earlier[-_CONTEXT_CHARS:] * (self.explains and not piece.before)
        return f"{label}: {f'{earlier} {place.own}'.lstrip()}"

    @property
    def prior(self) -> float:
        hit, piece = self.place.passage.hit, self.place.piece
        is_shown = piece.start < hit.offset + len(hit.snippet) and hit.offset < piece.end
        marks = 0.5 * self.fit.in_label - 0.5 * len(self.fit.implied + self.fit.unseen)
        words = self.own + 2 * self.covered + 2 * hit.score + 0.2 * is_shown
        form = 2.5 * self.explains - len(piece.text) / (2 * LONGEST) - 0.5 * (hit.kind == "article")
        return words + marks + form

    @property
    def score(self) -> float:
        return 2 * self.prior + (self.logit or 0)


def best_points(
    asked: Asked, passages: Sequence[Excerpt], library: Library, models: Models
) -> list[Point]:
    """One point, or two where editions of a document differ. None where nothing answers."""
    found = sorted(candidates(asked, passages), key=lambda each: -each.prior)
    if not asked.words and (numbers := [m for m in asked.marks if m.kind == "division"]):
        return _whole_division([c.place for c in found if holds(c.place.headings, numbers[0])])
    found = found[:_MOST_JUDGED]
    try:
        logits = models.rerank(asked.text, [each.text for each in found], _MODEL_WAIT)
        found = [replace(each, logit=float(x)) for each, x in zip(found, logits, strict=True)]
    except ModelUnavailable as error:
        library.degrade_once(str(error))
    found.sort(key=lambda each: -each.score)
    likely = [
        c for c in found if _is_likely(asked, c) and c.score >= found[0].score - _NEARLY_AS_GOOD
    ]
    for candidate in likely[:_MOST_CHECKED]:
        if _means_it(asked, candidate, library, models) and (point := _point(asked, candidate)):
            return _with_editions(asked, candidate, found) or [point]
    return []


def candidates(asked: Asked, passages: Sequence[Excerpt]) -> Iterator[Candidate]:
    places = {
        (passage.hit.kb_id, passage.hit.path, piece.start): Place(passage, piece)
        for passage in reversed(passages)
        for piece in passage.pieces()
        if piece.text != passage.hit.title
    }.values()
    own = [said(asked, place.own) for place in places]
    counts = Counter(term for each in own for term in each)
    weights = {term: math.log(1 + (len(own) + 1) / (counts[term] + 1)) for term in asked.terms}
    total, titled = sum(weights.values()) or 1, title_marks(asked, passages)

    def share(held: set[str]) -> float:
        return sum(weights[term] for term in held & weights.keys()) / total

    for place, held in zip(places, own, strict=True):
        if (fits := fit(asked, place, titled)) and is_of_kind(asked, place):
            met = " ".join(mark.text for mark in asked.marks if mark.text not in fits.unseen)
            label = f"{place.of_file}; {place.headings}; {place.piece.lead_in}; {met}"
            beside = held | said(asked, label)
            around = beside | said(asked, place.piece.earlier)
            covered = (share(beside) + share(around)) / 2
            differs = is_qualified_otherwise(asked, place, around)
            explains = _explains(asked, place)
            yield Candidate(place, fits, share(held), covered, explains, differs)


def _whole_division(places: Sequence[Place]) -> list[Point]:
    """The answer to "What does article 47 say?" is that article, from its beginning."""
    if not places:
        return []
    best = places[0]
    same = (one for one in places if (one.of_file, one.headings) == (best.of_file, best.headings))
    pieces: list[Piece] = []
    for piece in sorted((one.piece for one in same), key=lambda piece: piece.start):
        if not pieces or pieces[-1].end <= piece.start < pieces[0].start + LONGEST:
            pieces.append(piece)
    text = "\n".join(piece.text for piece in pieces)
    quote = best.passage.source.document.text[pieces[0].start : pieces[-1].end]
    point = best.passage.point(quote, text, pieces[0].start)
    return [replace(point, label=f"{best.title} {best.piece.headings[-1]}")] if point else []


def _explains(asked: Asked, place: Place) -> bool:
    if asked.kind == "reason":
        return bool(WORDING["cause"].search(place.piece.text))
    name = re.escape(asked.subject.removesuffix("s"))
    uses = re.finditer(rf"{name}s?`?(?: ?\([^()]*\))?", place.piece.text, re.I) if name else ()
    return any(_DEFINED_AFTER.match(place.piece.text, use.end()) for use in uses)


def _is_likely(asked: Asked, candidate: Candidate) -> bool:
    """Search finds what is on a question's subject, which is not yet an answer to it."""
    if candidate.logit is None:
        return _has_the_words(candidate)
    if candidate.covered < _EVERY_WORD:
        return candidate.logit >= _LEAST_LOGIT
    return candidate.logit >= (
        _LEAST_LOGIT_WITH_EVERY_WORD if asked.kind else _LEAST_LOGIT_OF_KEYWORDS
    )


def _has_the_words(candidate: Candidate) -> bool:
    is_strong = candidate.place.passage.hit.score >= _STRONG_HIT and not candidate.place.piece.row
    return candidate.covered >= (_COVERED_IN_STRONG_HIT if is_strong else _COVERED)


def _means_it(asked: Asked, candidate: Candidate, library: Library, models: Models) -> bool:
    """A question takes things for granted, and the model tells whether a text bears them out."""
    if candidate.covered >= _EVERY_WORD:
        return True
    piece, logit = candidate.place.piece, candidate.logit or 0
    # The model is at a loss with "who" and "how", so it is not asked about what is plainly right.
    is_plain = logit >= _SURE_LOGIT or WORDING["open"].search(asked.text)
    may_differ = piece.row or candidate.is_qualified_otherwise
    if is_plain and candidate.covered >= _MOST_WORDS and not may_differ:
        return True
    if logit < _LEAST_LOGIT_IF_CHECKED:
        return False
    premise = f"{piece.earlier[-_CONTEXT_CHARS:]} {candidate.text}".strip()
    try:
        [verdict] = models.entail([(premise, asked.text)], _MODEL_WAIT, urgent=True)
    except ModelUnavailable as error:
        library.degrade_once(str(error))
        return _has_the_words(candidate)
    least = _LEAST_ENTAILMENT if logit >= _GOOD_LOGIT else _CLEAR_ENTAILMENT
    return verdict.entailment >= max(least, verdict.contradiction / 2)


def _with_editions(asked: Asked, best: Candidate, found: Sequence[Candidate]) -> list[Point]:
    """The two newest of the sources that state this with other figures, each under its date."""
    if not best.place.date or any(mark.kind in ("year", "date") for mark in asked.marks):
        return []

    def wording(one: Candidate) -> list[str]:
        return [term for term in terms(one.place.own) if not any(map(str.isdigit, term))]

    editions = {
        each.place.date: each
        for each in (*reversed(found), best)
        if each.place.date and overlap(wording(each), wording(best)) >= _SAME_WORDING
    }
    newest, *older = (editions[date] for date in sorted(editions, reverse=True))
    differing = [one for one in older if numbers_in(one.place.own) != numbers_in(newest.place.own)]
    points = [(one, _point(asked, one)) for one in (newest, *differing[:1])] if differing else []
    return [replace(point, label=one.place.date) for one, point in points if point]


def _point(asked: Asked, candidate: Candidate) -> Point | None:
    place, piece = candidate.place, candidate.place.piece
    start, text = piece.start, _columns_asked(asked, place)
    if piece.before and piece.start - piece.before.end <= 2:
        start, text = piece.before.start, place.own
    point = place.passage.point(place.passage.source.document.text[start : piece.end], text, start)
    # "Default: 10m" says nothing without the heading that names the setting.
    missing = [mark for mark in asked.marks if mark.kind != "year" and not holds(text, mark)]
    labels = (one for one in (place.title, *piece.headings) if any(holds(one, m) for m in missing))
    return point and replace(point, label=" ".join(dict.fromkeys(labels)))


def _columns_asked(asked: Asked, place: Place) -> str:
    """A row without the columns of other years than the question's."""
    years = {mark.key for mark in asked.marks if mark.kind == "year"}
    row = place.piece.row
    if not row or not any(years.intersection(YEAR.findall(name)) for name in row.names):
        return place.piece.text
    cells = (
        "" if (of := YEAR.findall(name)) and years.isdisjoint(of) else cell
        for name, cell in zip(row.names, row.cells, strict=True)
    )
    return replace(row, cells=tuple(cells)).text

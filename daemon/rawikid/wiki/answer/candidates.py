"""The pieces that may answer a question, in order, and whether one of them does.

Code drops what is about another thing or of another kind. The cross-encoder orders the rest. Where
a piece lacks words of the question, the entailment model says whether it means them.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from rawikid.models.service import ModelUnavailable
from rawikid.text import lexicon
from rawikid.wiki.answer.fitting import (
    Fit,
    Place,
    fit,
    is_of_kind,
    is_qualified_otherwise,
    said,
    title_marks,
)
from rawikid.wiki.answer.passages import Excerpt, Library
from rawikid.wiki.answer.pieces import LONGEST
from rawikid.wiki.answer.question import WORDING, Asked, Mark

# The cross-encoder takes about 15 ms for each piece.
_MOST_JUDGED = 20
_MODEL_WAIT = 20
_LEAST_LOGIT, _LEAST_LOGIT_IF_CHECKED, _GOOD_LOGIT, _SURE_LOGIT = -2, -1, 1, 3.5
# The cross-encoder is at a loss with a bare keyword, so a piece with every word may score this.
_LEAST_LOGIT_WITH_EVERY_WORD, _LEAST_LOGIT_OF_KEYWORDS = -3, -5
_EVERY_WORD, _MOST_WORDS = 0.95, 0.55
_LEAST_ENTAILMENT, _CLEAR_ENTAILMENT = 0.08, 0.4
# With a model missing, a piece needs this share of the question's words, or less in a strong hit.
_COVERED, _COVERED_IN_STRONG_HIT, _STRONG_HIT = 0.65, 0.4, 0.57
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


def candidates(asked: Asked, passages: Sequence[Excerpt]) -> list[Candidate]:
    """The likeliest first, by words alone."""
    places = {
        (passage.hit.kb_id, passage.hit.path, piece.start): Place(passage, piece)
        for passage in reversed(passages)
        for piece in passage.pieces()
        if piece.text != passage.hit.title
    }
    found = _fitting(asked, list(places.values()), title_marks(asked, passages))
    return sorted(found, key=lambda each: -each.prior)


def judged(asked: Asked, found: Sequence[Candidate], library: Library) -> list[Candidate]:
    """The first few, in the order that the cross-encoder helps to give."""
    found = found[:_MOST_JUDGED]
    try:
        logits = library.models.rerank(asked.text, [each.text for each in found], _MODEL_WAIT)
        found = [replace(each, logit=float(x)) for each, x in zip(found, logits, strict=True)]
    except ModelUnavailable as error:
        library.degrade_once(str(error))
    return sorted(found, key=lambda each: -each.score)


def answers(asked: Asked, place: Place, library: Library) -> bool:
    """Whether it would be the answer if there were no other."""
    found = judged(asked, list(_fitting(asked, [place], frozenset())), library)
    return any(is_likely(asked, one) and means_it(asked, one, library) for one in found)


def _fitting(asked: Asked, places: Sequence[Place], titled: frozenset[Mark]) -> Iterator[Candidate]:
    own = [said(asked, place.own) for place in places]
    counts = Counter(term for each in own for term in each)
    weights = {term: math.log(1 + (len(own) + 1) / (counts[term] + 1)) for term in asked.terms}
    total = sum(weights.values()) or 1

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


def _explains(asked: Asked, place: Place) -> bool:
    if asked.kind == "reason":
        return bool(WORDING["cause"].search(place.piece.text))
    name = re.escape(asked.subject.removesuffix("s"))
    uses = re.finditer(rf"{name}s?`?(?: ?\([^()]*\))?", place.piece.text, re.I) if name else ()
    return any(_DEFINED_AFTER.match(place.piece.text, use.end()) for use in uses)


def is_likely(asked: Asked, candidate: Candidate) -> bool:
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


def means_it(asked: Asked, candidate: Candidate, library: Library) -> bool:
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
        [verdict] = library.models.entail([(premise, asked.text)], _MODEL_WAIT, urgent=True)
    except ModelUnavailable as error:
        library.degrade_once(str(error))
        return _has_the_words(candidate)
    least = _LEAST_ENTAILMENT if logit >= _GOOD_LOGIT else _CLEAR_ENTAILMENT
    return verdict.entailment >= max(least, verdict.contradiction / 2)

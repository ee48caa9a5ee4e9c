"""An answer without a language model: the pieces of the passages that answer best, as they are."""

import math
from collections import Counter
from collections.abc import Sequence

import msgspec

from rawikid.models.service import Models, ModelUnavailable
from rawikid.text.numbers import numbers_in
from rawikid.text.terms import overlap, terms
from rawikid.wiki.answer.passages import Excerpt, Library
from rawikid.wiki.answer.pieces import Piece
from rawikid.wiki.answer.points import Point

# The cross-encoder takes about 15 ms for each piece.
_MOST_JUDGED = 32
_MODEL_WAIT = 20
_MOST_POINTS = 3
_REPEATS = 0.75
# The pieces after the best one score at most this much less.
_NEARLY_AS_GOOD = 2
_NEARLY_AS_GOOD_UNJUDGED = 0.6
# With no cross-encoder, a piece needs this share of the question's words, or less in a strong hit.
_COVERED = 0.65
_COVERED_IN_STRONG_HIT = 0.15
_STRONG_HIT = 0.57
# The cross-encoder is at a loss with a bare keyword, so a piece with every word may score this.
_LOGIT_WITH_EVERY_WORD = -5


class Candidate(msgspec.Struct, frozen=True):
    passage: Excerpt
    piece: Piece
    own: float
    covered: float
    logit: float | None = None

    @property
    def label(self) -> str:
        parts = (self.passage.hit.title, self.piece.context)
        return " ".join(dict.fromkeys(filter(None, parts)))

    @property
    def score(self) -> float:
        words = self.own + self.covered + 3 * self.passage.hit.score
        return 2 * words + (self.logit or 0)

    @property
    def answers(self) -> bool:
        """Search finds what is on a question's subject, which is not yet an answer to it."""
        hit = self.passage.hit.score
        if self.logit is None:
            return self.covered >= (_COVERED_IN_STRONG_HIT if hit >= _STRONG_HIT else _COVERED)
        every_word = math.isclose(self.covered, 1)
        return self.logit >= (_LOGIT_WITH_EVERY_WORD if every_word else -2 * hit)


def candidates(question: str, passages: Sequence[Excerpt]) -> list[Candidate]:
    found = {
        (passage.hit.kb_id, passage.hit.path, piece.start): (passage, piece)
        for passage in reversed(passages)
        for piece in passage.pieces()
        if piece.text != passage.hit.title
    }
    own = [set(terms(piece.text)) for _, piece in found.values()]
    counts = Counter(term for each in own for term in each)
    weights = {t: math.log(1 + (len(own) + 1) / (counts[t] + 1)) for t in terms(question)}
    total = sum(weights.values()) or 1

    def share(held: set[str]) -> float:
        return sum(weights[term] for term in held & weights.keys()) / total

    return [
        Candidate(
            passage,
            piece,
            share(held),
            share(held.union(terms(f"{passage.hit.title} {passage.hit.heading} {piece.context}"))),
        )
        for (passage, piece), held in zip(found.values(), own, strict=True)
    ]


def judged(question: str, found: list[Candidate], models: Models) -> list[Candidate]:
    best = sorted(found, key=lambda each: -each.score)[:_MOST_JUDGED]
    logits = models.rerank(question, [f"{c.label}: {c.piece.text}" for c in best], _MODEL_WAIT)
    return [msgspec.structs.replace(c, logit=float(x)) for c, x in zip(best, logits, strict=True)]


def best_points(
    question: str, passages: Sequence[Excerpt], library: Library, models: Models
) -> list[Point]:
    found = candidates(question, passages)
    try:
        found = judged(question, found, models)
    except ModelUnavailable as error:
        if not any(str(error) in reason for reason in library.degraded):
            library.degrade(str(error))
    found = sorted((each for each in found if each.answers), key=lambda each: -each.score)
    points: list[Point] = []
    for candidate in found:
        margin = _NEARLY_AS_GOOD_UNJUDGED if candidate.logit is None else _NEARLY_AS_GOOD
        if len(points) == _MOST_POINTS or candidate.score < found[0].score - margin:
            break
        point = _point(candidate)
        if point and not any(_repeats(point, other) for other in points):
            points.append(point)
    return points


def _point(candidate: Candidate) -> Point | None:
    passage, piece = candidate.passage, candidate.piece
    start, text = piece.start, piece.text
    if piece.before and piece.start - piece.before.end <= 2:
        start, text = piece.before.start, f"{piece.before.text} {text}"
    return passage.point(passage.source.document.text[start : piece.end], text, start)


def _repeats(point: Point, other: Point) -> bool:
    alike = overlap(terms(point.text), terms(other.text)) >= _REPEATS
    return point.overlaps(other) or (alike and numbers_in(point.text) <= numbers_in(other.text))

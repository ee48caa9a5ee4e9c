"""An answer without a language model: the piece of the passages that answers, as it stands."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from rawikid.text.numbers import numbers_in
from rawikid.text.terms import overlap, terms
from rawikid.wiki.answer.candidates import Candidate, candidates, is_likely, judged, means_it
from rawikid.wiki.answer.fitting import (
    Place,
    holds,
)
from rawikid.wiki.answer.passages import Library
from rawikid.wiki.answer.pieces import LONGEST, Piece
from rawikid.wiki.answer.points import Point
from rawikid.wiki.answer.question import YEAR, Asked, read_question

# The entailment model takes about 100 ms for each piece.
_MOST_CHECKED = 3
# A piece that fails is followed only by those that score at most this much less.
_NEARLY_AS_GOOD = 4
# Two editions say the same in this share of their words.
_SAME_WORDING = 0.7


class Extracted(msgspec.Struct, frozen=True):
    """`points` are one, or two where editions of a document differ, or none where nothing answers.

    They were chosen among `candidates`.
    """

    asked: Asked
    points: list[Point]
    candidates: list[Candidate]


def extracted(question: str, library: Library) -> Extracted:
    asked = read_question(question)
    found = candidates(asked, library.candidates(asked))
    if not asked.words and (numbers := [m for m in asked.marks if m.kind == "division"]):
        found = [one for one in found if holds(one.place.headings, numbers[0])]
        return Extracted(asked, _whole_division([one.place for one in found]), [])
    found = judged(asked, found, library)
    likely = [
        c for c in found if is_likely(asked, c) and c.score >= found[0].score - _NEARLY_AS_GOOD
    ]
    for candidate in likely[:_MOST_CHECKED]:
        if means_it(asked, candidate, library) and (point := point_of(asked, candidate)):
            return Extracted(asked, _with_editions(asked, candidate, found) or [point], found)
    return Extracted(asked, [], found)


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
    points = [(one, point_of(asked, one)) for one in (newest, *differing[:1])] if differing else []
    return [replace(point, label=one.place.date) for one, point in points if point]


def point_of(asked: Asked, candidate: Candidate) -> Point | None:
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

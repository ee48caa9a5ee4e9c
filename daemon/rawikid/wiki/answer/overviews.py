"""Answers that no one passage holds, from the subject articles: a history, and the main themes."""

from msgspec.structs import replace

from rawikid.wiki.answer.passages import Library
from rawikid.wiki.answer.points import Point
from rawikid.wiki.answer.question import WORDING, named_by

_MOST_POINTS = 7


def overview_points(question: str, library: Library) -> list[Point]:
    """None where the question is of another kind, or the wiki has no article for it."""
    if WORDING["themes"].match(question):
        return _themes(library)
    subject = named_by("history", question)
    return _history(subject, library) if subject else []


def _themes(library: Library) -> list[Point]:
    points: list[Point] = []
    for documents, entry in library.main_subjects(3 * _MOST_POINTS):
        article = documents.article(entry.path)
        leads = filter(None, map(documents.point_of, article.claims[:2] if article else ()))
        if (lead := next(leads, None)) and not any(map(lead.overlaps, points)):
            points.append(replace(lead, label=entry.title))
        if len(points) == _MOST_POINTS:
            break
    return points


def _history(subject: str, library: Library) -> list[Point]:
    """The first and the last dated claim, and others evenly between them."""
    for documents, entry in library.articles_named(subject):
        article = documents.article(entry.path)
        claims = article.claims if article else ()
        dated = sorted((claim for claim in claims if claim.date), key=lambda claim: claim.date)
        if len(dated) > 1:
            step = (len(dated) - 1) / (_MOST_POINTS - 1)
            steps = {round(at * step) for at in range(_MOST_POINTS)}
            points = ((dated[at], documents.point_of(dated[at])) for at in sorted(steps))
            return [replace(point, label=claim.date) for claim, point in points if point]
    return []

"""Answers that no one passage holds, from the subject articles: a history, and the main themes."""

import re

from msgspec.structs import replace

from rawikid.answer.library import Library
from rawikid.answer.points import Point
from rawikid.wiki.editor.overview import main_subjects, sources_of
from rawikid.wiki.plan import key_of

_MOST_POINTS = 7
# These are two commands, in the words that the manual gives.
_THEMES = re.compile(
    r"what are the main (?:themes|topics|subjects)(?: here)?|主要的?[主话]题(?:是什么|有哪些)", re.I
)
_HISTORY = re.compile(
    r"how (?:did|has|have) (?:the )?(.+?) changed?(?: over time)?|(.+?)是?如何[变演][化变]的?", re.I
)


def overview_points(question: str, library: Library) -> list[Point]:
    """None where the question is of another kind, or the wiki has no article for it."""
    if _THEMES.fullmatch(question := question.rstrip("?？。.")):
        return _themes(library)
    asked = _HISTORY.fullmatch(question)
    return _history(key_of(asked[1] or asked[2]), library) if asked else []


def _themes(library: Library) -> list[Point]:
    points: list[Point] = []
    subjects = [
        (documents, entry)
        for documents in library.wikis()
        for entry in main_subjects(documents.wiki.entries(), 3 * _MOST_POINTS)
    ]
    for documents, entry in sorted(subjects, key=lambda each: -sources_of(each[1])):
        article = documents.article(entry.path)
        leads = filter(None, map(documents.point_of, article.claims[:2] if article else ()))
        if (lead := next(leads, None)) and not any(map(lead.overlaps, points)):
            points.append(replace(lead, label=entry.title))
        if len(points) == _MOST_POINTS:
            break
    return points


def _history(subject: str, library: Library) -> list[Point]:
    """The first and the last dated claim, and others evenly between them."""
    articles = (
        (documents, documents.article(entry.path))
        for documents in library.wikis()
        for entry in documents.wiki.entries()
        if subject in map(key_of, (entry.title, *entry.aliases))
    )
    for documents, article in articles:
        claims = article.claims if article else ()
        dated = sorted((claim for claim in claims if claim.date), key=lambda claim: claim.date)
        if len(dated) > 1:
            step = (len(dated) - 1) / (_MOST_POINTS - 1)
            steps = {round(at * step) for at in range(_MOST_POINTS)}
            points = ((dated[at], documents.point_of(dated[at])) for at in sorted(steps))
            return [replace(point, label=claim.date) for claim, point in points if point]
    return []

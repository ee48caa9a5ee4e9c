"""The way from a question to its answer."""

from collections.abc import Callable

from rawiki.errors import InvalidRequest, Unavailable
from rawiki.protocol.compile import Answer
from rawikid.models.chat import Chat, ChatError, Stopped
from rawikid.models.service import Models
from rawikid.wiki.answer.composed import composed_points
from rawikid.wiki.answer.extractive import best_points
from rawikid.wiki.answer.overviews import overview_points
from rawikid.wiki.answer.passages import Library
from rawikid.wiki.answer.points import Point, insufficient, written
from rawikid.wiki.answer.question import read_question, sides_of


def answer(
    question: str,
    library: Library,
    chat: Chat,
    models: Models,
    stop: Callable[[], bool] = lambda: False,
) -> Answer:
    if not (question := " ".join(question.split())):
        raise InvalidRequest("The question is empty.")
    points: list[Point] | None = overview_points(question, library) or None
    if not points and chat.configured and (passages := library.passages(question)):
        try:
            points = composed_points(question, passages, library, chat, stop)
        except Stopped:
            raise Unavailable("The daemon is stopping. Ask again.") from None
        except ChatError as error:
            library.degrade(f"{error} These are the best supporting sentences instead.")
    if points is None:
        points = _compared(question, library, models) or _extracted(question, library, models)
    if not points:
        return insufficient(question, library.closest(), library.degraded)
    return written(question, library.with_other_sides(points), library.degraded)


def _extracted(question: str, library: Library, models: Models) -> list[Point]:
    asked = read_question(question)
    return best_points(asked, library.candidates(asked), library, models)


def _compared(question: str, library: Library, models: Models) -> list[Point]:
    """A point for each side of a comparison, or none."""
    points: list[Point] = []
    for side in sides_of(question):
        if not (found := _extracted(side, library, models)):
            return []
        points += [point for point in found[:1] if all(point.text != p.text for p in points)]
    return points

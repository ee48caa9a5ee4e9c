"""The way from a question to its answer."""

from collections.abc import Callable

from rawiki.errors import InvalidRequest, Unavailable
from rawiki.protocol.compile import Answer
from rawikid.models.chat import Chat, ChatError, Stopped
from rawikid.wiki.answer.composed import composed_points
from rawikid.wiki.answer.extractive import Extracted, extracted
from rawikid.wiki.answer.overviews import overview_points
from rawikid.wiki.answer.passages import Library
from rawikid.wiki.answer.points import Point, insufficient, written
from rawikid.wiki.answer.question import sides_of


def answer(question: str, library: Library, chat: Chat, stop: Callable[[], bool]) -> Answer:
    if not (question := " ".join(question.split())):
        raise InvalidRequest("The question is empty.")

    def points_for(one: str) -> list[Point]:
        return _worded(extracted(one, library), library, chat, stop)

    points = (
        overview_points(question, library)
        or _compared(sides_of(question), points_for)
        or points_for(question)
    )
    if not points:
        return insufficient(question, library.closest(), library.degraded)
    return written(question, library.with_other_sides(points), library.degraded)


def _worded(
    found: Extracted, library: Library, chat: Chat, stop: Callable[[], bool]
) -> list[Point]:
    if not chat.configured or library.chat_failed:
        return found.points
    try:
        return composed_points(found, library, chat, stop)
    except Stopped:
        raise Unavailable("The daemon is stopping. Ask again.") from None
    except ChatError as error:
        library.chat_failed = True
        library.degrade(f"{error} These are the best supporting sentences instead.")
        return found.points


def _compared(sides: list[str], points_for: Callable[[str], list[Point]]) -> list[Point]:
    """A point for each side of a comparison, or none."""
    points: list[Point] = []
    for side in sides:
        if not (found := points_for(side)):
            return []
        points += [point for point in found[:1] if all(point.text != p.text for p in points)]
    return points

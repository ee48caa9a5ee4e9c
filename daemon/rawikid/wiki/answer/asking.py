"""The way from a question to its answer."""

from collections.abc import Callable, Mapping

from rawiki.errors import InvalidRequest, Unavailable
from rawiki.protocol.compile import Answer
from rawikid.models.chat import Chat, ChatError, Stopped
from rawikid.models.service import Models
from rawikid.wiki.answer.composed import composed_points
from rawikid.wiki.answer.extractive import best_points
from rawikid.wiki.answer.passages import Library
from rawikid.wiki.answer.points import Point, insufficient, written
from rawikid.wiki.tools.browsing import SearchBase
from rawikid.wiki.wiki import Wiki


def answer(
    question: str,
    search: SearchBase,
    wikis: Mapping[str, Wiki],
    chat: Chat,
    models: Models,
    stop: Callable[[], bool] = lambda: False,
) -> Answer:
    """`wikis` has the wiki of each base that `search` covers, by the base's id."""
    if not (question := " ".join(question.split())):
        raise InvalidRequest("The question is empty.")
    library = Library(search, wikis)
    passages = library.passages(question)
    points: list[Point] | None = None
    if passages and chat.configured:
        try:
            points = composed_points(question, passages, library, chat, stop)
        except Stopped:
            raise Unavailable("The daemon is stopping. Ask again.") from None
        except ChatError as error:
            library.degrade(f"{error} These are the best supporting sentences instead.")
    if points is None:
        points = best_points(question, passages, library, models)
    if not points:
        return insufficient(question, library.degraded)
    return written(question, library.with_other_sides(points), library.degraded)

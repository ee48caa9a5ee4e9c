"""The way from a question to its answer."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from msgspec.structs import replace

from rawiki.errors import InvalidRequest, Unavailable
from rawiki.protocol.compile import Answer
from rawiki.protocol.search import DEFAULT_MIN_SCORE, Hit
from rawikid.answer.candidates import Shortlist, gather
from rawikid.answer.choosing import chosen, point_of, ranked
from rawikid.answer.generation import worded
from rawikid.answer.library import Library
from rawikid.answer.overviews import overview_points
from rawikid.answer.points import Point, insufficient, written
from rawikid.answer.question import ParsedQuestion, following, read_question, sides_of
from rawikid.answer.stretches import Stretch
from rawikid.models.chat import Chat, ChatError, Stopped
from rawikid.models.service import ModelUnavailable

_CLOSEST = 3
# So many of the questions before are read.
_REMEMBERED = 4
# In the reranker's logits.
_NEW_SUBJECT = 4.0
# No question waits longer for the others, which may be waiting for a model.
_TURN_SECONDS = 10
_CHOOSING = threading.Lock()


def answer(
    text: str, earlier: Sequence[str], library: Library, chat: Chat, stop: Callable[[], bool]
) -> tuple[Answer, list[Point]]:
    if not (text := " ".join(text.split())):
        raise InvalidRequest("The question is empty.")
    earlier = [" ".join(one.split()) for one in earlier if one.strip()][-_REMEMBERED:]
    points, near = overview_points(text, library), list[Stretch]()
    if not points:
        with _turn():
            points, near = extracted(read_question(text, date.today()), earlier, library)
    if near and chat.configured:
        try:
            points = worded(text, earlier, near, points, library, chat, stop)
        except Stopped:
            raise Unavailable("The daemon is stopping. Ask again.") from None
        except ChatError as error:
            library.degrade(f"{error} These are the best supporting sentences instead.")
    if not points:
        return insufficient(text, _closest(near, library), library.degraded), []
    points = library.with_other_sides(points)
    return written(text, points, library.degraded), points


@contextmanager
def _turn() -> Iterator[None]:
    """One question fills the processor. Several at once end no sooner, and starve the searches."""
    is_ours = _CHOOSING.acquire(timeout=_TURN_SECONDS)
    try:
        yield
    finally:
        if is_ours:
            _CHOOSING.release()


def extracted(
    question: ParsedQuestion, earlier: Sequence[str], library: Library
) -> tuple[list[Point], list[Stretch]]:
    """The answer in its sources' words, if there is a sure one, and all candidates, best first."""
    if earlier:
        whole = read_question(earlier[0], question.today)
        for one in (*(read_question(one, question.today) for one in earlier[1:]), question):
            before, whole = whole, following(one, whole.text) if one.is_bare else one
        if not question.is_bare:
            pool = gather(following(question, before.text), library)
            points, near = _from(pool, library, question.text)
            own, alone = extracted(question, (), library)
            if own and (not points or _is_new_subject(question, near[0], alone[0], library)):
                return own, alone + near
            return points, near + alone
        question = whole
    points, near = _from(gather(question, library), library)
    sides = [] if points else sides_of(question)
    parts = [_from(gather(read_question(one, question.today), library), library) for one in sides]
    if parts and all(found for found, _ in parts):
        first, second = (found[0] for found, _ in parts)
        points = [first] if first.text == second.text else [first, second]
    return points, [one for _, each in parts for one in each[:_CLOSEST]] + near


def _is_new_subject(
    question: ParsedQuestion, after: Stretch, alone: Stretch, library: Library
) -> bool:
    """Whether the answer to both questions suits the last far worse than its own answer does."""
    try:
        old, new = library.models.rerank(question.text, [after.read, alone.read], 0).tolist()
    except ModelUnavailable:
        return True
    return bool(new - old > _NEW_SUBJECT)


def _from(pool: Shortlist, library: Library, alone: str = "") -> tuple[list[Point], list[Stretch]]:
    try:
        candidates = ranked(pool, library, alone)
    except ModelUnavailable as error:
        library.degrade(f"{error} Without it, no answer is sure.")
        return [], pool.stretches
    return chosen(pool, candidates), [one.stretch for one in candidates]


def _closest(near: Sequence[Stretch], library: Library) -> list[Hit]:
    """The best candidates as hits. Where none fits the question, search's own."""
    hits = sorted(library.hits, key=lambda hit: -hit.score)
    hits = [hit for hit in hits if hit.score >= DEFAULT_MIN_SCORE]
    places = {(hit.kb_id, hit.path): hit for hit in reversed(hits)}
    shown: list[Stretch] = []
    closest: list[Hit] = []
    for one in near:
        hit = places.get(one.key[:2]) if len(shown) < _CLOSEST else None
        if hit and not any(map(one.overlaps, shown)) and (point := point_of(one)):
            shown.append(one)
            at = point.cited[0].evidence
            closest.append(
                replace(
                    hit,
                    snippet=one.source.document.text[one.start : one.end],
                    excerpt=one.shown,
                    line=at.line,
                    page=at.page,
                    offset=one.start,
                    heading=" > ".join(one.context.headings),
                    highlights=[],
                    excerpt_highlights=[],
                    context=one.context,
                    label=one.context.label,
                    span=(one.start, one.end),
                )
            )
    return closest or list({(h.absolute_path, h.offset): h for h in hits}.values())[:_CLOSEST]

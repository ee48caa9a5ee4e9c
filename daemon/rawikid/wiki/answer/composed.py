"""An answer that a language model words, and whose every statement code checks."""

import re
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any

import msgspec

from rawiki.errors import InvalidRequest, LimitExceeded
from rawiki.protocol.compile import ToolResult
from rawikid.models.chat import Chat
from rawikid.models.chat.conversation import Prompt, Said
from rawikid.models.chat.dialogue import Dialogue
from rawikid.models.chat.size import head, tokens_in
from rawikid.models.chat.tools import Arguments, BadCall, as_data, describe, parse
from rawikid.wiki.answer.passages import Excerpt, Library
from rawikid.wiki.answer.points import Cited, Point
from rawikid.wiki.errors import Refusal

# A few searches, an answer, and two chances to mend it. Somebody is waiting.
_STEPS = 7
# Of the free room, for the opening passages and for those of each search.
_PASSAGES_SHARE = 0.4
_MARKS = re.compile(r"(?<![\w`])(?: ?\[\^?\d{1,3}\])+|(?: ?\[\^?\d{1,3}\])+(?=[.。]?$)")


class Quotation(msgspec.Struct, frozen=True):
    passage: int
    text: str


class AnswerStatement(msgspec.Struct, frozen=True):
    text: str
    quotes: list[Quotation]


class GiveAnswer(Arguments, frozen=True, tag="answer"):
    """Give the answer, as statements with their quotations."""

    statements: list[AnswerStatement]


class SearchMore(Arguments, frozen=True, tag="search"):
    """Search the knowledge base for more passages."""

    query: str


class Insufficient(Arguments, frozen=True, tag="insufficient_evidence"):
    """Say that the passages do not answer the question."""


_KINDS = (GiveAnswer, SearchMore, Insufficient)


def composed_points(
    question: str,
    passages: Sequence[Excerpt],
    library: Library,
    chat: Chat,
    stop: Callable[[], bool],
) -> list[Point]:
    """None at all where the model finds the evidence insufficient. Raises `ChatError`."""
    closing = frozenset({"answer", "insufficient_evidence"})
    dialogue = Dialogue(chat, stop, steps=_STEPS, closing=closing, reading=frozenset({"search"}))
    system, tools = files(__package__).joinpath("prompt.md").read_text("utf-8"), describe(_KINDS)
    room = dialogue.free_room(Prompt(system, (Said(question),), tools))
    session = _Desk(library, int(room * _PASSAGES_SHARE))
    opening = Said(f"{session.show(passages)}\n\nThe question: {question}")
    dialogue.converse(Prompt(system, (opening,), tools), session.call)
    return session.points


class _Desk:
    """The passages that the model has been shown, and the points that it has made of them."""

    def __init__(self, library: Library, tokens: int) -> None:
        self._library, self._tokens = library, tokens
        self._shown: list[Excerpt] = []
        self.points: list[Point] = []

    def show(self, passages: Sequence[Excerpt]) -> str:
        seen = {(each.hit.absolute_path, each.start) for each in self._shown}
        texts: list[str] = []
        room = self._tokens
        for passage in passages:
            hit = passage.hit
            lines = (" ".join(line.split()) for line in passage.text.split("\n"))
            text = "\n".join([f"{hit.path} | {hit.title} | {hit.heading}", *filter(None, lines)])
            if (hit.absolute_path, passage.start) in seen or (texts and tokens_in(text) > room):
                continue
            self._shown.append(passage)
            texts.append(f"Passage {len(self._shown)}:\n{as_data(head(text, room))}")
            room -= tokens_in(texts[-1])
        return "\n\n".join(texts) or "No new passage was found."

    def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            call = parse(_KINDS, tool, arguments)
            if isinstance(call, SearchMore):
                return ToolResult(self.show(self._library.passages(call.query)), ok=True)
            if isinstance(call, GiveAnswer):
                self.points = self._checked(call.statements)
        except (BadCall, InvalidRequest, LimitExceeded) as refusal:
            return ToolResult(str(refusal), ok=False)
        return ToolResult("", ok=True, finished=True)

    def _checked(self, statements: list[AnswerStatement]) -> list[Point]:
        points, faults = [], []
        for number, statement in enumerate(statements, 1):
            try:
                points.append(self._point(statement))
            except (BadCall, Refusal) as fault:
                faults.append(f"Statement {number}: {fault}")
        if faults or not points:
            raise BadCall(
                "\n".join([*faults, "Send the whole answer again, without these faults."])
            )
        return points

    def _point(self, statement: AnswerStatement) -> Point:
        text = " ".join(_MARKS.sub("", statement.text).split())
        if not text or not statement.quotes:
            raise BadCall("It needs a text and at least one quotation.")
        cited = tuple(one for quote in statement.quotes for one in self._cited(quote))
        return self._library.checked(Point(text, cited))

    def _cited(self, quote: Quotation) -> tuple[Cited, ...]:
        if not 1 <= quote.passage <= len(self._shown):
            raise BadCall(f"There is no passage {quote.passage}.")
        passage = self._shown[quote.passage - 1]
        if point := passage.point(quote.text, quote.text, passage.start):
            return point.cited
        raise BadCall(
            f"Passage {quote.passage} does not hold “{quote.text[:200]}”. Copy it exactly."
        )

"""The stretch of a passage that shows best why it was found, verbatim."""

import re

import msgspec
import numpy as np

from rawikid.projection.chunking import HIDDEN
from rawikid.search.matching import occurrences, phrase_starts
from rawikid.search.question import Question
from rawikid.search.weights import Weights
from rawikid.text.tokens import CHARACTER_BITS, WORD, tokenize

SNIPPET_CHARS = 220
# Of the room that the matches leave, this share goes before them, and no more than the most.
_LEAD_SHARE = 0.5
_LONGEST_LEAD = 70
# A heading repeats what the hit's title says, so a match in the text beneath is worth more.
_HEADING_WORTH = 0.6
_SENTENCE_START = re.compile(r"\n|[。！？；]|[.!?;:] ")
_SENTENCE_END = re.compile(r"\n|[。！？]|[.!?](?= )")
_PREAMBLE = re.compile(r"\A---\n.*?\n(?:---|\.\.\.)\n", re.DOTALL)
# The first character that is neither blank nor in a heading.
_PROSE = re.compile(r"(?:\s*+#{1,6} [^\n]*+)*+\s*+\S")

Span = tuple[int, int]


class Snippet(msgspec.Struct, frozen=True):
    """Offsets in the passage. `focus` is that of the weightiest match; `marks` are all of them."""

    start: int
    end: int
    focus: int
    marks: list[Span]


class _Mark(msgspec.Struct, frozen=True, order=True):
    start: int
    end: int
    term: int
    worth: float


def snippet(text: str, question: Question, weights: Weights, nearest: int) -> Snippet:
    """With no match in the text, it begins at `nearest`, where the meaning is closest."""
    marks, phrase = _marks(text, question, weights)
    if preamble := _PREAMBLE.match(text):
        body = HIDDEN * preamble.end() + text[preamble.end() :]
        in_body = _marks(body, question, weights)
        if body.strip() and {m.term for m in in_body[0]} == {m.term for m in marks}:
            text, (marks, phrase) = body, in_body
    if phrase:
        core, focus = phrase, phrase[0]
    elif marks:
        chosen = _densest(text, marks)
        core = chosen[0].start, max(mark.end for mark in chosen)
        focus = _weightiest_line(text, chosen)
    else:
        prose = _PROSE.match(text, nearest)
        focus = prose.end() - 1 if prose else len(text) - len(text.lstrip() or text)
        core = focus, focus
    start, end = _widen(text, core[0], min(core[1], core[0] + SNIPPET_CHARS), bool(marks))
    spans = [(mark.start, mark.end) for mark in marks] + ([phrase] if phrase else [])
    inside = [(a, min(b, end)) for a, b in sorted(spans) if start <= a < end]
    return Snippet(start, end, focus, _merged(inside))


def _marks(text: str, question: Question, weights: Weights) -> tuple[list[_Mark], Span | None]:
    tokens = tokenize(text)
    found = occurrences(tokens.values, weights)
    making = weights.makes[found.terms]
    places, terms = found.places[making], found.terms[making]
    values = weights.values[terms]
    firsts = places - ((values >= 1 << CHARACTER_BITS) & (values < WORD))
    columns = (tokens.starts[firsts], tokens.ends[places], terms, weights.idf[terms])
    marks = [_Mark(*each) for each in sorted(zip(*(c.tolist() for c in columns), strict=True))]
    starts = phrase_starts(tokens.values, question.sequence)
    ends = tokens.ends[starts + len(question.sequence) - 1] if starts.size else np.arange(0)
    spans = zip(tokens.starts[starts].tolist(), ends.tolist(), strict=True)
    typed = question.text.casefold()
    phrase = min(
        ((a, b) for a, b in spans if HIDDEN not in text[a:b]),
        key=lambda span: (
            text[span[0] : span[1]].casefold() not in typed,
            _in_heading(text, span[0]),
        ),
        default=None,
    )
    return marks, phrase


def _densest(text: str, marks: list[_Mark]) -> list[_Mark]:
    """The run of marks, no longer than a snippet, whose distinct terms are worth most."""
    worths = [m.worth * (_HEADING_WORTH if _in_heading(text, m.start) else 1) for m in marks]
    best, chosen = (0.0, 0), marks[:1]
    for first, opening in enumerate(marks):
        limit = _visible_end(text, opening.start, opening.start + SNIPPET_CHARS)
        seen: dict[int, float] = {}
        last = first
        for at in range(first, len(marks)):
            if marks[at].end > limit:
                break
            if worths[at] > seen.get(marks[at].term, 0):
                seen[marks[at].term], last = worths[at], at
        merit = round(sum(seen.values()), 6), opening.start - marks[last].end
        if merit > best:
            best, chosen = merit, marks[first : last + 1]
    return chosen


def _weightiest_line(text: str, marks: list[_Mark]) -> int:
    lines: dict[int, list[_Mark]] = {}
    for mark in marks:
        lines.setdefault(text.rfind("\n", 0, mark.start), []).append(mark)
    return max(lines.values(), key=lambda on: sum({m.term: m.worth for m in on}.values()))[0].start


def _widen(text: str, first: int, last: int, with_lead: bool) -> Span:
    lead = min(_LONGEST_LEAD, int((SNIPPET_CHARS - (last - first)) * _LEAD_SHARE)) * with_lead
    floor = text.rfind(HIDDEN, 0, first) + 1
    start = max(floor, first - lead)
    if (
        sentence := _SENTENCE_START.search(text, max(floor, start - 1), first)
        if start > floor
        else None
    ):
        start = sentence.end()
    elif start > floor and (space := text.find(" ", start, first)) >= 0:
        start = space + 1
    start = first - len(text[start:first].lstrip())
    end = _visible_end(text, first, start + SNIPPET_CHARS)
    if end < len(text) and text[end] != HIDDEN:
        late = max(last, end - SNIPPET_CHARS // 3)
        stops = [stop.end() for stop in _SENTENCE_END.finditer(text, late, end)]
        end = stops[-1] if stops else max(text.rfind(" ", late, end + 1), 0) or end
    return start, start + len(text[start:end].rstrip())


def _visible_end(text: str, start: int, limit: int) -> int:
    hidden = text.find(HIDDEN, start, limit)
    return hidden if hidden >= 0 else min(limit, len(text))


def _in_heading(text: str, offset: int) -> bool:
    return text.startswith(("#", "title:"), text.rfind("\n", 0, offset) + 1)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged

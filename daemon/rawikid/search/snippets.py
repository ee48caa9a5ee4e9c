"""The stretch of a passage that shows best why it was found."""

import re
from collections.abc import Iterable, Sequence

import msgspec

from rawikid.projection.chunking import HIDDEN, Part, parts_of
from rawikid.projection.records import ChunkRow
from rawikid.search.marks import Mark, Marker, Span, merged, worth
from rawikid.search.question import Question
from rawikid.search.stretches import SnippetRange, stretches
from rawikid.search.weights import Weights
from rawikid.text.markdown.reading import as_read
from rawikid.text.sentences import sentence_spans

SNIPPET_CHARS = 220
# A row is longer by the names of its columns.
_ROW_CHARS = 320
# Of the room that the matches leave, this share goes before them, and no more than the most.
_LEAD_SHARE = 0.5
_LONGEST_LEAD = 70
# A heading stands beside the snippet anyway, so a match in the text beneath is worth more.
_LABEL_WORTH = 0.6
_ASIDE_WORTH = 0.5
_BLOCK = re.compile(r"\S.*+(?:\n(?![ \t>]*+(?:$|[-*+] |\d+[.)] )).*+)*+", re.MULTILINE)
_LINE_MARKUP = re.compile(
    r"^[ \t>]*+(?:(?:```|~~~).*|[-=*_ ]{3,}+$|#{1,6} |[-*+] (?:\[.\] )?)?", re.MULTILINE
)
# What is left of markup that a snippet's ends cut through.
_CUT_MARKUP = re.compile(r"\]\([^()\s]*+(?:\)|\Z)|\*\*|\[(?=[^\[\]]*+(?:\]\(|\Z))")


class Snippet(msgspec.Struct, frozen=True):
    """Offsets in the passage. `focus` is that of the weightiest match; `marks` are all of them.

    `excerpt` is the snippet as it reads, and `sentence` that around the focus. `part` has the
    context of the focus.
    """

    start: int
    end: int
    focus: int
    marks: list[Span]
    part: Part | None
    excerpt: str
    excerpt_marks: list[Span]
    sentence: str


class Wanted(msgspec.Struct, frozen=True):
    """With no match a snippet begins at `nearest`, by meaning; `opening`, at the top."""

    row: ChunkRow
    markdown: bool
    nearest: int
    opening: bool


def snippets(wanted: Sequence[Wanted], question: Question, weights: Weights) -> list[Snippet]:
    marker = Marker(question, weights)
    marker.prepare([one.row.text for one in wanted])
    return [_snippet(one, marker) for one in wanted]


def _snippet(wanted: Wanted, marker: Marker) -> Snippet:
    row, markdown, nearest, opening = msgspec.structs.astuple(wanted)
    text, placed = row.text, parts_of(row, row.title, row.path)
    parts = stretches(row, placed)
    marker.prepare(one.label for one in parts)
    marks = marker(text)
    part = max(parts, key=lambda one: _merit(one, marks, marker(one.label), nearest))
    if opening:
        part = parts[0]
    inner = _within(marks, part.start, part.end)
    first = last = focus = part.start if inner or opening else _start_at(text, nearest, part)
    if inner and not opening:
        chosen = _densest(inner)
        first, last = chosen[0].start, max(mark.end for mark in chosen)
        focus = _weightiest_line(text, chosen)
    start, end = _widened(text, part, first, last, SNIPPET_CHARS)
    spans = merged((m.start, min(m.end, end)) for m in inner if start <= m.start < end)
    excerpt = part.row.text if part.row else _as_read(text[start:end], markdown)
    shown = marker(excerpt) if spans or part.row else []
    if spans and not shown:  # the match is in markup, such as the target of a link
        excerpt = " ".join(text[start:end].split())
        shown = marker(excerpt)
    if len(excerpt) > _ROW_CHARS:
        excerpt = _shortened_row(excerpt, shown)
        shown = marker(excerpt)
    around = (span for span in _sentences(text, part) if span[1] > focus)
    sentence = excerpt if part.row else _as_read(text[slice(*next(around, (start, end)))], markdown)
    highlights = merged((mark.start, mark.end) for mark in shown)
    context = next((one for one in placed if one.end > focus), placed[-1] if placed else None)
    return Snippet(start, end, focus, spans, context, excerpt, highlights, sentence)


def _merit(
    part: SnippetRange, marks: list[Mark], label: list[Mark], near: int
) -> tuple[float, ...]:
    own = _within(marks, part.start, part.end)
    dense = _densest(own) if own else []
    said = {mark.term for mark in dense}
    # A word in the heading counts once more where the text has it too, but for little.
    value = worth(dense) + _LABEL_WORTH * worth(m for m in label if m.term not in said)
    value += _LABEL_WORTH**3 * worth(m for m in label if m.term in said)
    value *= _ASIDE_WORTH if part.is_aside else 1
    return round(value, 6), not part.is_aside, part.end > near and not value


def _within(marks: Iterable[Mark], start: int, end: int) -> list[Mark]:
    return [mark for mark in marks if start <= mark.start < end]


def _densest(marks: list[Mark]) -> list[Mark]:
    """The run of marks, no longer than a snippet, whose distinct terms are worth most."""
    best, chosen = (0.0, 0), marks[:1]
    for first, opening in enumerate(marks):
        seen: dict[int, float] = {}
        last = first
        for at in range(first, len(marks)):
            if marks[at].end > opening.start + SNIPPET_CHARS:
                break
            if marks[at].worth > seen.get(marks[at].term, 0):
                seen[marks[at].term], last = marks[at].worth, at
        merit = round(sum(seen.values()), 6), opening.start - marks[last].end
        if merit > best:
            best, chosen = merit, marks[first : last + 1]
    return chosen


def _weightiest_line(text: str, marks: list[Mark]) -> int:
    lines: dict[int, list[Mark]] = {}
    for mark in marks:
        lines.setdefault(text.rfind("\n", 0, mark.start), []).append(mark)
    return max(lines.values(), key=worth)[0].start


def _sentences(text: str, part: SnippetRange) -> list[Span]:
    """Those of each paragraph and of each item."""
    found = []
    for block in _BLOCK.finditer(text, part.start, part.end):
        found += [(block.start() + a, block.start() + b) for a, b in sentence_spans(block[0])]
    return found


def _start_at(text: str, nearest: int, part: SnippetRange) -> int:
    if part.row or nearest <= part.start:
        return part.start
    return next((start for start, end in _sentences(text, part) if end > nearest), part.start)


def _widened(text: str, part: SnippetRange, first: int, last: int, size: int) -> Span:
    """The range from `first` to `last`, with as many whole sentences around it as fit."""
    if part.end - part.start <= size:
        return part.start, part.end
    last = min(last, first + size)
    room = size - (last - first)
    sentences = _sentences(text, part)
    floor = max(part.start, first - min(_LONGEST_LEAD, int(room * _LEAD_SHARE)) * (last > first))
    own = max((start for start, _ in sentences if start <= first), default=first)
    start = min((start for start, _ in sentences if floor <= start <= first), default=own)
    if start < first - room * _LEAD_SHARE - (room > 2 * _LONGEST_LEAD) * _LONGEST_LEAD / 2:
        start = text.find(" ", floor, first) + 1 or floor
    limit = min(part.end, start + size)
    late = max(last, limit - size // 3)
    end = max((end for _, end in sentences if late <= end <= limit), default=0)
    end = end or max(text.rfind(" ", late, limit + 1), 0) or limit
    return start, start + len(text[start:end].rstrip())


def _as_read(text: str, markdown: bool) -> str:
    text = text.replace(HIDDEN, " ")
    if not markdown:
        return as_read(text, markdown=False)
    read = as_read(_LINE_MARKUP.sub("", text), markdown=True)
    return _CUT_MARKUP.sub("", read) or " ".join(text.split())


def _shortened_row(text: str, marks: list[Mark]) -> str:
    """Its beginning, which says what the row is about, and then what matched."""
    head = _ROW_CHARS - SNIPPET_CHARS
    chosen = _densest(marks) if marks else []
    if not chosen or max(mark.end for mark in chosen) <= _ROW_CHARS:
        return text[:_ROW_CHARS] + "…"
    first = max(chosen[0].start, head)
    start, end = _widened(text, SnippetRange(head, len(text)), first, chosen[-1].end, SNIPPET_CHARS)
    return f"{text[:head]}… {text[start:end]}{'…' * (end < len(text))}"

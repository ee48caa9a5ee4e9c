"""A piece cut out of a source, shown as its words: without the syntax, and with its highlights."""

import re
from collections.abc import Iterable

from markupsafe import Markup

from rawiki.web.addresses import Range
from rawiki.web.render.marks import marked

# An excerpt can begin or end inside any construct, so it cannot be parsed. Only the group stays.
_SYNTAX = re.compile(
    r"!?\[([^\[\]\n]*+)\]\([^()\s]*+(?:\)|\Z)|\]\([^()\s]*+\)|\[\^\w+\]"
    r"|\*\*(\w[^*\n]*+)\*\*|(?<![\w*])\*([^\W\d][^*\n]*+)(?<! )\*(?![\w*])|`([^`\n]++)`"
    r"|^ *+(?:(?:> ?)++|#{1,6} |```\w*+$|[-|: ]{3,}+$)"
    r"|</?(?:a|br|details|div|span|summary)\b[^<>]*+>",
    re.MULTILINE,
)
# Enough to see what a quotation belongs to, and little enough to take in at a glance.
_CONTEXT_LINES = 2
# Beside longer words, such as "the" and "how" are not what a heading was found by.
_SHORT_BYTES = 3


def excerpt(text: str, ranges: Iterable[Range] = ()) -> Markup:
    """Syntax that alone is highlighted stays, since it is what was searched for."""
    ranges = list(ranges)

    def is_marked(start: int, end: int) -> bool:
        return any(max(start, first) < min(end, last) for first, last in ranges)

    kept: list[Range] = []
    done = 0
    for found in _SYNTAX.finditer(text):
        start, end = found.span()
        first, last = found.span(found.lastindex) if found.lastindex else (end, end)
        if is_marked(first, last) or not is_marked(start, end):
            kept += [(done, start), (first, last)]
            done = end
    kept.append((done, len(text)))
    return Markup().join(marked(text[start:end], ranges, start) for start, end in kept)


def with_words(heading: str, query: str) -> Markup:
    """With the query's words highlighted where a word of the heading begins so."""
    words = sorted(re.findall(r"\w{2,}", query), key=len, reverse=True)
    words = [word for word in words if len(word.encode()) > _SHORT_BYTES] or words
    found = re.finditer(rf"(?<![a-z])(?:{'|'.join(words)})", heading, re.IGNORECASE)
    return excerpt(heading, (one.span() for one in found if one[0]))


def lead_in(before: str) -> Markup:
    """The end of what stands before a quotation, back to a rule or the front matter."""
    *lines, last = excerpt(before.rpartition("\n---\n")[2]).split("\n")
    return Markup("\n").join([*[line for line in lines if line.strip()][-_CONTEXT_LINES:], last])


def lead_out(after: str) -> Markup:
    """The start of what stands after a quotation."""
    first, *lines = excerpt(after).split("\n")
    return Markup("\n").join([first, *[line for line in lines if line.strip()][:_CONTEXT_LINES]])

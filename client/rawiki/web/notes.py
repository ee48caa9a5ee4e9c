"""The daemon's messages as the page words them.

The daemon speaks English, and to a terminal. A locale's `notes` match its sentences one by one,
with {} for each value, and put others in their place. What stands in “quotes” is the user's own.
"""

import re
from collections.abc import Mapping
from itertools import count

from markupsafe import Markup, escape

# A numbered file, as in "1. Intro.md", ends no sentence.
_BETWEEN = re.compile(r"(?<=\.)(?!(?<=\d\.) [^./]*\.\w) (?=\S)|(?<=”) (?=[A-Z])")
_COMMAND = re.compile(r"`(?:rawiki|lint|sudo|pip) |(?<!\S)--[a-z]")
_CODE = re.compile(r"`([^`\n]+)`")
_HIDDEN = re.compile("“\0(\\d+)”")
# A file's name may hold full stops, and so be taken for this many sentences.
_MOST_PIECES = 3
_LONGEST_SENTENCE = 600
_DEEPEST = 3


class Notes:
    def __init__(self, notes: Mapping[str, str], space: str) -> None:
        self._space = space
        by_words = sorted(notes, key=lambda form: -len(form.replace("{}", "")))
        self._forms = [
            (max(form.split("{}"), key=len), _pattern(form), notes[form]) for form in by_words
        ]

    def plain(self, message: str) -> str:
        """A sentence that no note matches stays, unless it advises a command."""
        quoted: list[str] = []
        rest, said = _BETWEEN.split(_without_quotations(message, quoted)), ""
        while rest:
            for pieces in range(1, _MOST_PIECES + 1):
                if (sentence := self.worded(" ".join(rest[:pieces]))) is not None:
                    said += sentence and sentence + self._space
                    break
            else:
                pieces = 1
                said += "" if _COMMAND.search(rest[0]) else f"{rest[0]} "
            rest = rest[pieces:]
        return _HIDDEN.sub(lambda one: f"“{quoted[int(one[1])]}”", said.strip())

    def html(self, message: str) -> Markup:
        return Markup(_CODE.sub(r"<code>\1</code>", str(escape(self.plain(message)))))

    def worded(self, sentence: str, depth: int = 0) -> str | None:
        if depth <= _DEEPEST and len(sentence) <= _LONGEST_SENTENCE:
            for words, pattern, note in self._forms:
                if words in sentence and (found := pattern.fullmatch(sentence)):
                    values = [(self.worded(one, depth + 1), one) for one in found.groups()]
                    return note.format(*(one if new is None else new for new, one in values))
        return None


def _pattern(form: str) -> re.Pattern[str]:
    return re.compile("(.*?)".join(map(re.escape, form.split("{}"))), re.DOTALL)


def _without_quotations(message: str, quoted: list[str]) -> str:
    """Each outermost quotation is added to `quoted`, and its number left in its place."""
    kept, inner, depth, numbers = "", "", 0, count()
    for part in re.split("([“”])", message.replace("\0", "")):
        depth += part == "“"
        if not depth:
            kept += part
            continue
        inner, depth = inner + part, depth - (part == "”")
        if not depth:
            quoted.append(inner[1:-1])
            kept, inner = f"{kept}“\0{next(numbers)}”", ""
    return kept + inner

"""Cutting a text into windows that a model can read whole."""

import math
import re
from collections.abc import Sequence

from rawikid.models.values import Span
from rawikid.text.sentences import CLAUSE_ENDS, SENTENCE_ENDS

_SENTENCE_END = frozenset(SENTENCE_ENDS + "；;")
_CLAUSE_END = frozenset(CLAUSE_ENDS + "、：:)）")
# What each kind of break is worth, as the share of a window by which it may miss the even cut.
SENTENCE, CLAUSE, WORD = 0.45, 0.2, 0.1

_GUESSED_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S")


def guess_tokens(text: str) -> list[Span]:
    """For a model whose tokenizer is not at hand. It errs towards too many."""
    return [match.span() for match in _GUESSED_TOKEN.finditer(text)]


def cut_windows(text: str, tokens: Sequence[Span], size: int) -> list[Span]:
    """Ranges of at most `size` tokens that cover all tokens, about even, ending with sentences."""
    if not tokens:
        return [(0, len(text))]
    windows = []
    first = 0
    while (left := len(tokens) - first) > size:
        even = first + left / math.ceil(left / size)
        cuts = range(first + max(1, size // 4), first + size + 1)
        cut = max(cuts, key=lambda at: _worth(text, tokens, at) - abs(at - even) / size)
        windows.append((tokens[first][0], tokens[cut - 1][1]))
        first = cut
    return [*windows, (tokens[first][0], tokens[-1][1])]


def _worth(text: str, tokens: Sequence[Span], at: int) -> float:
    """How good a place it is to end a window before token `at`."""
    end, (start, next_end) = tokens[at - 1][1], tokens[at]
    if start < end:
        return -1  # Both tokens come from one character.
    last, following = text[end - 1 : end], text[end:next_end]
    spaced = following[:1].isspace() or last.isspace()
    if "\n" in following or last == "\n":
        return SENTENCE
    # In "3.5" or "a.txt" an ASCII mark ends nothing.
    if spaced or not last.isascii():
        if last in _SENTENCE_END:
            return SENTENCE
        if last in _CLAUSE_END:
            return CLAUSE
    return WORD if spaced else 0

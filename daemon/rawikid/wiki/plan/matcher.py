"""Finding the mentions of many names in a text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from rawikid.text.folding import folded_words
from rawikid.wiki.plan.words import (
    CAPITAL,
    HAN,
    MARK,
    NUMBER,
    PLURAL,
    SMALL,
    UPPER,
    Word,
    name_words,
    spelling,
    words_in,
    zipf,
)

T = TypeVar("T")

_GAPS = re.compile(r"[\W_]+")


def shape_needed(words: Sequence[Word]) -> int:
    """What a mention's last word must show, so that Apple is not an apple, nor Adams Adam."""
    if not spelling(words).isdigit() and all(map(_is_slight, words)):
        return MARK  # nothing shows it: a page on the command `for` has no mentions
    if not all(word.shape & (CAPITAL | SMALL | NUMBER | HAN) for word in words):
        return 0
    last = words[-1]
    if not zipf(last.written.lower()):
        return 0
    if last.shape & UPPER:
        return UPPER if len(words) == 1 else CAPITAL
    return last.shape & (CAPITAL | PLURAL) if last.shape & CAPITAL else 0


def _is_slight(word: Word) -> bool:
    return not word.shape & (CAPITAL | HAN) and bool(word.shape & SMALL or len(word.key) == 1)


def may_mention(text: str, names: Iterable[str]) -> bool:
    """A quick test. It goes by how words begin, since their ends are spelled in several ways."""
    letters = _GAPS.sub("", folded_words(text))
    keys = ([word.key for word in name_words(name) if not word.shape & MARK] for name in names)
    return any(
        all(_GAPS.sub("", key[: min(4, max(2, len(key) - 2))]) in letters for key in own)
        for own in keys
    )


class Matcher(Generic[T]):
    """A name in capitals that is also an ordinary word matches only with its capital."""

    def __init__(self, names: Mapping[str, T]) -> None:
        self._named: dict[str, list[tuple[int, T]]] = {}
        self._beginnings: set[str] = set()
        for name, value in names.items():
            if key := spelling(words := name_words(name)):
                self._named.setdefault(key, []).append((shape_needed(words), value))
                self._beginnings.update(accumulate(key))
        for meanings in self._named.values():
            meanings.sort(key=lambda meaning: -meaning[0])

    def find(self, text: str) -> list[tuple[int, int, T]]:
        """Start, end and value of each mention, the longest where several begin at one word."""
        words = words_in(text)
        ends = list(accumulate(len(word.gap) + len(word.written) for word in words))
        found: list[tuple[int, int, T]] = []
        free = 0
        for first, word in enumerate(words):
            if first < free or word.key not in self._beginnings:
                continue
            if longest := self._longest(words, first):
                free, value = longest
                found.append((ends[first] - len(word.written), ends[free - 1], value))
        return found

    def _longest(self, words: list[Word], first: int) -> tuple[int, T] | None:
        key, longest = "", None
        for last in range(first, len(words)):
            key += words[last].key
            if key not in self._beginnings:
                break
            for needed, value in self._named.get(key, ()):
                if words[last].shape & needed == needed:
                    longest = last + 1, value
                    break
        return longest

"""The words by which two texts are compared."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rawikid.text import lexicon
from rawikid.text.folding import folded_words
from rawikid.text.scripts import UNSPACED
from rawikid.text.tokens import signs_as_letters, stems

_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0900-\u0963\u0981-\u0dff])"
# A name such as log.file.max_days, or a version, stays whole.
WORD = rf"{_LETTER}++(?:\.{_LETTER}++)*+"
_TOKEN = re.compile(rf"([{UNSPACED}]+)|{WORD}")
_PARTICLES = re.compile(
    "|".join(sorted(lexicon.words("common")) + sorted(lexicon.words("particles")))
)
_SENTENCE_CHARS = 400
_STOP_WORDS = frozenset(map(folded_words, lexicon.words("stop")))


def terms(text: str) -> list[str]:
    """Stems of the words that carry meaning, and pairs of Chinese characters, in order."""
    return list(_remembered(text)) if len(text) <= _SENTENCE_CHARS else _terms(text)


def _terms(text: str) -> list[str]:
    found: list[str] = []
    for token in _TOKEN.finditer(folded_words(signs_as_letters(text))):
        if not token[1]:
            if token[0] not in _STOP_WORDS:
                found.append(stem(token[0]))
            continue
        for run in _PARTICLES.split(token[1]):
            found += [run] if len(run) == 1 else map(str.__add__, run, run[1:])
    return found


# A compile compares the same claims again and again.
_remembered = lru_cache(maxsize=2048)(_terms)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return stems([word])[0] if word.isalpha() else word


def share(part: Iterable[str], whole: Iterable[str]) -> float:
    """The share of the distinct terms of `part` that `whole` has too."""
    wanted = set(part)
    return len(wanted.intersection(whole)) / len(wanted) if wanted else 0.0


def overlap(one: Iterable[str], other: Iterable[str]) -> float:
    """Dice's coefficient of two sets of terms."""
    first, second = set(one), set(other)
    return 2 * len(first & second) / (len(first) + len(second) or 1)

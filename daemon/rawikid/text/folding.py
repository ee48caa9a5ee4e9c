"""One spelling for characters that a reader takes as the same: case, accents, width, 體 and 体."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rawikid.text import scripts

Codes = NDArray[np.uint32]
Indices = NDArray[np.intp]

SPACE = 0x20
# Set on a folded character of a script that puts no spaces between its words.
UNSPACED = 1 << 24
_RESIZES = 1 << 25
_COMPOSES = 1 << 26

# Korean has spaces, but joins its particles to its words.
_UNSPACED_SCRIPTS = re.compile(f"[{scripts.UNSPACED}{scripts.HANGUL}]")
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")
# Accents, the vowel points of Hebrew and Arabic, variation selectors and invisible joiners.
_DROPPED = re.compile(
    "[\xad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u200c-\u200f\u2060"
    "\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff\U000e0100-\U000e01ef]"
)
# These join the character before them into another letter: й, が, 한.
_COMPOSING = re.compile("[\u0306\u1160-\u11ff\u3099\u309a\uff9e\uff9f]")
_CLUSTER = re.compile(f".{_COMPOSING.pattern}{{1,2}}")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ς": "σ"}
)
# Taiwan and Hong Kong write these where the mainland writes another character of the same sound.
_VARIANTS = str.maketrans("帐妳牠暱舖菸祕粧", "账你它昵铺烟秘妆")

# Filled as characters are met: all of Unicode would take seconds, and a base uses little of it.
_table: Codes = np.zeros(0x110000, np.uint32)


def code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def fold(text: str) -> tuple[Codes, Indices | None]:
    """The folded characters, with `SPACE` for all that is no part of a word.

    Where they do not match the text's one to one, the offset of each comes too.
    """
    points = code_points(text)
    codes = _look_up(points)
    if codes.max(initial=0) >= _COMPOSES:
        points = code_points(_CLUSTER.sub(_composed, text))
        codes = _look_up(points) & np.uint32(_COMPOSES - 1)
    resized = np.flatnonzero(codes >= _RESIZES)
    if not resized.size:
        return codes, None
    distinct, which = np.unique(points[resized], return_inverse=True)
    spellings = [_spelling(chr(point)) for point in distinct.tolist()]
    sizes = np.ones(len(codes), np.intp)
    sizes[resized] = np.array([len(spelling) for spelling in spellings])[which]
    firsts = (np.cumsum(sizes) - sizes)[resized]
    folded = np.repeat(codes, sizes)
    for number, spelling in enumerate(spellings):
        places = firsts[which == number]
        for step, code in enumerate(spelling):
            folded[places + step] = code
    return folded, np.repeat(np.arange(len(codes)), sizes)


class _Spellings(dict[int, str]):
    def __missing__(self, point: int) -> str:
        codes = _spelling(chr(point))
        return self.setdefault(point, "".join(chr(code & (UNSPACED - 1)) for code in codes))


# These two join the parts of a name, such as log.max_days.
_spellings = _Spellings({ord(mark): mark for mark in "._"})


def folded_words(text: str) -> str:
    """As `fold`, for a short text whose offsets do not matter. Dots and underscores stay."""
    return (text if text.isascii() else _CLUSTER.sub(_composed, text)).translate(_spellings)


def _look_up(points: Codes) -> Codes:
    codes = _table.take(points)
    if codes.all():
        return codes
    for point in set(points[codes == 0].tolist()):
        spelling = _spelling(chr(point))
        code = spelling[0] if len(spelling) == 1 else _RESIZES
        _table[point] = code | (_COMPOSES if _COMPOSING.match(chr(point)) else 0)
    return _table.take(points)


def _composed(cluster: re.Match[str]) -> str:
    # Soft hyphens fold to nothing, and keep every later offset as it was.
    letter = unicodedata.normalize("NFKC", cluster[0])
    return letter.ljust(len(cluster[0]), "\xad") if len(letter) < len(cluster[0]) else cluster[0]


def _spelling(character: str) -> list[int]:
    if _EMOJI.match(character) and not character.isalnum() and not _DROPPED.match(character):
        return [ord(character) | UNSPACED]
    if character in "™℠":
        return [SPACE]
    letters = unicodedata.normalize("NFKC", character).casefold()
    if letters != "й" and not _UNSPACED_SCRIPTS.match(letters):
        letters = unicodedata.normalize("NFKD", letters).casefold()
    codes = list(map(_code, _DROPPED.sub("", letters).translate(_PLAIN_LETTERS)))
    return [SPACE] if set(codes) == {SPACE} else codes


def _code(letter: str) -> int:
    if unicodedata.category(letter)[0] not in "LNM":
        return SPACE
    if not _UNSPACED_SCRIPTS.match(letter):
        return ord(letter)
    if letter >= "\u3400":
        # Twice, as a few simplified characters are also the traditional form of another.
        letter = _simplifier().convert(_simplifier().convert(letter)).translate(_VARIANTS)
    return ord(letter[0]) | UNSPACED


@cache
def _simplifier() -> Any:
    import opencc

    # This table also knows Taiwan's variants, such as 著 for 着.
    return opencc.OpenCC("tw2s")

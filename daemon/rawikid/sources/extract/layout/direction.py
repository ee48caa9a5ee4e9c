"""Arabic and Hebrew in the order in which they are read, from where their letters stand."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from rawikid.sources.extract.layout.lines import Line, PageWord

RIGHT_TO_LEFT = re.compile(r"[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\ufb1d-\ufdff\ufe70-\ufefc]")
_LEFT_TO_RIGHT = re.compile(r"[A-Za-zÀ-ž\d]+(?:[-.,:/٫٬][A-Za-zÀ-ž\d]+)*")
_LAM = "\u0644"


def spelled_from_right(letters: Sequence[tuple[str, float]]) -> str:
    """A word, from each of its characters with the middle of its glyph."""
    # The two letters of the ligature of lam and alef share one place.
    bases = sorted(
        (one for one in letters if not unicodedata.combining(one[0])),
        key=lambda one: (-round(one[1], 1), one[0] != _LAM),
    )
    pieces = [letter for letter, _ in bases]
    for mark, middle in letters:
        if unicodedata.combining(mark):
            pieces[min(range(len(bases)), key=lambda n: abs(bases[n][1] - middle))] += mark
    return _LEFT_TO_RIGHT.sub(lambda found: found[0][::-1], "".join(pieces))


def in_reading_direction(line: Line, from_right: bool) -> Line:
    """A page that is read `from_right` is mirrored, so that its lines too begin at the left."""
    words = [PageWord(w.text, -w.right, -w.left) if from_right else w for w in line.words]
    words.sort(key=lambda word: word.left)
    against: list[bool] = []
    for word in words:
        has_letters = any(map(str.isalpha, word.text))
        against.append(has_letters and bool(RIGHT_TO_LEFT.search(word.text)) != from_right)
    for place in range(1, len(words) - 1):  # A number goes with the words on both its sides.
        if against[place - 1] and against[place + 1]:
            against[place] |= not any(map(str.isalpha, words[place].text))
    found: list[PageWord] = []
    for is_against, group in groupby(zip(against, words, strict=True), key=lambda one: one[0]):
        for phrase in _phrases([word for _, word in group], line.size):
            across = phrase[0].left + phrase[-1].right
            turned = (PageWord(w.text, across - w.right, across - w.left) for w in phrase[::-1])
            found += turned if is_against else phrase
    return replace(line, words=tuple(found))


def _phrases(words: list[PageWord], gap: float) -> list[list[PageWord]]:
    phrases = [words[:1]]
    for word in words[1:]:
        if word.left - phrases[-1][-1].right > gap:
            phrases.append([])
        phrases[-1].append(word)
    return phrases

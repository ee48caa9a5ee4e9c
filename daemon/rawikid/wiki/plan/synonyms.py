"""Where a text says that two names are one: "World Health Organization (WHO)", "刘备，字玄德"."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal

import msgspec

from rawikid.wiki.plan.words import CAPITAL, HAN, MARK, NUMBER, SMALL, Word, key_of, words_in

# A name is sought so many characters away, at so many places of a passage.
_REACH, _MOST = 120, 8
_BRACKETS = re.compile(r"[(（][\"“`]?([^()（）\"“”`,，;；]{2,60})[\"”`]?[)）]")
_FORMULA = re.compile(
    r",? ?\(?\b(?:(?:also|better) (?:known as|called)|a\.?k\.?a\.?) (?:the )?[\"“]?"
    r"|[，（](?:[又亦也简簡][称稱]为?|又名|表?字)[“「]?"
)
_IN_FULL = re.compile("姓(\\w{1,2}?)，?名(\\w{1,2}?)，?字(\\w{2})")
_ABBREVIATION = re.compile(r"(?=(?:.*?[A-Z]){2})[A-Za-z][A-Za-z\d&_-]{1,9}")


class Stated(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Unless the pair is `exact`, either may be no name but only the words that stood there."""

    name: str
    other: str
    how: Literal["exact", "said", "brackets"]


def stated_in(text: str) -> Iterator[Stated]:
    for found in islice(_BRACKETS.finditer(text), _MOST):
        before, inside = _before(text, found.start()), found[1].strip()
        if not before:
            continue
        if name := _abbreviated(before, inside):
            yield Stated(name, inside, "exact")
        elif name := _abbreviated(words_in(inside), before[-1].written):
            yield Stated(name, before[-1].written, "exact")
        elif _is_translation(before, words_in(inside)) and (name := _ending(before)):
            yield Stated(name, inside, "brackets")
    for found in islice(_FORMULA.finditer(text), _MOST):
        name = _ending(_before(text, found.start()))
        other = _text(_phrase(words_in(text[found.end() : found.end() + _REACH])))
        if name and other and not key_of(other).endswith(key_of(name)):
            yield Stated(name, other, "said")
    for found in _IN_FULL.finditer(text):
        yield Stated(found[1] + found[2], found[3], "exact")


def _before(text: str, end: int) -> list[Word]:
    words = words_in(text[max(0, end - _REACH) : end].rstrip(' "”`'))
    return list(takewhile(lambda word: not word.shape & MARK, reversed(words)))[::-1]


def _is_translation(before: list[Word], inside: list[Word]) -> bool:
    other_script = all((word.shape ^ before[-1].shape) & HAN for word in inside)
    return other_script and 0 < len(inside) <= 5 and _phrase(inside) == inside


def _ending(words: list[Word]) -> str:
    """The name at the end. After 的 it may be only the end of a name."""
    own = _phrase(words[::-1])
    if own and own[0].shape & CAPITAL:
        own = list(takewhile(lambda word: word.shape & CAPITAL, own))
    elif len(own) < len(words) and words[-len(own) - 1].key == "的":
        return ""
    return _text(own[::-1])


def _phrase(words: list[Word]) -> list[Word]:
    return list(takewhile(lambda word: not word.shape & (MARK | SMALL | NUMBER), words))


def _text(words: list[Word]) -> str:
    return "".join(word.gap + word.written for word in words).strip(" -`.")


def _abbreviated(words: list[Word], short: str) -> str:
    """The last words, if `short` has their initials and only their letters, in order."""
    if not _ABBREVIATION.fullmatch(short):
        return ""
    letters = re.sub("[^a-z0-9]", "", short.removesuffix("s").lower())
    for first in reversed(range(max(0, len(words) - 2 * len(letters)), len(words))):
        own = words[first:]
        name, rest = _text(own), iter(_text(own).lower())
        if (own[0].shape & SMALL and not name[:1].isupper()) or name[:1].lower() != letters[0]:
            continue
        initials = [word.key[0] in letters for word in own if not word.shape & SMALL]
        spelt = all(letter in rest for letter in letters) and initials.count(False) <= 1
        if spelt and len(name) > len(short) + 2 and short.lower() not in name.lower().split():
            return name
    return ""

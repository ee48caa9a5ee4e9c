"""Where a text says that two names are one: "World Health Organization (WHO)", "刘备，字玄德"."""

import re
from collections.abc import Iterator
from itertools import takewhile

import msgspec

from rawikid.wiki.plan.words import HAN, MARK, NUMBER, SMALL, Word, words_in

_REACH = 120
_BRACKETS = re.compile(r"[(（][\"“`]?([^()（）\"“”`,，;；]{2,60})[\"”`]?[)）]")
_FORMULA = re.compile(
    r",? ?\(?\b(?:(?:also|better) (?:known as|called)|a\.?k\.?a\.?) (?:the )?[\"“]?"
    r"|[，（](?:[又亦也简簡][称稱]为?|又名|表?字)[“「]?"
)
_IN_FULL = re.compile("姓(\\w{1,2}?)，?名(\\w{1,2}?)，?字(\\w{2})")
_ABBREVIATION = re.compile(r"(?=(?:.*?[A-Z]){2})[A-Za-z][A-Za-z\d&_-]{1,9}")


class Stated(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """An `abbreviation` shows where its name begins. Other names may have caught other words."""

    name: str
    other: str
    abbreviation: bool = False


def stated_in(text: str) -> Iterator[Stated]:
    for found in _BRACKETS.finditer(text):
        before, inside = _before(text, found.start()), found[1].strip()
        if not before:
            continue
        if name := _abbreviated(before, inside):
            yield Stated(name, inside, True)
        elif name := _abbreviated(words_in(inside), before[-1].written):
            yield Stated(name, before[-1].written, True)
        elif before[-1].shape & HAN and inside.isascii() and inside[:1].isalpha():
            yield Stated(_text(_phrase(before[::-1])[::-1]), inside)
    for found in _FORMULA.finditer(text):
        before = _phrase(_before(text, found.start())[::-1])[::-1]
        yield Stated(_text(before), _text(_phrase(words_in(text[found.end() :][:_REACH]))))
    for found in _IN_FULL.finditer(text):
        yield Stated(found[1] + found[2], found[3])


def _before(text: str, end: int) -> list[Word]:
    words = words_in(text[max(0, end - _REACH) : end].rstrip(' "”`'))
    return list(takewhile(lambda word: not word.shape & MARK, reversed(words)))[::-1]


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

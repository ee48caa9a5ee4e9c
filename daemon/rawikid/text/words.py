"""Counting a text's words, and telling whether its script has spaces."""

import re

from rawikid.text.scripts import UNSPACED, WIDE

_WIDE_RUN = re.compile(rf"[{UNSPACED}]+")
_WORD = re.compile(rf"[^\s{WIDE}]+")


def length(text: str) -> float:
    """The length in words. A Chinese or Japanese word has 1.6 characters on average."""
    if text.isascii():
        return len(text.split())
    return len(_WORD.findall(text)) + sum(map(len, _WIDE_RUN.findall(text))) / 1.6


def is_unspaced(text: str) -> bool:
    """Whether most of a text's words are in a script without spaces."""
    unspaced = 0 if text.isascii() else sum(map(len, _WIDE_RUN.findall(text)))
    return unspaced > 0 and unspaced > len(_WORD.findall(text))

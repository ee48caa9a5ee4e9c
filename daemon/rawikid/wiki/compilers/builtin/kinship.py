"""What the titles of a source and an article tell of whether the two have one topic."""

import re
from collections.abc import Collection
from enum import Enum, auto

from rawikid.text import lexicon
from rawikid.text.terms import terms
from rawikid.text.wording import is_unspaced
from rawikid.wiki.compilers.builtin.conflicts import are_siblings
from rawikid.wiki.subjects.titles import Title, telling_terms, title_key

# A title that holds another is a case of it if the other makes up this much of it.
SHARED = 0.5

_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]*")
_LEGAL_FORMS = lexicon.words("legal_forms")
# C is neither C++ nor C#.
_MARKED = re.compile(r"\w+[+#]+(?!\w)")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Kinship(Enum):
    SAME = auto()  # "MRF Ltd." and "MRF Limited"
    UNTITLED = auto()  # neither has a title of its own
    UNKNOWN = auto()  # only one has
    WIDER = auto()  # "Returns" and "Returns: terms for 2026"
    OTHER = auto()  # "Returns" and "Shipping"
    SIBLING = auto()  # two things of a kind, whose texts are alike: "DROP USER" and "DROP ROLE"


def kinship(
    one: Title,
    words: Collection[str],
    other: Title,
    other_words: Collection[str],
) -> Kinship:
    """`words` and `other_words` are the terms of the texts under the titles."""
    # In the name of a command, an ending or a small word makes another: TABLE and TABLES.
    if _command(one) and _command(other) and _command(one) != _command(other):
        return Kinship.SIBLING
    if title_key(one.text) == title_key(other.text):
        return Kinship.SAME
    if not (one.given and other.given):
        return Kinship.UNKNOWN if one.given or other.given else Kinship.UNTITLED
    if _MARKED.findall(one.text.casefold()) != _MARKED.findall(other.text.casefold()):
        return Kinship.SIBLING
    mine, theirs = set(telling_terms(one.text)), set(telling_terms(other.text))
    unspaced = any(map(is_unspaced, words))
    names = _names(one.text, unspaced) - theirs, _names(other.text, unspaced) - mine
    if any(names) and mine & theirs:
        return Kinship.SIBLING
    narrow, wide = sorted((mine, theirs), key=len, reverse=True)
    if wide and wide <= narrow and len(wide) >= SHARED * len(narrow):
        return Kinship.WIDER
    if all(names) or are_siblings(one.text, frozenset(words), other.text, frozenset(other_words)):
        return Kinship.SIBLING
    return Kinship.OTHER


def _command(title: Title) -> list[str]:
    """The words of a title that is all in capitals."""
    if not (title.given and title.text.isascii() and title.text.isupper()):
        return []
    return [word for word in re.findall(r"\w+", title.text.lower()) if word not in _LEGAL_FORMS]


def _names(title: str, unspaced: bool) -> set[str]:
    """The terms that name one thing among others: commands, versions, and Latin in Chinese."""
    command = title.islower() and not unspaced
    named = (
        word
        for word in _WORD.findall(title)
        if not _YEAR.fullmatch(word)
        and (unspaced or command or not word.isalpha() or not (word[1:].islower() or len(word) < 2))
    )
    return set(terms(" ".join(named))) & set(telling_terms(title))

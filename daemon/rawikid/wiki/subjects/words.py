"""A sentence as the words of which names are made, and the key by which names are compared."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import product

import msgspec

from rawikid.text import lexicon
from rawikid.text.folding import folded_words
from rawikid.text.scripts import UNSPACED
from rawikid.text.terms import simplified
from rawikid.wiki.subjects.ordinary import frequency

# In words, of which "of" and its like count too.
LONGEST_NAME = 4
LONGEST_KEY = 48

_LETTER = rf"[^\W{UNSPACED}]"
_TOKEN = re.compile(
    rf"([{UNSPACED}]+)|{_LETTER}++(?:(?:[.&]|['’](?!s\b)){_LETTER}++)*+"
    r"(?:\+\+|#(?!\w)|(?<=[a-z])['’]s(?= [A-Z][a-z]))?"
)
_NO_BREAKS = frozenset(map("".join, product(("", "`"), ("", *" -‑·"), ("", "`"))))
_NUMERAL = re.compile(
    "第|[一二两三四五六七八九十百千万亿][十百千万亿一二三四五六七八九条款项日个笔种次份位]"
)
_PLURAL = re.compile(
    r"(?<=..)(?<!^ser)(?<!spec)ies$|(?:(?<=ch|sh|ss)|(?<=x))es$|(?<=..[^sui])(?<!^serie)(?<!specie)s$"
)


# British spellings, with the American ones that stand for them.
_SPELLINGS = (
    (re.compile(r"(?<=[a-z]{3})our(?=(?:s|ed|ing|ites?|able|ful|hood)?\b)"), "or"),
    (re.compile(r"(?<=[a-z]{3}[iy])s(?=(?:e[drs]?|ing|ations?)\b)"), "z"),
    (re.compile(r"(?<=[a-z]{2}[bt])re(?=s?\b)"), "er"),
    (re.compile(r"(?<=[a-z]{3}e)ll(?=(?:e[dr]|ing)s?\b)"), "l"),
    (re.compile(r"(?<=log)ue(?=s?\b)|(?<=gram)me(?=s?\b)"), ""),
    (re.compile(r"(?:(?<=licen)|(?<=[deo][ef]fen)|(?<=defen))c(?=e)"), "s"),
)


def _inflected(verb: str) -> tuple[str, ...]:
    stem = verb.removesuffix("e")
    root = verb[:-1] + "i" if re.search("[^aeiou]y$", verb) else stem
    return verb, verb + "s", root + "es", root + "ed", stem + "ing"


_JOINTS = lexicon.words("name_joints")
_STOP = lexicon.words("stop") | lexicon.words("particles")
_SMALL = _STOP | lexicon.words("common")
_IN_NO_NAME = lexicon.words("in_no_name")
_VERBS = lexicon.words("irregular_verbs").union(*map(_inflected, lexicon.words("verbs")))
_CAPITALISED = lexicon.words("capitalised")
_GENERAL = lexicon.words("general") | _CAPITALISED
# The segmenter's marks for pronouns, prepositions, conjunctions, adverbs, particles, numerals,
# measure words, and words of place and time.
_SMALL_TAGS = frozenset("rpcduymqfteo")
# The marks are often wrong for words that are rarer than this.
_COMMON = 8e-6
_POINTING = ("该", "此", "这", "那", "某")
_WHEN_OR_WHERE = ("内", "日起", "之日")
# A verb of one character that is commoner than this begins and ends no name.
_EVERYDAY = 2e-4


class Role(IntEnum):
    CONTENT = 0
    GENERAL = 1  # may stand inside a name
    JOINT = 2  # the same, and ends a phrase
    SMALL = 3
    NUMBER = 4  # may end a name: "BIP 32"


class Word(msgspec.Struct, frozen=True, gc=False):
    """`joined` says that no punctuation parts it from the word before. Chinese has a `tag`."""

    key: str
    lower: str
    role: Role
    start: int
    end: int
    joined: bool
    tag: str = ""


def words_in(text: str) -> list[Word]:
    words: list[Word] = []
    end = -1
    for token in _TOKEN.finditer(text):
        start = token.start()
        joined = end >= 0 and text[end:start] in _NO_BREAKS
        end = token.end()
        if token[1]:
            words += _unspaced(token[1], start, joined)
        else:
            words.append(Word(*_spaced(token[0], joined), start, end, joined))
    return words


@lru_cache(maxsize=20_000)
def _spaced(written: str, inside: bool) -> tuple[str, str, Role]:
    """With a capital `inside` a sentence, or as in "Land's End", a common word is a name."""
    lower = unicodedata.normalize("NFKC", written).casefold()
    if len(written) > 1 and written.removesuffix("s").isupper() and written[1] != "s":
        return _squashed(lower[:-1] if written[-1] == "s" else lower), lower, Role.CONTENT
    lower, owns = re.subn("['’]s$", "", lower)
    key = _squashed(_american(_PLURAL.sub(lambda ending: "y" * (ending[0] == "ies"), lower)))
    if lower[0].isdigit() and not any(map(str.isalpha, lower)):
        return lower, lower, Role.NUMBER
    if lower in _JOINTS:
        return lower, lower, Role.JOINT
    if lower in _STOP or re.search("['’](t|ll|re|ve|d|m)$", lower):
        return lower, lower, Role.SMALL
    if written[0].isupper() and (inside or owns) and lower not in _CAPITALISED:
        return key, lower, Role.CONTENT
    if lower in _SMALL or lower in _VERBS:
        return key, lower, Role.SMALL
    return key, lower, Role.GENERAL if key in _GENERAL or lower in _GENERAL else Role.CONTENT


def _american(lower: str) -> str:
    for pattern, spelling in _SPELLINGS:
        lower = pattern.sub(spelling, lower)
    return lower


@lru_cache(maxsize=4096)
def wording_key(text: str) -> str:
    """Equal for two texts that differ only in script, spelling, case or punctuation."""
    return re.sub(r"(?!(?<=\d)\.\d|-\d)[^\w+#%$€£¥<>=]", "", _american(folded_words(text)))


def _squashed(lower: str) -> str:
    letters = unicodedata.normalize("NFKD", lower.replace("_", "")) or lower
    return "".join(one for one in letters if not unicodedata.combining(one))


def _unspaced(run: str, start: int, joined: bool) -> Iterator[Word]:
    import rjieba

    plain = simplified(run)
    for word, tag in rjieba.tag(plain if len(plain) == len(run) else run, False):
        common = len(word) == 1 or frequency(word) > _COMMON or _NUMERAL.match(word)
        small = word in _IN_NO_NAME or (word in _SMALL and tag[:1] != "n")
        small = small or bool(common and tag[:1] in _SMALL_TAGS) or word.endswith(_WHEN_OR_WHERE)
        role = Role.SMALL if small or word.startswith(_POINTING) else Role.CONTENT
        light = len(word) == 1 and tag == "v" and frequency(word) > _EVERYDAY
        if role is Role.CONTENT and (light or word in _GENERAL):
            role = Role.GENERAL
        yield Word(word, word, role, start, start + len(word), joined, tag or "x")
        start, joined = start + len(word), True


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """Equal for names that differ in case, spacing, hyphens, plurals or script. C is not C++."""
    words = words_in(name)
    kept = words[1:] if len(words) > 1 and words[0].lower == "the" else words
    return "".join(word.key for word in kept) or name.casefold()


def phrases(words: list[Word]) -> Iterator[tuple[int, int, str]]:
    """Each run of words that could be a name: its first and last word, and its key."""
    for first, word in enumerate(words):
        if word.role is not Role.CONTENT:
            continue
        key = word.key
        yield first, first, key
        for last in range(first + 1, min(first + LONGEST_NAME, len(words))):
            following = words[last]
            key += following.key
            if not following.joined or following.role is Role.SMALL or len(key) > LONGEST_KEY:
                break
            if following.role in (Role.CONTENT, Role.NUMBER):
                yield first, last, key
            if following.role is Role.NUMBER:
                break

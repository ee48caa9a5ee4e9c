"""A text as words and marks, and the folding by which names are compared."""

import math
import re
import struct
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import msgspec
import numpy as np

from rawikid.text.folding import folded_words
from rawikid.text.scripts import UNSPACED
from rawikid.wiki.plan.language import CAPITAL_NOUNS, ENGLISH

# What a word's shape may have.
MARK, NUMBER, CAPITAL, UPPER, MIXED, HAN, HYPHEN, QUOTED, GLUED, PLURAL, SMALL = (
    1 << bit for bit in range(11)
)
# A word as it is stored. `hash` and `size` are those of its key. `tag` numbers a Chinese word's
# part of speech, or another word's ending. `zipf` is ten times the logarithm of its uses in a
# billion words of ordinary language.
TOKEN = np.dtype(
    {
        "names": ["hash", "size", "shape", "tag", "zipf", "place"],
        "formats": ["<u8", "u1", "<u2", "u1", "u1", "u1"],
    }
)
TAGS = (
    *("", "nr", "ns", "nt", "nz", "n", "vn", "v", "a", "d", "m", "q", "r", "p", "c", "u", "f"),
    *("t", "j", "l", "i", "b", "ed", "ly", "ing", "ion", "er", "al", "ic", "ive", "ble", "ous"),
    *("an", "ism", "ity", "ment", "ce", "est", "ent", "y"),
)
_FIRST_ENDING = TAGS.index("ed")
# Hashes are polynomials, so that a name's hash follows from those of its words.
BASE = 0x9E3779B97F4A7C15
LONGEST_KEY = 255

_LETTER = rf"[^\W{UNSPACED}]"
# A hyphen or a backtick parts no name, nor does the stop in "Dr. Lee" or "J. Lee".
_STOP = r"(?:(?<=\b[A-Z])|(?<=\b[A-Z][a-z])|(?<=\b[A-Z][a-z]s))\.(?= [A-Z\d]|[A-Z][a-z])"
_PIECE = re.compile(
    rf"((?:{_STOP})?[\s`]*+(?:(?<=\w)[-‑·・](?=\w))?)(?:([{UNSPACED}]++)|("
    rf"{_LETTER}++(?:(?!{_STOP})(?:[.&\u0300-\u036f\u0900-\u0dff]|['’](?!s\b)){_LETTER}*+(?<![.&'’]))*+"
    r"(?:\+\+|#(?!\w))?|(?<=\w)['’]s\b|[^\s`]))"
)
_PLURAL = re.compile(r"(?<=..)ies$|(?:(?<=ch|sh|ss)|(?<=x))es$|(?<=..[^sui])s$")
_AMERICAN = {"our": "or", "s": "z", "re": "er", "ce": "se", "ue": "", "me": "", "ll": "l"}
_BRITISH = re.compile(
    r"(?<=...)our(?=(?:s|ed|ing|ites?|hood)?$)|(?<=...[iy])s(?=(?:e[drs]?|ing|ations?)$)"
    r"|(?:(?<=..[bt])re|(?<=[cf]en)ce|(?<=log)ue|(?<=gram)me)(?=s?$)|(?<=...e)ll(?=(?:e[dr]|ing)s?$)"
)
# Words that are commoner than this, some fifty of a language, begin and end no name.
_SMALL_ZIPF = 63.5


class Word(msgspec.Struct, frozen=True, gc=False):
    """A word or a mark, after the `gap` that parts it from the one before."""

    gap: str
    written: str
    key: str
    shape: int
    token: bytes


def words_in(text: str, language: str = ENGLISH) -> list[Word]:
    found: list[Word] = []
    for gap, unspaced, other in _PIECE.findall(text):
        if unspaced:
            found += _segmented(gap, unspaced)
        else:
            found.append(_spaced(gap, other, language))
    return found


@lru_cache(maxsize=20_000)
def key_of(name: str) -> str:
    """Equal for names that differ in case, spacing, marks, plurals or script. C is not C++."""
    return "".join(word.key for word in name_words(name) if not word.shape & MARK) or name


def name_words(name: str) -> list[Word]:
    """A name's words, without the marks around it or a leading article."""
    words = words_in(name)
    kept = [at for at, word in enumerate(words) if not word.shape & MARK]
    if len(kept) > 1 and words[kept[0]].key == "the":
        del kept[0]
    return words[kept[0] : kept[-1] + 1] if kept else []


def spelling(words: Iterable[Word]) -> str:
    return "".join(word.key for word in words)


def hash_of(key: str) -> int:
    value = 0
    for letter in key:
        value = (value * BASE + ord(letter)) % 2**64
    return value


def zipf(word: str, language: str = ENGLISH) -> int:
    share = _frequencies(language).get(word)
    return round(10 * math.log10(share * 1e9)) if share else 0


@cache
def _frequencies(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return dict(get_frequency_dict(language, "small"))


def _word(gap: str, written: str, key: str, shape: int, tag: int = 0, common: int = 0) -> Word:
    key = key[:LONGEST_KEY]
    shape |= HYPHEN * ("-" in gap) | QUOTED * ("`" in gap) | SMALL * (common > _SMALL_ZIPF)
    token = struct.pack("<QBHBBB", hash_of(key), len(key), shape, tag, common, 0)
    return Word(gap, written, key, shape, token)


@lru_cache(maxsize=50_000)
def _spaced(gap: str, written: str, language: str) -> Word:
    plain = unicodedata.normalize("NFKC", written).replace("’", "'")
    if plain in ("'s", "&"):
        return _word(gap, written, plain, SMALL, common=70)
    if not any(map(str.isalnum, plain)):
        return _word(gap, written, plain.translate(_SAME_MARKS), MARK)
    bare = plain.rstrip("+#")
    lower = folded_words(bare).replace(" ", "").replace("_", "") or bare
    if not any(map(str.isalpha, lower)):
        return _word(gap, written, lower, NUMBER)
    upper = len(bare) > 1 and bare.removesuffix("s").isupper() and bare[1] != "s"
    key = lower if bare.isupper() else lower[:-1] if upper else _singular(_american(lower))
    shape = (
        CAPITAL * bare[0].isupper()
        | UPPER * upper
        | PLURAL * (lower.endswith("s") and not key.endswith("s"))
    )
    shape |= MIXED * (not bare.isalpha() or not (upper or bare[1:] == bare[1:].lower()))
    endings = range(_FIRST_ENDING, len(TAGS))
    tag = next((at for at in endings if key.endswith(TAGS[at]) and len(key) > 4), 0)
    key = key.replace(".", "") if upper else key
    common = max(zipf(plain.casefold(), language), zipf(key, language))
    if language == CAPITAL_NOUNS and common and not upper:
        shape &= ~CAPITAL
    return _word(gap, written, key + plain[len(bare) :], shape, tag, common)


_SAME_MARKS = str.maketrans("。、“”‘「」—–", '.,""\'""--')


def _american(lower: str) -> str:
    return _BRITISH.sub(lambda found: _AMERICAN[found[0]], lower)


def _singular(lower: str) -> str:
    """News is not the plural of new."""
    singular = _PLURAL.sub(lambda ending: "y" * (ending[0] == "ies"), lower)
    return lower if zipf(singular) > _SMALL_ZIPF - 2 else singular


def _segmented(gap: str, run: str) -> list[Word]:
    import rjieba

    plain = folded_words(run)
    found: list[Word] = []
    at = 0
    for word, tag in rjieba.tag(plain if len(plain) == len(run) else run, False):
        found += _unspaced("" if at else gap, run[at : at + len(word)], word, tag)
        at += len(word)
    return found


@lru_cache(maxsize=50_000)
def _unspaced(gap: str, written: str, key: str, tag: str) -> tuple[Word, ...]:
    """A rare word is left as characters, as the segmenter's dictionary has such as 孔明曰."""
    known = next((one for one in (tag[:2], tag[:1]) if one in TAGS[:_FIRST_ENDING]), "")
    number, common = TAGS.index(known), zipf(key, "zh")
    if common or len(key) == 1:
        return (_word(gap, written, key, HAN, number, common),)
    return tuple(
        _word("" if at else gap, written[at], letter, HAN | GLUED * bool(at), number)
        for at, letter in enumerate(key)
    )

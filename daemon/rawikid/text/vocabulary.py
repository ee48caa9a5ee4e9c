"""A text's entries in a base's vocabulary, in which prefixes find a word's other forms.

Terms are hashes of English and Russian stems, the same in any text. The stem of another language
depends on that language, which a short query does not tell. So a chunk lists its words under the
stems of its own language, and a query's word is looked up under each language that the base has.

An entry is a word, `#language`, `>language:stem:word`, or for the last part of a compound
`<language:mets:word`.
"""

import re
import threading
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain, repeat

import tantivy

from rawikid.text.folding import folded_words

STOP_WORDS = files(__package__).joinpath("stop_words.txt").read_text("utf-8").split()
ENGLISH = frozenset(filter(str.isascii, STOP_WORDS))
LANGUAGE_MARK = "#"
# Shorter words are within many others by chance.
SHORTEST_WORD, _SHORTEST_PART, _LONGEST_WORD = 4, 5, 40

_COMPOUNDING = ("danish", "dutch", "finnish", "german", "hungarian", "norwegian", "swedish")
_BY_STOP_WORDS = (*_COMPOUNDING, "french", "italian", "portuguese", "spanish")
# Tantivy has no stop words for these.
_BY_LETTERS = {
    "arabic": "[\u0621-\u064a]{2}",
    "greek": "[α-ω]{2}",
    "tamil": "[\u0b85-\u0bb9]",
    "romanian": "[ășțţ]",
    "turkish": "[ğış]",
}
_LETTERS = re.compile("[\u0621-\u064aα-ω\u0b85-\u0bb9ășțţğış]")
_LONGEST_STOP_WORD, _FEWEST_STOP_WORDS = 5, 2
_UMLAUT = re.compile("(?<=[aou])e")

_lock = threading.Lock()


def languages_of(text: str, words: set[str]) -> list[str]:
    """Those whose stop words it has most of, and more than of English, or whose letters it has."""
    found = []
    if _LETTERS.search(text):
        found = [name for name, letters in _BY_LETTERS.items() if re.search(letters, text)]
    short = [word for word in words if 1 < len(word) <= _LONGEST_STOP_WORD and word.isalpha()]
    votes = list(chain.from_iterable(map(_stopped_in, short)))
    if len(votes) >= _FEWEST_STOP_WORDS:
        counts = {language: votes.count(language) for language in _BY_STOP_WORDS}
        least = max(_FEWEST_STOP_WORDS, len(words & ENGLISH) + 1, *counts.values())
        found += [language for language, count in counts.items() if count >= least]
    return found


def stem_entries(language: str, written: Iterable[str]) -> Iterator[str]:
    return chain([LANGUAGE_MARK + language], *map(_stem_entries, repeat(language), written))


def is_listed(word: str) -> bool:
    return SHORTEST_WORD <= len(word) <= _LONGEST_WORD


def form_prefixes(language: str, written: str) -> list[str]:
    """What the entries begin with of a word's other forms, and of the compounds with it."""
    stem = _stem(language, written)
    # A stemmer may cut a word that is already the stem of its other forms.
    prefixes = [f">{language}:{stem}:", f">{language}:{folded_words(written)}:"]
    if language in _COMPOUNDING and len(stem) >= _SHORTEST_PART:
        prefixes += [f">{language}:{stem}", f"<{language}:{stem[::-1]}"]
    return list(dict.fromkeys(prefixes))


@lru_cache(20_000)
def _stem_entries(language: str, written: str) -> tuple[str, ...]:
    word = folded_words(written)
    if not (2 < len(word) <= _LONGEST_WORD) or word[0].isdigit() or " " in word:
        return ()
    stem = _stem(language, written)
    is_long = language in _COMPOUNDING and len(stem) > _SHORTEST_PART + 2
    return (f">{language}:{stem}:{word}", f"<{language}:{stem[::-1]}:{word}")[: 1 + is_long]


def _stem(language: str, written: str) -> str:
    word = written.replace("İ", "i").lower()
    with _lock:
        stems = _analyzer("stemmer", language).analyze(word)
    stem = folded_words("".join(stems))
    return _UMLAUT.sub("", stem) if language == "german" else stem


@lru_cache(20_000)
def _stopped_in(word: str) -> tuple[str, ...]:
    with _lock:
        return tuple(one for one in _BY_STOP_WORDS if not _analyzer("stopword", one).analyze(word))


@cache
def _analyzer(kind: str, language: str) -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(getattr(tantivy.Filter, kind)(language)).build()

"""Text to terms: stemmed words, and the single characters and pairs of unspaced scripts.

A term is a number of 48 bits, so that whole batches of text are tokenised and counted as arrays.
"""

import binascii
import hashlib
import re
import threading
from functools import lru_cache

import msgspec
import numpy as np
import tantivy
from numpy.typing import NDArray

from rawikid.text.folding import SPACE, UNSPACED, Codes, Indices, fold

Terms = NDArray[np.int64]

# A character is its code point, a pair is two of them side by side, and a word is a hash.
WORD = 1 << 47
CHARACTER_BITS = 21
# Set on a token that continues a run of unspaced characters.
JOINED = 1 << 48
# A term as the postings spell it: its six bytes in base64, then a space.
SPELLED_CHARS = 9

# The signs are part of these names: C# is not C.
_SIGNED = re.compile(r"[#+](?<=(?<![A-Za-z\d])[A-Za-z].)(?:(?<=#)|(?<=[CcGg]\+)\+)(?![A-Za-z#+])")
_SIGN_NAMES = {"#": "sharp", "++": "pp"}

_stemmer_lock = threading.Lock()
# Each stemmer leaves the other's alphabet alone.
_stemmer = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    .filter(tantivy.Filter.stemmer("english"))
    .filter(tantivy.Filter.stemmer("russian"))
    .build()
)


class Tokens(msgspec.Struct, frozen=True):
    """A text's tokens in order, each with its range in the text. `words` are folded, unstemmed."""

    values: Terms
    starts: Indices
    ends: Indices
    words: list[str]

    @property
    def terms(self) -> Terms:
        return self.values & (JOINED - 1)


def tokenize(text: str) -> Tokens:
    codes, offsets = fold(text + " ")
    unspaced = codes >= UNSPACED
    in_word = ~unspaced & (codes != SPACE)
    # The text ends in a space, so index -1 stands for "nothing before".
    starts = np.flatnonzero(unspaced | (in_word & ~np.roll(in_word, 1)))
    is_word = in_word[starts]
    words = _text(np.where(in_word, codes, SPACE)[in_word | np.roll(in_word, 1)]).split()
    values = (codes[starts] & (UNSPACED - 1)).astype(np.int64)
    values[unspaced[starts - 1] & ~is_word] |= JOINED
    lasts = starts.copy()
    lasts[is_word] = np.flatnonzero(in_word[:-1] & ~in_word[1:])
    ends = lasts + 1
    if offsets is not None:
        starts, ends = offsets[starts], np.maximum(offsets[lasts] + 1, offsets[lasts + 1])
    if signs := list(_SIGNED.finditer(text)):
        places = np.flatnonzero(is_word)
        numbers = starts[places].searchsorted([sign.start() for sign in signs]) - 1
        for sign, number in zip(signs, numbers.tolist(), strict=True):
            if len(words[number]) == 1:
                words[number] += _SIGN_NAMES[sign[0]]
                ends[places[number]] = sign.end()
    values[is_word] = word_terms(words)
    return Tokens(values, starts, ends, words)


def signs_as_letters(text: str) -> str:
    """C# as csharp and C++ as cpp, as `tokenize` reads them."""
    return _SIGNED.sub(lambda sign: _SIGN_NAMES[sign[0]], text)


def pairs(values: Terms) -> tuple[Terms, Indices]:
    """The pairs within runs of unspaced characters, and the place of each one's second half."""
    seconds = np.flatnonzero(values >= JOINED)
    halves = JOINED - 1
    return (values[seconds - 1] & halves) << CHARACTER_BITS | values[seconds] & halves, seconds


def spell(terms: Terms) -> str:
    """Terms as text for the postings."""
    packed = terms.astype("<i8").view(np.uint8).reshape(-1, 8)[:, :6].tobytes()
    spelled = np.full((len(terms), SPELLED_CHARS), SPACE, np.uint8)
    letters = np.frombuffer(binascii.b2a_base64(packed, newline=False), np.uint8)
    spelled[:, :-1] = letters.reshape(-1, SPELLED_CHARS - 1)
    return spelled.tobytes().decode("ascii")


def stems(words: list[str]) -> list[str]:
    with _stemmer_lock:
        return _stemmer.analyze(" ".join(words))


def word_terms(words: list[str]) -> Terms:
    return np.fromiter(map(_word_term, words), np.int64, len(words))


@lru_cache(maxsize=20_000)
def _word_term(word: str) -> int:
    [stem] = stems([word])
    return int.from_bytes(hashlib.blake2s(stem.encode(), digest_size=6).digest()) | WORD


def _text(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le")

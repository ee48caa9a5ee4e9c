"""The language of a source, which says how common each of its words is."""

import re
from collections import Counter
from collections.abc import Sequence

from rawikid.text.folding import folded_words
from rawikid.text.vocabulary import languages_of

ENGLISH = "en"
# Every noun has a capital there, so that of a common word shows no name.
CAPITAL_NOUNS = "de"
# By the names of their stemmers, those of their lists in wordfreq.
_CODES = {
    "arabic": "ar", "danish": "da", "dutch": "nl", "finnish": "fi", "french": "fr", "german": "de",
    "greek": "el", "hungarian": "hu", "italian": "it", "norwegian": "nb", "portuguese": "pt",
    "romanian": "ro", "spanish": "es", "swedish": "sv", "tamil": "ta", "turkish": "tr",
}  # fmt: skip
_CYRILLIC = re.compile("[а-я]{3}")
_SAMPLED, _SHORTEST = 12, 30


def language_of(texts: Sequence[str]) -> str:
    """That of most of a few sentences. Chinese is told word by word, so it counts as English."""
    long = [one for one in texts if len(one) >= _SHORTEST]
    sample = long[:: 1 + len(long) // _SAMPLED]
    votes = Counter(code for text in sample for code in _codes(text))
    return next((code for code, count in votes.most_common(1) if 2 * count >= len(sample)), ENGLISH)


def _codes(text: str) -> list[str]:
    words = set(re.findall(r"\w+", folded_words(text)))
    return ["ru"] if _CYRILLIC.search(text) else [_CODES[one] for one in languages_of(text, words)]

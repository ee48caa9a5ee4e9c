"""How common a word is in ordinary English or Chinese, by the tables of wordfreq."""

from functools import lru_cache

from rawikid.text.wording import is_unspaced

# A word that is rarer than this tells by itself what is meant.
RARE = 1e-6
# For a word that the tables lack. A Chinese one is in the segmenter's, so it is less rare.
_UNKNOWN = 1e-7
_UNKNOWN_UNSPACED = 5e-7


@lru_cache(maxsize=20_000)
def frequency(word: str) -> float:
    """Its share of all words, together with its plural."""
    from wordfreq import get_frequency_dict

    if is_unspaced(word):
        return float(get_frequency_dict("zh", "small").get(word, _UNKNOWN_UNSPACED))
    english = get_frequency_dict("en", "small")
    return float(english.get(word, 0) + english.get(word + "s", 0)) or _UNKNOWN

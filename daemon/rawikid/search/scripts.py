"""Telling that a passage is in another script than the question, so that words cannot match."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

_HAN = "CJK"
_ANY_HAN = re.compile("[\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af]")
_SAMPLE = 40


def script_of(text: str) -> str:
    """The script of most of a text, judged by a sample. Han counts triple, as it says more."""
    names = Counter(map(_script, filter(str.isalpha, text[:: max(1, len(text) // _SAMPLE)])))
    names[_HAN] *= 3
    return names.most_common(1)[0][0] if names.total() else ""


def is_foreign(text: str, script: str) -> bool:
    if script == _HAN:
        # A Chinese manual is full of code in Latin letters, and still Chinese.
        return not _ANY_HAN.search(text)
    return bool(script) and script_of(text) not in (script, "")


@lru_cache(16_384)
def _script(letter: str) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").partition(" ")[0]
    return _HAN if name.startswith(("HIRAGANA", "KATAKANA")) else name

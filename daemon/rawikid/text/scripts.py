"""Which characters belong to which script, and which script a text is in."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

# Each is the inside of a character class.
HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3040-\u31ff"
HANGUL = "\u1100-\u11ff\uac00-\ud7ff"
# Written without spaces between words: Thai, Lao, Burmese and Khmer too.
UNSPACED = f"{HAN}{KANA}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Those with their punctuation. A line break between two of them stands for nothing.
WIDE = f"{UNSPACED}\u2e80-\u2fff\u3001-\u303f\uff00-\uff65"

_HAN = "CJK"
_ANY_HAN = re.compile(f"[{HAN}{KANA}]")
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

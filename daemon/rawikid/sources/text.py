"""Bytes to text, and the front matter at the top of a text."""

from typing import TYPE_CHECKING

from rawikid.sources.document import SourceError
from rawikid.text.plain import unix_lines

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# A short file reads equally well in many encodings. Then the earlier one here wins.
_ENCODINGS = [
    "utf_8", "utf_16", "utf_32", "cp1252", "gb18030", "cp950", "cp932", "cp949", "cp1251",
    "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be",
]  # fmt: skip
_COST_OF_A_PLACE = 0.01
# At the library's own 0.2, the punctuation of Markdown has one GBK file in five refused.
_MOST_CHAOS = 1.0


def decode(data: bytes) -> str:
    """A file's text, with no BOM and with lines ended by `\\n`. Raises `SourceError`."""
    text = _clean_utf8(data)
    if text is None:
        text = str(_best_match(data))
    return unix_lines(text.removeprefix("\ufeff"))


def encoding_of(data: bytes) -> str:
    """The codec in which `decode` reads these bytes."""
    return _best_match(data).encoding if _clean_utf8(data) is None else "utf_8"


def _best_match(data: bytes) -> "CharsetMatch":
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import any_specified_encoding

    encodings = [*filter(None, [any_specified_encoding(data)]), *_ENCODINGS]

    def unlikeliness(match: "CharsetMatch") -> float:
        place = min(map(encodings.index, match.could_be_from_charset))
        return match.chaos - match.coherence + place * _COST_OF_A_PLACE

    matches = from_bytes(data, threshold=_MOST_CHAOS, cp_isolation=encodings)
    match = min(matches, key=unlikeliness, default=None)
    if match is None:
        raise SourceError("not_text", "This is not text in a known encoding. Save it as UTF-8.")
    return match


def _clean_utf8(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None

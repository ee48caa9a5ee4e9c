"""Bytes to text, and the front matter at the top of a text."""

import re
from typing import TYPE_CHECKING

from rawikid.sources.document import SourceError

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
# Far above any real front matter. Past it, the first line is a horizontal rule.
_LONGEST_FRONT_MATTER = 100_000
# libyaml recurses on the C stack, once for each level that these characters can open.
_MOST_YAML_OPENERS = 2000

_FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*+(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE
)
_KEY = re.compile(r"^(\w[\w .-]{0,80}):(?=\s)", re.MULTILINE)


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


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def well_formed(text: str) -> str:
    """The text with U+FFFD for each half of a surrogate pair, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def split_front_matter(text: str) -> tuple[dict[str, object], int]:
    """The YAML front matter's values, scalars as strings, and the offset of the body."""
    found = _FRONT_MATTER.match(text, 0, _LONGEST_FRONT_MATTER)
    if not found:
        return {}, 0
    block = found[1]
    values = _load_yaml(block) or _load_each_key(block)
    # Prose between two horizontal rules is part of the body.
    return (values, found.end()) if values or not block.strip() else ({}, 0)


def _load_yaml(block: str) -> dict[str, object]:
    import yaml

    if sum(map(block.count, "[{-?")) > _MOST_YAML_OPENERS:
        return {}
    try:
        values = yaml.load(block, yaml.CBaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def _load_each_key(block: str) -> dict[str, object]:
    """People write `title: KB: Something`, which is no YAML and must not cost the other keys."""
    values: dict[str, object] = {}
    parts = _KEY.split(block)
    for key, value in zip(parts[1::2], parts[2::2], strict=True):
        values |= _load_yaml(f"{key}:{value}") or {key: value.strip()}
    return values

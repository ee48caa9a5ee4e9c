"""The word lists and patterns of lexicon.toml."""

import re
import tomllib
from importlib.resources import files

from rawikid.text import scripts

_LEXICON = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))

UNSPACED = scripts.UNSPACED


def words(name: str) -> frozenset[str]:
    return frozenset(_LEXICON["words"][name].split())


def pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{one})" for one in _LEXICON["patterns"][name]), re.IGNORECASE)


def table(name: str) -> dict[str, str]:
    """Each word of a table's lists, with the key of its list."""
    return {word: key for key, listed in _LEXICON[name].items() for word in listed.split()}


def named_patterns(name: str) -> dict[tuple[str, ...], re.Pattern[str]]:
    """Each pattern of a table, by its names in English and in Chinese."""
    listed = _LEXICON[name].items()
    return {tuple(names.split("|")): re.compile(one, re.IGNORECASE) for names, one in listed}

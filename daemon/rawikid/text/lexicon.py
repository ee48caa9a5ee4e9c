"""The word lists and patterns of lexicon.toml."""

import re
import tomllib
from importlib.resources import files

_LEXICON = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))


def words(name: str) -> frozenset[str]:
    return frozenset(_LEXICON["words"][name].split())


def pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{one})" for one in _LEXICON["patterns"][name]), re.IGNORECASE)


def table(name: str) -> dict[str, str]:
    """Each word of a table's lists, with the key of its list."""
    return {word: key for key, listed in _LEXICON[name].items() for word in listed.split()}

"""The names in a claim that its sources never give."""

import re
from collections.abc import Iterator, Sequence

from rawikid.text import lexicon
from rawikid.text.dates import MONTHS
from rawikid.text.folding import folded_words
from rawikid.text.scripts import script_of
from rawikid.text.sentences import sentences
from rawikid.wiki.check.grounds import Ground

_WORD = r"[A-ZÀ-ÖØ-ÞА-Я][^\W_]*(?:['’][A-Z]\w+)?"
_NAME = re.compile(rf"(?<![\w'’]){_WORD}(?:(?:\.? |-| (?:of|de|von|van|the|of the) ){_WORD})*")
# A town may bear out a nationality, which the model knows better.
_ADJECTIVE = re.compile(r"(?:The )?[A-Z][a-z]+(?:[iec]an|ish|ese|ist|ic|nch)s?")
_NO_NAMES = lexicon.words("stop") | {month.lower() for month in MONTHS}
# "Italian" is borne out by "Italy".
_ROOT_LETTERS = 4


def lacking_names(text: str, grounds: Sequence[Ground]) -> list[str]:
    """One word of a name is enough. A translation spells names its own way, and is let be."""
    if any(script_of(ground.text) != script_of(text) for ground in grounds):
        return []
    sources = {ground.source.path: ground.source for ground in grounds}.values()
    near = folded_words(" ".join(f"{one.source.path} {one.setting} {one.text}" for one in grounds))
    lacking = []
    for name in _names(text):
        words = [word for word in re.findall(_WORD, name) if word.lower() not in _NO_NAMES]
        roots = [folded_words(word)[:_ROOT_LETTERS] for word in words]
        if not words or any(re.search(rf"\b{re.escape(root)}", near) for root in roots):
            continue
        pattern = re.compile("|".join(_spellings(words)))
        if not any(pattern.search(source.document.text) for source in sources):
            lacking.append(name)
    return list(dict.fromkeys(lacking))


def _names(text: str) -> list[str]:
    """A capital at the start of a sentence makes no name by itself."""
    found = (name for sentence in sentences(text) for name in _NAME.finditer(sentence))
    names = (name[0] for name in found if name.start() > 1 or not _is_one_word(name[0]))
    return [name for name in names if not _ADJECTIVE.fullmatch(name)]


def capitalised(text: str, source: str) -> Iterator[str]:
    """A sentence's first word counts unless it is small, or the source has it in lower case."""
    for found in _NAME.finditer(text):
        first, _, rest = found[0].partition(" ")
        is_opening = not any(map(str.isalnum, text[: found.start()]))
        if first.lower() in _NO_NAMES or (
            is_opening and not rest and f" {first.lower()}" in source
        ):
            first = ""
        if (name := f"{first} {rest}".strip().removeprefix("of ")) and not _ADJECTIVE.fullmatch(
            name
        ):
            yield name


def _is_one_word(name: str) -> bool:
    return name.isalpha() and name.istitle()


def _spellings(words: list[str]) -> list[str]:
    """Patterns for each word, for the name's initials, and for what initials stand for."""
    patterns = [rf"\b(?i:{re.escape(word[:_ROOT_LETTERS])})" for word in words]
    if len(words) > 1:
        patterns.append(r"\b" + r"\.?".join(word[0] for word in words) + r"\b")
    for word in (one for one in words if one.isupper() and one.isalpha() and len(one) > 1):
        patterns.append(r"\b(?i:" + r"\w*+[ .-]++(?:(?:of|and|the) )?".join(word) + ")")
    return patterns

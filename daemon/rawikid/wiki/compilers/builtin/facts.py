"""A sentence taken apart, so that it can be compared with another."""

import re
import unicodedata
from functools import lru_cache

import msgspec

from rawikid.text import lexicon
from rawikid.text.amounts import Amount, amounts_in
from rawikid.text.lexicon import UNSPACED
from rawikid.text.terms import WORD, simplified, stem
from rawikid.text.wording import CODE_SPAN, is_unspaced

_NEGATION = lexicon.pattern("negation")
_CONDITION = lexicon.pattern("condition")
_INSTANCE = lexicon.pattern("instance")
_LIGHT = re.compile("|".join(sorted(lexicon.words("light_unspaced"))))
_EMPTY = (
    lexicon.words("stop")
    | lexicon.words("particles")
    | lexicon.words("light_characters")
    | {stem(word) for word in lexicon.words("light")}
)
# C, C++ and C# are three names.
_SIGNED = rf"{WORD}(?:\+\+|#(?!\w))?"
_TOKEN = re.compile(rf"[{UNSPACED}]|{_SIGNED}")
_NAME = re.compile(rf"{_SIGNED}(?:-{WORD})*")
_CLAUSE_END = re.compile(
    r"[,;:](?!\d)|(?= (?:because|but|so|since|as it|and (?:must|is|are|will))\b)"
)
_CONTRASTS = {
    word: (group, members)
    for members, group in lexicon.table("contrasts").items()
    for word in members.split(",")
}
_CONTRAST = re.compile(
    "|".join(word if is_unspaced(word) else rf"\b{word}s?\b" for word in _CONTRASTS), re.IGNORECASE
)


class Word(msgspec.Struct, frozen=True, gc=False):
    """A word that carries meaning, or a Chinese character. `clause` counts from 0."""

    stem: str
    written: str
    clause: int


class Fact(msgspec.Struct, frozen=True):
    """`frame` is the sentence with the same figure for every amount.

    `names` are proper names. `codes` are names in code, or with digits, such as a version.
    `denied` are the clauses that a negation stands in.
    """

    frame: str
    words: tuple[Word, ...]
    stems: frozenset[str]
    amounts: tuple[Amount, ...]
    denied: tuple[int, ...]
    names: frozenset[str]
    codes: frozenset[str]
    contrasts: frozenset[tuple[str, str]]
    conditional: bool
    instance: bool


# The claims of a busy article are compared with source after source.
@lru_cache(maxsize=1024)
def fact_of(sentence: str) -> Fact:
    text = " ".join(unicodedata.normalize("NFKC", sentence).split())
    text = re.sub(r"(?<=\bwithin )an?(?= (?:hour|day|week|month|year)\b)", "1", text)
    amounts = amounts_in(text)
    rest = frame = text
    for start, end in sorted({(amount.start, amount.end) for amount in amounts}, reverse=True):
        rest = rest[:start] + " " * (end - start) + rest[end:]
        frame = frame[:start] + re.sub(r"\d[\d,.]*", "10", text[start:end]) + frame[end:]
    words: list[Word] = []
    denied: list[int] = []
    for number, clause in enumerate(_CLAUSE_END.split(rest)):
        clause, negations = _NEGATION.subn(" ", _LIGHT.sub(" ", clause))
        denied += [number] * (negations % 2)
        for token in _TOKEN.findall(clause):
            folded = simplified(token) if len(token) == 1 else token.casefold()
            if folded not in _EMPTY and stem(folded) not in _EMPTY:
                words.append(Word(stem(folded), token, number))
    names, codes = names_in(rest)
    contrasts = (
        _CONTRASTS.get(one) or _CONTRASTS[one[:-1]] for one in _CONTRAST.findall(text.lower())
    )
    return Fact(
        frame=frame,
        words=tuple(words),
        stems=frozenset(word.stem for word in words),
        amounts=tuple(amounts),
        denied=tuple(denied),
        names=names,
        codes=codes,
        contrasts=frozenset(contrasts),
        conditional=_CONDITION.search(text) is not None,
        instance=_INSTANCE.search(text) is not None,
    )


def names_in(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The stems of proper names, and the names in code or with digits."""
    codes = {span.strip("` \"'").casefold() for span in CODE_SPAN.findall(text)}
    names: set[str] = set()
    prose = CODE_SPAN.sub(" x ", text)
    # In Chinese, a Latin word is a name.
    foreign = is_unspaced(prose)
    for found in _NAME.finditer(prose):
        word = found[0]
        if "_" in word or any(map(str.isdigit, word)):
            codes.add(word.casefold())
        elif (
            word != "x"
            and word.casefold() not in _EMPTY
            and (foreign or not word[1:].islower() or (word[0].isupper() and found.start() > 0))
        ):
            names.update(stem(part) for part in word.casefold().split("-"))
    return frozenset(names), frozenset(codes - {""})

"""A query as terms. No character of it is syntax."""

import os
import re
from collections.abc import Sequence

import msgspec
import numpy as np

from rawikid.projection.keywords.lookup import Term
from rawikid.text.dates import MONTH
from rawikid.text.scripts import script_of
from rawikid.text.spellings import humps, spelled_things
from rawikid.text.tokens import JOINED, WORD, Terms, pairs, stems, tokenize, word_terms
from rawikid.text.vocabulary import ENGLISH, STOP_WORDS

_ASKING_WORDS = [word for word in STOP_WORDS if not word.isascii()]
_MONTH = re.compile(rf"\b(?:{MONTH.lower()})\b")


class Question(msgspec.Struct, frozen=True):
    """`terms` can make a hit. `characters`, the halves of its pairs, can only rank one.

    Each of `wholes`, such as a date, stands for the terms that it is written with here. `days`
    are those that are days. `written` has the words among `terms` as they were typed, and
    `guesses` further words to accept for some of these.
    """

    text: str
    sequence: Terms
    terms: list[Term]
    characters: list[Term]
    script: str
    wholes: dict[Term, frozenset[int]]
    days: frozenset[int]
    written: dict[Term, str]
    guesses: dict[str, Sequence[str]] = {}


def parse(text: str) -> Question:
    tokens = tokenize(text)
    values, sequence = tokens.values, tokens.terms
    is_word = sequence >= WORD
    letters = "".join(" " if term >= WORD else chr(term) for term in sequence.tolist())
    telling = np.ones(len(values), np.bool_)
    # Capitals mark a name such as IT, WHO or the A of "vitamin A".
    spelled = [text[a:b] for a, b in zip(tokens.starts[is_word], tokens.ends[is_word], strict=True)]
    telling[is_word] = [
        word not in ENGLISH or (typed.isupper() and typed != "I" and at + len(word) > 1)
        for at, (word, typed) in enumerate(zip(tokens.words, spelled, strict=True))
    ]
    for asking in _ASKING_WORDS:
        letters = letters.replace(asking, "\0" * len(asking))
    telling &= np.array([letter != "\0" for letter in letters], np.bool_)
    if not telling.any():
        telling[:] = True
    texts = [chr(term) if term < WORD else "" for term in sequence.tolist()]
    for at, word, stem in zip(
        np.flatnonzero(is_word).tolist(), tokens.words, stems(tokens.words), strict=True
    ):
        texts[at] = os.path.commonprefix([word, stem]) or word  # noqa: RUF071
    pair_terms, seconds = pairs(values)
    kept = telling[seconds] & telling[seconds - 1]
    paired = np.zeros(len(values), np.bool_)
    paired[seconds[kept]] = paired[seconds[kept] - 1] = True

    def singles(chosen: list[int]) -> list[Term]:
        return list({sequence[at]: Term(int(sequence[at]), texts[at]) for at in chosen}.values())

    # What is left of a run beside an asking word, as 是 in 是谁, is too little to make a hit.
    in_run = (values >= JOINED) | np.roll(values >= JOINED, -1)
    alone = telling & ~(in_run if paired.any() or is_word.any() else paired)
    terms = singles(np.flatnonzero(alone).tolist()) + [
        Term(term, texts[at - 1] + texts[at])
        for term, at in dict(
            zip(pair_terms[kept].tolist(), seconds[kept].tolist(), strict=True)
        ).items()
    ]
    halves = singles(np.flatnonzero(telling & ~alone).tolist())
    made = set(terms)
    characters = [term for term in halves if term not in made]
    wholes: dict[Term, frozenset[int]] = {}
    days = set()
    for thing in spelled_things(_MONTH.sub(lambda name: name[0].title(), text), loosely=True):
        within = (tokens.ends > thing.start) & (tokens.starts < thing.end)
        inner = pair_terms[within[seconds] & within[seconds - 1]]
        whole = Term(int(word_terms([thing.key])[0]), text[thing.start : thing.end].lower())
        wholes[whole] = frozenset([*sequence[within].tolist(), *inner.tolist()])
        if thing.kind == "date" and thing.key.count("-") > 1:
            days.add(whole.value)
    for start, end in humps(text):
        at, word = int(tokens.ends.searchsorted(start, "right")), text[start:end].lower()
        whole, part = Term(int(sequence[at]), texts[at]), Term(int(word_terms([word])[0]), word)
        if word not in ENGLISH:
            wholes[whole] = wholes.get(whole, frozenset()) | {part.value}
            terms += [part] * all(part.value != term.value for term in terms)
    typed_as = dict(zip(sequence[is_word].tolist(), spelled, strict=True))
    written = {term: typed_as[term.value] for term in terms if term.value in typed_as}
    return Question(
        text.strip(), sequence, terms, characters, script_of(text), wholes, frozenset(days), written
    )

"""Which of a task's extracts bear a model's sentence out. The model is never asked."""

import re
from collections.abc import Sequence
from itertools import combinations

from rawikid.text import lexicon
from rawikid.text.terms import share, terms
from rawikid.text.wording import length
from rawikid.wiki.check.quotations import Statement
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal

# A sentence that fails costs only its wording, so it must be surer than the editor demands.
SURE = 0.9
# In the extracts' own language, this share of its words must be theirs.
OWN_WORDS = 0.7
# An extract gives way to sentences that have this share of its words.
TOLD = 0.35
SHORTEST = 5
_TRIES = 3

_DEFINED_AFTER = lexicon.pattern("defined_after")
_LEANING = lexicon.pattern("leaning")
_OF_THE_TASK = lexicon.pattern("of_the_task")
_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")


def backing(
    editor: Editor, sentence: str, extracts: Sequence[Statement], alone: bool, translated: bool
) -> tuple[Statement, ...]:
    """The fewest extracts that bear it out, or none. With `alone`, one must do.

    Raises `ModelUnavailable`.
    """
    # In translation, "the shop" becomes "this shop".
    leans = not translated and _LEANING.match(sentence)
    if length(sentence) < SHORTEST or leans or _OF_THE_TASK.search(sentence):
        return ()
    wanted = terms(sentence)

    def held(group: tuple[Statement, ...]) -> float:
        return share(wanted, terms(_joined(group)))

    groups = [one for size in (1, 2)[: 2 - alone] for one in combinations(extracts, size)]
    # A second extract must bring a tenth of the words.
    groups.sort(key=lambda group: 0.1 * len(group) - held(group))
    for group in [one for one in groups if translated or held(one) >= OWN_WORDS][:_TRIES]:
        if not (translated or defined_in(sentence) <= defined_in(_joined(group))):
            continue
        (found,) = editor.judge.weigh([(_joined(group), sentence)])
        if found.entailment >= SURE and _stands(editor, cited(sentence, group)):
            return group
    return ()


def defined_in(text: str) -> set[str]:
    """The last term of each thing of which a text says what it is.

    A small model makes "Okafor is a new kettle" of "Okafor designed a new kettle", and the checker
    lets that pass.
    """
    text = _ASIDE.sub("", text)
    heads = (terms(text[: found.start()])[-1:] for found in _DEFINED_AFTER.finditer(text))
    return {term for head in heads for term in head}


def cited(sentence: str, extracts: Sequence[Statement]) -> Statement:
    quotes = dict.fromkeys(quote for one in extracts for quote in one.quotes)
    return Statement(sentence, tuple(quotes), extracts[0].heading, label=extracts[0].label)


def is_told(extract: Statement, sentences: Sequence[str], translated: bool) -> bool:
    enough = share(terms(extract.text), terms(" ".join(sentences))) >= TOLD
    return bool(sentences) and (translated or enough)


def _joined(extracts: Sequence[Statement]) -> str:
    return " ".join(one.text for one in extracts)


def _stands(editor: Editor, statement: Statement) -> bool:
    try:
        return editor.check(statement).stands
    except Refusal:
        return False

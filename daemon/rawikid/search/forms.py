"""The words of a base that stand for a query's word: its other forms, or else what was meant."""

from collections.abc import Sequence
from difflib import get_close_matches

from rawikid.projection.keywords.lookup import Lookup, Term
from rawikid.search.question import Question
from rawikid.text.folding import folded_words
from rawikid.text.tokens import word_terms
from rawikid.text.vocabulary import LANGUAGE_MARK, SHORTEST_WORD, form_prefixes

_MOST_FORMS, _MOST_GUESSES = 16, 4
# One letter more or less in five, or one wrong in seven.
_NEAR, _SHORTEST_TYPO = 0.85, 5


def other_forms(question: Question, lookup: Lookup) -> dict[Term, list[Term]]:
    """For each word its inflections, the compounds with it, and the other guesses at it."""
    languages = [entry[1:] for entry in lookup.entries(LANGUAGE_MARK)]
    taken = {term.value for term in (*question.terms, *question.wholes)}
    forms: dict[Term, list[Term]] = {}
    for term, written in question.written.items() if languages or question.guesses else ():
        prefixes = [prefix for one in languages for prefix in form_prefixes(one, written)]
        entries = (entry for prefix in prefixes for entry in lookup.entries(prefix, _MOST_FORMS))
        words = [*question.guesses.get(written, ()), *(e.rpartition(":")[2] for e in entries)]
        for value, word in zip(word_terms(words).tolist(), words, strict=True):
            if value not in taken:
                taken.add(value)
                forms.setdefault(term, []).append(Term(value, word))
    return forms


def guesses(written: str, lookup: Lookup) -> Sequence[str]:
    """A word's completions, the commonest first, or else its nearest spellings."""
    word = folded_words(written)
    if len(word) < SHORTEST_WORD:
        return []
    if completions := lookup.entries(word, _MOST_GUESSES):
        return completions
    if len(word) < _SHORTEST_TYPO or not word.isalpha():
        return []  # a number that differs is another number
    alike = (one for one in lookup.entries(word[0]) if abs(len(one) - len(word)) <= 2)
    return get_close_matches(word, filter(str.isalpha, alike), _MOST_GUESSES, _NEAR)

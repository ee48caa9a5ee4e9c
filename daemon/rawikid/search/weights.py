"""How much each term of a question says in one base."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.projection.keywords.lookup import Lookup, Term
from rawikid.projection.vectors.files import among
from rawikid.search.forms import other_forms
from rawikid.search.question import Question
from rawikid.text.folding import Indices
from rawikid.text.tokens import Terms

Scores = NDArray[np.float64]

# A longer question keeps its rarest terms; more would cost time and hardly change the order.
MOST_TERMS = 64
# As if the base held this many more chunks, with none of the terms. Without them, a word in the
# only file of a base would weigh a fifth of a word that is nowhere.
_UNSEEN_CHUNKS = 20


class Weights(msgspec.Struct, frozen=True):
    """The terms that the base holds, sorted by value. `makes` marks those that can make a hit.

    `total` is the idf of the whole question, unseen terms included. Dividing by it makes a score
    absolute: it fades by itself when the question's words are not in the base. `implied` has,
    for a term such as a date, the numbers of the terms that a passage with it is credited with.
    """

    terms: list[Term]
    values: Terms
    idf: Scores
    makes: NDArray[np.bool_]
    total: float
    implied: dict[int, list[int]]

    @property
    def leads(self) -> Scores:
        """What each term is worth in the choice of candidates."""
        leads: Scores = self.idf * self.makes
        for whole, parts in self.implied.items():
            leads[whole] += self.idf[parts].sum()
        return leads

    def making(self) -> dict[Term, float]:
        leads = self.leads
        return {self.terms[at]: float(leads[at]) for at in np.flatnonzero(self.makes)}

    def numbers_of(self, terms: Terms) -> tuple[NDArray[np.bool_], Indices]:
        """Which of these terms are among ours, and the numbers of those."""
        held = among(terms, self.values)
        return held, self.values.searchsorted(terms[held])


def weigh(question: Question, lookup: Lookup) -> Weights:
    asked = {term.value for term in question.terms}
    wholes = [term for term in question.wholes if term.value not in asked]
    forms = other_forms(question, lookup)
    others = {form: frozenset([term.value]) for term, its in forms.items() for form in its}
    terms = [*question.terms, *wholes, *others, *question.characters]
    values = np.array([term.value for term in terms], np.int64)
    held = np.array(lookup.frequencies(terms), np.float64)
    is_form = np.array([term in others for term in terms], np.bool_)
    # A word is as common as all its forms together, which weigh only through it.
    for term, its in forms.items():
        own = terms.index(term)
        held[own] = min(lookup.size, held[own] + sum(held[terms.index(form)] for form in its))
    idf = np.log1p((lookup.size + _UNSEEN_CHUNKS - held + 0.5) / (held + 0.5)) * ~is_form
    makes = np.arange(len(terms)) < len(terms) - len(question.characters)
    is_held = set(values[held > 0].tolist())
    # A spelling that the base lacks is no loss where the base has the thing in another.
    for whole, parts in question.wholes.items():
        other = parts if whole.value in is_held else {whole.value}
        if whole.value in is_held or whole in wholes or parts <= is_held:
            idf[np.isin(values, list(other - is_held))] = 0
    rarest = np.argsort(-idf, kind="stable")
    seen = rarest[held[rarest] > 0]
    kept = np.concatenate([seen[makes[seen]][:MOST_TERMS], seen[~makes[seen]][:MOST_TERMS]])
    total = idf.sum() * idf[kept].sum() / idf[seen].sum() if seen.size else 1.0
    kept = kept[values[kept].argsort()]
    numbers = {value: number for number, value in enumerate(values[kept].tolist())}
    implied = {
        numbers[whole.value]: [numbers[part] for part in sorted(parts) if part in numbers]
        for whole, parts in (question.wholes | others).items()
        if whole.value in numbers
    }
    chosen = [terms[at] for at in kept]
    return Weights(chosen, values[kept], idf[kept], makes[kept], float(total), implied)

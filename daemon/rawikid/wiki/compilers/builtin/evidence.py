"""The best of what the sources say of each subject."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import nsmallest

import msgspec
from msgspec.structs import replace

from rawikid.text.sentences import is_ended
from rawikid.text.terms import terms
from rawikid.wiki.compilers.builtin import worth
from rawikid.wiki.compilers.builtin.extracts import Extract
from rawikid.wiki.plan import Matcher

# Twice what an article has room for, so that the loss of a source leaves others to take.
MOST_KEPT = 32
MOST_OPENINGS = 3
_MOST_LATEST = 3
_MOST_OF_ONE_SOURCE = 20
_PROSE = 0.8
# A label and a row of names, as of those present, says nothing of any one of them.
_ROLL = re.compile(r"[^:：]{1,40}[:：](?:[\w '’()-]{1,30}+[,、;]){2,}+[\w '’()-]{1,60}+[.。]?")
# As `tells` and `defines`: a row that a subject heads is about it, and is no opening.
_OF_A_ROW = 0.9, -30.0


class ScoredExtract(msgspec.Struct, frozen=True, gc=False, array_like=True):
    """`tells` is a probability, and `defines` a logit. `others` are the keys of other subjects."""

    extract: Extract
    tells: float
    defines: float
    others: tuple[str, ...] = ()
    reply: Extract | None = None

    @property
    def place(self) -> tuple[str, int]:
        return self.extract.path, self.extract.start


class SubjectEvidence(msgspec.Struct, frozen=True):
    """A subject's evidence, and all the sources that are `mentioning` it."""

    evidence: list[ScoredExtract] = []
    mentioning: frozenset[str] = frozenset()

    def without(self, paths: frozenset[str]) -> "SubjectEvidence":
        kept = [one for one in self.evidence if one.extract.path not in paths]
        return SubjectEvidence(kept, self.mentioning - paths)

    def with_source(self, path: str, new: Iterable[ScoredExtract]) -> "SubjectEvidence":
        every = [*self.evidence, *new]
        return SubjectEvidence(
            _best(every) if len(every) > MOST_KEPT else every, self.mentioning | {path}
        )


def _best(every: Sequence[ScoredExtract]) -> list[ScoredExtract]:
    """The most telling, the likeliest definitions and the latest news."""
    telling = [one for one in every if one.tells > 0.5 and one.extract.context.date]
    kept = (
        *nsmallest(MOST_KEPT, every, lambda one: (-one.tells, one.place)),
        *nsmallest(MOST_OPENINGS, every, lambda one: (-one.defines, one.place)),
        *sorted(telling, key=lambda one: (one.extract.context.date, one.tells))[-_MOST_LATEST:],
    )
    return list({one.place: one for one in kept}.values())


def mentions_in(
    extracts: Sequence[Extract], matcher: Matcher[str]
) -> Iterator[tuple[int, str, worth.Signals, tuple[str, ...]]]:
    """For each subject in each extract: its number, the subject's key, signals, and the others."""
    earlier = Counter[str]()
    heading = cache(lambda headings: {key for one in headings for *_, key in matcher.find(one)})
    # Among sentences, a line with no stop is a caption, or a part of the sentence above a list.
    is_prose = sum(is_ended(one.text) for one in extracts) > _PROSE * len(extracts)
    for number, extract in enumerate(extracts):
        is_statement = not (extract.form or extract.leads_in or _ROLL.fullmatch(extract.text))
        is_statement = is_statement and (is_ended(extract.text) or not is_prose)
        if extract.leans or not is_statement or not (found := matcher.find(extract.text)):
            continue
        own, keys = worth.own_signals(extract), dict.fromkeys(key for *_, key in found)
        for key in keys:
            spans = [(start, end) for start, end, one in found if one == key]
            others = [start for start, _, one in found if one != key]
            heads = key in heading(extract.context.trail)
            signals = worth.mention_signals(extract, spans, others, earlier[key], heads)
            earlier[key] += 1
            yield number, key, own | signals, tuple(one for one in keys if one != key)


def evidence_in(
    extracts: Sequence[Extract], matcher: Matcher[str]
) -> dict[str, list[ScoredExtract]]:
    """Of one source, by the subjects' keys."""
    weights, found = worth.weights(), defaultdict(list)
    for number, key, signals, others in mentions_in(extracts, matcher):
        tells = worth.probability(worth.logit(weights.tells, signals))
        defines = worth.logit(weights.defines, signals)
        one = ScoredExtract(
            extracts[number], tells, defines, others, _reply(extracts, number, matcher)
        )
        found[key].append(one)
    for table in extracts:
        for name, quote in table.rows:
            for key in (key for *span, key in matcher.find(name) if span == [0, len(name)]):
                row = replace(table, quotes=(quote,), rows=())
                found[key].append(ScoredExtract(row, *_OF_A_ROW))
    return {
        key: _best(each) if len(each) > _MOST_OF_ONE_SOURCE else each for key, each in found.items()
    }


def _reply(extracts: Sequence[Extract], number: int, matcher: Matcher[str]) -> Extract | None:
    """The next speaker's first words, where they take up those of this extract."""
    said, following = extracts[number], extracts[number + 1 : number + 3]
    speaker = following[0].context.speaker if following else ""
    if not said.context.speaker or speaker in ("", said.context.speaker):
        return None
    turn = [one for one in following if one.block == following[0].block and not one.form]
    # Everybody names the matter at hand, so that shows nothing.
    names = " ".join(said.text[start:end] for start, end, _ in matcher.find(said.text)[:1])
    words = {term for term in terms(said.text) if len(term.encode()) > 4} - set(terms(names))
    for count, one in enumerate(turn, 1):
        if words.intersection(terms(one.text)):
            text = " ".join(each.text for each in turn[:count])
            quotes = tuple(quote for each in turn[:count] for quote in each.quotes)
            return Extract(text, quotes, one.context, one.block)
    return None

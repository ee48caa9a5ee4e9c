"""The stretches that may answer a question, each as the reranker has read it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import msgspec
import numpy as np
from msgspec.structs import replace

from rawikid.answer.exact import capitals_are_names, fitted, holds, is_addressed, spelled_out
from rawikid.answer.library import Library
from rawikid.answer.question import ParsedQuestion, read_question
from rawikid.answer.stretches import Stretch
from rawikid.answer.times import PERIOD
from rawikid.text.numbers import numbers_in
from rawikid.text.scripts import is_foreign, script_of
from rawikid.text.terms import share, terms

# The reranker reads the passages that share most with the question, and then others of the best
# hits, since an answer may share no word. It stops after the first few if one is a plain answer.
_FIRST, _BY_WORDS, _READ = 4, 8, 12
_PLAIN = 5.0
_HITS_WITHIN = 20
# The best is read again with its neighbours, and so is the next, if its logit is this close.
_WIDENED, _CLOSE = 2, 2.0
# A prepared model loads in a few seconds. A download is not waited for.
_LOADING_SECONDS = 10
# With less of its words in the passages, a question's names may be in another language too.
_WORDS_FOR_NAMES = 0.25
# The headings that have this much of a question say what it asks.
_HEADED = 0.6


class Shortlist(msgspec.Struct):
    """The passages that fit a question, the likeliest first, and the weight of each of its terms.

    `wording` is the question with its sources' spellings.
    A question that is `foreign` to them is in another language, so that its words tell nothing.
    """

    question: ParsedQuestion
    wording: str
    stretches: list[Stretch]
    weights: dict[str, float]
    foreign: bool = False
    phrases: set[tuple[str, str]] = set()

    def share(self, *held: set[str]) -> float:
        """Of the question's weight, in any of these terms."""
        found = (w for term, w in self.weights.items() if any(term in one for one in held))
        return sum(found) / (sum(self.weights.values()) or 1)

    def is_named_speaker(self, stretch: Stretch) -> bool:
        speakers = " ".join({one.context.speaker for one in stretch.passages})
        return any(mark.kind == "name" and holds(speakers, mark) for mark in self.question.marks)

    def naming(self, stretch: Stretch) -> float:
        """How much of a row's name is in the question."""
        row = stretch.passages[0].row
        return share(terms(row.cells[0]), self.weights) if row else 0


def gather(question: ParsedQuestion, library: Library, earlier: Sequence[str] = ()) -> Shortlist:
    """Search for the question, and again within the source or the speaker that it names."""
    request = replace(library.filters, query=question.text, earlier=list(earlier))
    found = library.stretches(request)
    if question.days and not question.now and not (request.since or request.until):
        found += library.stretches(
            replace(request, since=question.days.first, until=question.days.last)
        )
    if not found:
        return Shortlist(question, question.text, [], {})
    texts = (one.document.text for one in {s.source.path: s.source for s in found}.values())
    wording = spelled_out(question, texts, found)
    if question.days and not question.now:  # A note does not call its own day "last week".
        wording = wording.replace(question.days.words, "")
    spelled = read_question(wording, question.today)
    titles = {f"{s.context.title} {s.context.name}": s.source.path for s in found}
    names = [mark for mark in spelled.marks if mark.kind in ("name", "initials")]
    named = {mark: {p for title, p in titles.items() if holds(title, mark)} for mark in names}
    whose = [mark for mark in names if named[mark]]
    voices = {one.context.speaker for one in found}
    who = [mark for mark in names if any(holds(voice, mark) for voice in voices)]
    speakers = request.speakers or [spelled.text[mark.start : mark.end] for mark in who]
    # Among its own passages, a name tells none from another. A table words a period its way.
    if (rest := PERIOD.sub("", spelled.without(*{*whose, *who}))) != question.text and terms(rest):
        sources = sorted(set[str]().union(*named.values())) or request.sources
        within = replace(request, query=rest, sources=sources, speakers=speakers)
        found += library.stretches(replace(within, top_k=_HITS_WITHIN))
    # Anywhere in a source will not do for another's own name, nor for initials that are in use.
    near = {mark.key for mark in whose} | (question.keys("initials") - spelled.keys("initials"))
    return _pool(question, spelled, found, near)


def _pool(
    asked: ParsedQuestion, spelled: ParsedQuestion, found: list[Stretch], near: set[str]
) -> Shortlist:
    found = list({one.key: one for one in sorted(found, key=lambda one: one.score)}.values())
    counts = Counter(term for one in found for term in one.terms | one.setting_terms)
    wanted = spelled.matter | asked.keys("year")
    weights = {term: math.log(1 + (len(found) + 1) / (counts[term] + 1)) for term in wanted}
    prose = " ".join(one.text for one in found[-40:] if one.passages[0].kind == "sentence")
    words = terms(asked.without(*asked.marks))
    shared = sum(bool(counts[term]) for term in words) / len(words) if words else 1
    best = max(found, key=lambda one: one.score)
    foreign = not shared or is_foreign(best.read, script_of(asked.text))
    pool = Shortlist(
        asked,
        spelled.text,
        [],
        weights,
        foreign,
        {pair for one in found for pair in pairwise(terms(one.text))},
    )
    names = shared >= _WORDS_FOR_NAMES and capitals_are_names(f"{asked.text} {prose}")

    def likeness(one: Stretch) -> float:
        held = pool.share(one.terms, one.title_terms) + pool.share(one.terms, one.setting_terms)
        return held + (one.score + pool.naming(one)) / 2 + pool.is_named_speaker(one)

    def fitting(stretches: Iterable[Stretch], most: int) -> None:
        for one in stretches:
            if len(pool.stretches) < most and one.key not in seen:
                seen.add(one.key)
                if fit := fitted(asked, one, names, near):
                    pool.stretches.append(fit)

    seen: set[object] = set()
    found.sort(key=likeness, reverse=True)
    fitting((one for one in found if is_addressed(asked, one)), len(found))
    if pool.stretches:
        return replace(pool, stretches=_agreeing(pool.stretches)[:_READ])
    fitting(found, _BY_WORDS)
    fitting(sorted(found, key=lambda one: -one.score), _READ)
    return pool


def _agreeing(rows: list[Stretch]) -> list[Stretch]:
    """A report gives the figure of the whole in several tables, and that of a part in few."""
    cells = [next(filter(None, row.cells[1:]), "") for one in rows if (row := one.passages[0].row)]
    figures = [frozenset(numbers_in(cell)) for cell in cells]
    counts = Counter(figures)
    return [
        one for one, its in zip(rows, figures, strict=True) if counts[its] == max(counts.values())
    ]


def reranked(pool: Shortlist, library: Library, alone: str = "") -> list[tuple[Stretch, float]]:
    """Each candidate with the reranker's logit. Raises `ModelUnavailable`."""
    read: dict[object, tuple[Stretch, float]] = {}

    def rerank(stretches: Iterable[Stretch]) -> None:
        new = {one.key: one for one in stretches if one.key not in read}
        texts = [one.read for one in new.values()]
        asked = list(filter(None, (pool.wording, alone)))
        each = [library.models.rerank(one, texts, _LOADING_SECONDS) for one in asked]
        logits = np.mean(each, axis=0).tolist()
        read.update(zip(new, zip(new.values(), logits, strict=True), strict=True))

    standing = [_standing(pool, one) for one in pool.stretches]
    rerank(standing[:_FIRST])
    if pool.foreign or all(logit < _PLAIN for _, logit in read.values()):
        rerank(standing)
    best = sorted(read.values(), key=lambda each: -each[1])[:_WIDENED]
    for one, logit in (each for each in best if each[1] >= best[0][1] - _CLOSE):
        rerank(wider := [each for each in one.wider() if each.key not in read])
        for each in wider:
            # What adds nothing must not stand before an answer, nor after a plain one.
            if read[each.key][1] <= logit and (logit >= _PLAIN or each.first < one.first):
                del read[each.key]
    for one, logit in sorted(read.values(), key=lambda each: -each[1])[:1]:
        if logit < _PLAIN:  # The answer may lie a little further on.
            read.setdefault((widest := one.widest()).key, (widest, logit))
    return list(read.values())


def _standing(pool: Shortlist, stretch: Stretch) -> Stretch:
    """A part of a list or of a short section stands alone only if the question picks it out."""
    picked = (stretch.terms & pool.weights.keys()) - stretch.setting_terms
    if whole := stretch.whole_list():
        words = picked.intersection(terms(stretch.text))
        if not words or all(words <= set(terms(one.text)) for one in whole.passages):
            return whole
    elif not picked and pool.share(stretch.heading_terms) > _HEADED:
        return stretch.whole_section() or stretch.completed()
    return stretch.completed()

"""The stretches that may answer a question, each as the reranker has read it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from rawikid.answer.exact import capitals_are_names, fitted, holds, spelled_out
from rawikid.answer.library import Library
from rawikid.answer.question import Question, read_question
from rawikid.answer.stretches import Stretch
from rawikid.text.scripts import is_foreign, script_of
from rawikid.text.terms import terms

# The reranker reads the passages that share most with the question, and then others of the best
# hits, since an answer may share no word. It stops after the first few if one is a plain answer.
_FIRST, _BY_WORDS, _READ = 4, 8, 12
_PLAIN = 5.0
# The best is read again with its neighbours, and so is the next, if its logit is this close.
_WIDENED, _CLOSE = 2, 2.0
# A prepared model loads in a few seconds. A download is not waited for.
_LOADING_SECONDS = 10
# With less of its words in the passages, a question's names may be in another language too.
_WORDS_FOR_NAMES = 0.25
# The headings that have this much of a question say what it asks.
_HEADED = 0.6


class Pool(msgspec.Struct):
    """The passages that fit a question, the likeliest first, and the weight of each of its terms.

    A question that is `foreign` to them is in another language, so that its words tell nothing.
    """

    question: Question
    stretches: list[Stretch]
    weights: dict[str, float]
    foreign: bool = False

    def share(self, *held: set[str]) -> float:
        """Of the question's weight, in any of these terms."""
        found = (w for term, w in self.weights.items() if any(term in one for one in held))
        return sum(found) / (sum(self.weights.values()) or 1)


def gather(question: Question, library: Library, earlier: Sequence[str] = ()) -> Pool:
    """Search for the question, and again within a source that it names."""
    request = replace(library.filters, query=question.text, earlier=list(earlier))
    found = library.stretches(request)
    if question.days and not question.now and not (request.since or request.until):
        found += library.stretches(
            replace(request, since=question.days.first, until=question.days.last)
        )
    if not found:
        return Pool(question, [], {})
    texts = (one.document.text for one in {s.source.path: s.source for s in found}.values())
    spelled = read_question(spelled_out(question, texts, found), question.today)
    names = [mark for mark in spelled.marks if mark.kind == "name"]
    whose = {f"{s.context.title} {s.context.name}": s.source.path for s in found}
    named = {mark: [p for title, p in whose.items() if holds(title, mark)] for mark in names}
    paths = sorted({path for each in named.values() for path in each})
    # Within its own source, a name tells no passage from another.
    rest = spelled.without(*(mark for mark, each in named.items() if each))
    if rest != question.text and terms(rest):
        found += library.stretches(replace(request, query=rest, sources=paths or request.sources))
    return _pool(question, spelled, found)


def _pool(asked: Question, spelled: Question, found: list[Stretch]) -> Pool:
    found = list({one.key: one for one in sorted(found, key=lambda one: one.score)}.values())
    counts = Counter(term for one in found for term in one.terms | one.setting_terms)
    wanted = {*terms(asked.text), *terms(spelled.text)}
    weights = {term: math.log(1 + (len(found) + 1) / (counts[term] + 1)) for term in wanted}
    prose = " ".join(one.text for one in found[-40:] if one.passages[0].kind == "sentence")
    words = terms(asked.without(*asked.marks))
    shared = sum(bool(counts[term]) for term in words) / len(words) if words else 1
    best = max(found, key=lambda one: one.score)
    foreign = not shared or is_foreign(best.read, script_of(asked.text))
    pool = Pool(spelled, [], weights, foreign)
    names = shared >= _WORDS_FOR_NAMES and capitals_are_names(f"{asked.text} {prose}")

    def likeness(one: Stretch) -> float:
        return pool.share(one.terms) + pool.share(one.terms, one.setting_terms) + one.score / 2

    def fitting(stretches: Iterable[Stretch], most: int) -> None:
        for one in stretches:
            if len(pool.stretches) < most and one.key not in seen:
                seen.add(one.key)
                if fit := fitted(spelled, one, names) or fitted(asked, one, names):
                    pool.stretches.append(fit)

    seen: set[object] = set()
    found.sort(key=likeness, reverse=True)
    fitting(found, _BY_WORDS)
    fitting(sorted(found, key=lambda one: -one.score), _READ)
    return pool


def reranked(pool: Pool, library: Library, alone: str = "") -> list[tuple[Stretch, float]]:
    """Each candidate with the reranker's logit. Raises `ModelUnavailable`."""
    read: dict[object, tuple[Stretch, float]] = {}

    def rerank(stretches: Iterable[Stretch]) -> None:
        new = {one.key: one for one in stretches if one.key not in read}
        texts = [one.read for one in new.values()]
        asked = list(filter(None, (pool.question.text, alone)))
        each = [library.models.rerank(one, texts, _LOADING_SECONDS) for one in asked]
        logits = np.mean(each, axis=0).tolist()
        read.update(zip(new, zip(new.values(), logits, strict=True), strict=True))

    standing = [_standing(pool, one) for one in pool.stretches]
    rerank(standing[:_FIRST])
    if pool.foreign or all(logit < _PLAIN for _, logit in read.values()):
        rerank(standing)
    best = sorted(read.values(), key=lambda each: -each[1])[:_WIDENED]
    rerank(wide for one, logit in best if logit >= best[0][1] - _CLOSE for wide in one.wider())
    return list(read.values())


def _standing(pool: Pool, stretch: Stretch) -> Stretch:
    """A part of a list or of a short section stands alone only if the question picks it out."""
    picked = (stretch.terms & pool.weights.keys()) - stretch.setting_terms
    if whole := stretch.whole_list():
        if not picked or all(picked <= set(terms(one.text)) for one in whole.passages):
            return whole
    elif not picked and pool.share(stretch.setting_terms) > _HEADED:
        return stretch.whole_section() or stretch.completed()
    return stretch.completed()

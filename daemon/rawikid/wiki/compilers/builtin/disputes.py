"""Finding the passages of other sources that deny one of this source's, and marking both."""

import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

import msgspec
import structlog

from rawikid.passages import PassageContext
from rawikid.text.plain import squeezed
from rawikid.text.terms import overlap, terms
from rawikid.wiki.article.article import Article, ClaimBlock
from rawikid.wiki.compilers.builtin.comparing import Nearness, differences, nearness
from rawikid.wiki.compilers.builtin.extracts import Extract
from rawikid.wiki.compilers.builtin.sections import Sections
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.store.cache import Database

# A word that more sentences have finds none of them.
_RARE = 40
_ONE_MATTER = 0.3
_RIVALS = 3
# The checker's budget for a source, and for each so many of its sentences one more.
_MOST_PAIRS = 4
_SENTENCES_PER_PAIR = 100
# Two sources that differ in more of their like sentences are two of a kind.
_PARALLEL = 3
# Two texts of more sentences, on many things, tell of like events by chance. Between them only a
# figure or a denial counts.
_LONG = 60


class Rivals(msgspec.Struct, frozen=True):
    """The `old` side is a source's, or else a `claim` in its author's own words."""

    new: Extract
    old: Extract
    near: Nearness
    claim: ClaimBlock | None = None


class Sentences:
    """An index of every source's sentences, by their words."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, path: str, extracts: Sequence[Extract]) -> None:
        run, run_many = self._database.run, self._database.run_many
        with self._database.transaction():
            old = run("SELECT id, terms FROM sentences WHERE path = ?", path)
            rows = [(term, id) for id, packed in old for term in array("I", packed)]
            run_many("DELETE FROM postings WHERE term = ? AND id = ?", rows)
            run("DELETE FROM sentences WHERE path = ?", path)
            first = (run("SELECT max(id) FROM sentences")[0][0] or 0) + 1
            new = list(enumerate(_indexed(extracts), first))
            packed = ((id, path, e.start, array("I", words).tobytes()) for id, (e, words) in new)
            run_many("INSERT INTO sentences VALUES (?, ?, ?, ?)", packed)
            rows = sorted((term, id) for id, (_, words) in new for term in words)
            run_many("INSERT INTO postings VALUES (?, ?)", rows)

    def like(self, path: str, extracts: Sequence[Extract]) -> list[tuple[Extract, str, int]]:
        """Each with the place of a like sentence in another source, the most alike first."""
        run = self._database.run
        own = {id for (id,) in run("SELECT id FROM sentences WHERE path = ?", path)}

        @cache
        def holders(term: int) -> list[int]:
            rows = run("SELECT id FROM postings WHERE term = ? LIMIT ?", term, _RARE + 1)
            return [id for (id,) in rows if id not in own] if len(rows) <= _RARE else []

        found = []
        for extract, words in _indexed(extracts):
            votes = Counter(id for term in words for id in holders(term))
            for id in (id for id, count in votes.most_common(_RIVALS) if count > 1):
                query = "SELECT path, start, terms FROM sentences WHERE id = ?"
                ((other, start, packed),) = run(query, id)
                theirs = array("I", packed)
                shared = 2 * len(words.intersection(theirs)) / (len(words) + len(theirs))
                found += [(-shared, other, start, extract)] * (shared >= _ONE_MATTER)
        found.sort(key=lambda each: each[:3])
        return [(one, other, start) for _, other, start, one in found]


def _indexed(extracts: Sequence[Extract]) -> Iterator[tuple[Extract, set[int]]]:
    for one in extracts:
        if not (one.form or one.leads_in or one.leans):
            words = {zlib.crc32(term.encode(errors="replace")) for term in terms(one.text)}
            yield from [(one, words)] * (len(words) > 1)


def rivals_of(
    path: str,
    sentences: Sentences,
    extracts_of: Callable[[str], Sequence[Extract]],
    main_subjects: Mapping[str, str],
) -> list[Rivals]:
    """The few pairs that are worth the checker's time, the likeliest first."""
    own = extracts_of(path)
    most = _MOST_PAIRS + len(own) // _SENTENCES_PER_PAIR
    found, agreed = [], set[tuple[str, str]]()
    for new, other, start in sentences.like(path, own)[: 10 * most]:
        old = next((one for one in extracts_of(other) if one.start == start), None)
        if old is None or (new.text, other) in agreed:
            continue
        # A source that says the same as well is telling two cases apart.
        agreed.add((new.text, other))
        subjects = [main_subjects.get(path, ""), main_subjects.get(other, "")]
        is_loose = min(len(own), len(extracts_of(other))) > _LONG and not all(subjects)
        if is_loose and not differences(old.text, new.text):
            continue
        if squeezed(old.text) != squeezed(new.text) and all(old.text != one.text for one in own):
            near = nearness(new, old, subjects)
            found += [Rivals(new, old, near)] if near else []
    counts = Counter(one.old.path for one in found)
    same_subject = {
        other: main_subjects.get(other) == main_subjects.get(path, "") for other in counts
    }
    return [
        one for one in found if counts[one.old.path] <= _PARALLEL or same_subject[one.old.path]
    ][:most]


def rivals_in(article: Article, extracts: Sequence[Extract]) -> list[Rivals]:
    """Between a source about a subject, and what a person or a model says in its article."""
    found = []
    for claim in article.claims:
        is_worded = claim.by_person or article.blocks[claim.block].origin.author != "compiler"
        if (
            is_worded
            and claim.status == "current"
            and extracts
            and extracts[0].path not in claim.sources
        ):
            old, words = Extract(claim.text, (), PassageContext(), 0), terms(claim.text)
            new = max(extracts, key=lambda one: overlap(words, terms(one.text)))
            if (shared := overlap(words, terms(new.text))) >= _ONE_MATTER and not new.form:
                near = new.text != old.text and nearness(new, old, [article.path] * 2)
                found += [(shared, Rivals(new, old, near, claim))] if near else []
    return [one for _, one in sorted(found, key=lambda each: -each[0])[:_MOST_PAIRS]]


def mark(editor: Editor, pair: Rivals, sections: Sections, elsewhere: Sequence[str] = ()) -> None:
    """In each article that has either side. If none has, both go to the first of `elsewhere`."""
    if pair.claim:
        editor.dispute(pair.claim.article, pair.claim.id, pair.new.statement())
        return
    sides = pair.old, pair.new
    labels = [sections.label(one) * (pair.near == "apart") for one in sides]
    old_side, new_side = (e.statement(label=label) for e, label in zip(sides, labels, strict=True))
    paths = sorted({entry.path for one in sides for entry in editor.citing(one.path)})
    is_held = False
    for article in map(editor.read, paths):
        old, new = (_claim_of(article, one) for one in sides)
        is_held = is_held or bool(old or new)
        if old and new and (old is new or "disputed" in (old.status, new.status)):
            continue
        try:
            if claim := old or new:
                editor.dispute(
                    article.path, claim.against or claim.id, new_side if old else old_side
                )
        except Refusal as refusal:
            structlog.get_logger().info(
                "dispute left unmarked", path=article.path, why=refusal.code
            )
    if (
        not is_held
        and elsewhere
        and not any(editor.rejects(elsewhere[0], s) for s in (old_side, new_side))
    ):
        (id,) = editor.add(elsewhere[0], [old_side])
        editor.dispute(elsewhere[0], id, new_side)


def _claim_of(article: Article, side: Extract) -> ClaimBlock | None:
    wanted = side.path, squeezed(side.quotes[0].text)
    standing = (claim for claim in article.claims if claim.status != "outdated")
    return next(
        (c for c in standing if wanted in {(one.path, squeezed(one.quote)) for one in c.citations}),
        None,
    )

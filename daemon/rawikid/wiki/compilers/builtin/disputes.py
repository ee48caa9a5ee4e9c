"""Disputes that the checker finds, marked in each article that has either side."""

from collections.abc import Iterator

import structlog

from rawikid.models.service import ModelUnavailable
from rawikid.text.plain import squeezed
from rawikid.wiki.check.meaning import Judge
from rawikid.wiki.check.quotations import Statement
from rawikid.wiki.compilers.builtin.rivals import SAME_WORDS, Rivals, Side, rivals_of
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.format.article import SERIES, Article, Claim
from rawikid.wiki.subjects.store import Mark, TermStore

log = structlog.get_logger()

# The checker's budget for each source.
MOST_PAIRS = 4
# How sure it must be of a contradiction, in its surer direction and in the other.
# By whether the two are in nearly the same words, and whether their sources are `apart`.
SURE = {
    (True, False): (0.85, 0.5),
    (False, False): (0.85, 0.2),
    (True, True): (0.95, 0.9),
    (False, True): (0.98, 0.98),
}
_LOADING_SECONDS = 60.0


def dispute_steps(editor: Editor, store: TermStore, judge: Judge) -> Iterator[None]:
    """Compare each source that is due. Without the checker, they stay due."""
    for path in store.marked(Mark.COMPARE):
        source = store.known(path)
        try:
            for pair in rivals_of(store, source)[:MOST_PAIRS] if source else ():
                if contradicts(judge, pair):
                    _mark(editor, pair)
        except ModelUnavailable as error:
            if error.loading:
                raise PutOff(str(error), "checker_loading", False, _LOADING_SECONDS) from None
            return
        store.unmark(Mark.COMPARE, [path])
        yield


def contradicts(judge: Judge, pair: Rivals) -> bool:
    texts = pair.old.sentence, pair.new.sentence
    surer, other = SURE[pair.overlap >= SAME_WORDS, pair.apart]
    if (there := judge.weigh([texts])[0].contradiction) < other:
        return False
    back = judge.weigh([(texts[1], texts[0])])[0].contradiction
    return back >= other and max(there, back) >= surer


def _mark(editor: Editor, pair: Rivals) -> None:
    """If no article has either side, both go into one that draws on the two sources."""
    sides = pair.old, pair.new
    citing = [{one.path: one for one in editor.citing(side.source.path)} for side in sides]
    paths = sorted(path for path, one in (citing[0] | citing[1]).items() if one.kind != SERIES)
    held = False
    try:
        for article in map(editor.read, paths):
            old, new = (_claim_of(article, side) for side in sides)
            held = held or bool(old or new)
            if old and new and (old is new or "disputed" in (old.status, new.status)):
                continue
            if claim := old or new:
                other = pair.new if old else pair.old
                editor.dispute(article.path, claim.against or claim.id, _statement(other))
        if paths and not held:
            path = max(
                paths, key=lambda one: (one in citing[0] and one in citing[1], one in citing[1])
            )
            (id,) = editor.add(path, [_statement(pair.old)])
            editor.dispute(path, id, _statement(pair.new))
    except Refusal as refusal:
        log.info("dispute left unmarked", source=pair.new.source.path, reason=refusal.message)


def _claim_of(article: Article, side: Side) -> Claim | None:
    wanted = side.source.path, squeezed(side.passage.first.quote)
    standing = (claim for claim in article.claims if claim.status != "outdated")
    return next(
        (c for c in standing if wanted in {(one.path, squeezed(one.quote)) for one in c.citations}),
        None,
    )


def _statement(side: Side) -> Statement:
    return side.passage.statement(path=side.source.path)

"""Disputes that the checker finds, marked in each article that has either side."""

from collections.abc import Iterator

import structlog

from rawikid.models.service import ModelUnavailable
from rawikid.text.plain import squeezed
from rawikid.wiki.compilers.builtin.rivals import SAME_WORDS, Rivals, Side, rivals_of
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.quotations import Statement
from rawikid.wiki.editor.support.meaning import Judge
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.format.article import SERIES, Article, Claim
from rawikid.wiki.subjects.store import Mark, TermStore

log = structlog.get_logger()

# The checker's budget for each source.
MOST_PAIRS = 4
# How sure it must be, in both directions: of nearly the same words, and of others.
SURE = 0.9
SURE_OF_OTHER_WORDS = 0.98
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
    sure = SURE if pair.overlap >= SAME_WORDS else SURE_OF_OTHER_WORDS
    texts = pair.old.sentence, pair.new.sentence
    return all(judge.weigh([one])[0].contradiction >= sure for one in (texts, texts[::-1]))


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

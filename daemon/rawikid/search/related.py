"""The question that finds what is like one file."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from rawiki.errors import InvalidRequest, NotFound
from rawikid.projection.chunking import HIDDEN
from rawikid.projection.keywords.lookup import Scope
from rawikid.projection.view import View, listed_digests
from rawikid.search.candidates import Target
from rawikid.search.question import Question, parse
from rawikid.text.markdown.front_matter import body_start
from rawikid.text.markdown.reading import as_read
from rawikid.text.tokens import pairs, tokenize

# Passages from all over the file stand for it, and of them the most telling terms.
_PASSAGES = 4
_TERMS = 12


def related_question(
    path: str, asked: Question, targets: Sequence[Target]
) -> tuple[Question, tuple[str, str]]:
    """Also the id of the file's base, and its path there."""
    holders = [
        (target, name)
        for target in targets
        for name in (target.layout.relative(path) or path,)
        if name in target.projection.files()
    ]
    if not holders:
        raise NotFound(f"No learned file has the path {path!r}. It starts with raw/ or wiki/.")
    if len(holders) > 1:
        raise InvalidRequest(f"Several bases have {path}. Name one with --kb.")
    [(target, name)] = holders
    return target.projection.read(partial(_question, name, asked)), (target.id, name)


def _question(path: str, asked: Question, view: View) -> Question:
    record = view.files[path]
    digests = listed_digests([record])
    sample = digests[:: math.ceil(len(digests) / _PASSAGES) or 1].tolist()
    found = view.lookup.with_digests(sample, Scope(versions=(record.version,)), 1)
    rows = sorted((passage.row for passage in found), key=lambda row: row.start)
    texts = (row.text[0 if row.start else body_start(row.text) :] for row in rows)
    text = "\n".join(as_read(text.replace(HIDDEN, " "), record.markdown) for text in texts)
    whole = parse(f"{asked.text}\n{text.strip() or path.rpartition('/')[2]}")
    tokens = tokenize(text)
    counts = Counter([*tokens.terms.tolist(), *pairs(tokens.values)[0].tolist()])
    # A term of this file alone finds nothing else.
    telling = {
        term: math.sqrt(counts[term.value]) * math.log(view.lookup.size / held)
        for term, held in zip(whole.terms, view.lookup.frequencies(whole.terms), strict=True)
        if held > min(counts[term.value], len(rows))
    }
    terms = sorted(telling, key=lambda term: -telling[term])[:_TERMS]
    terms = list(dict.fromkeys([*asked.terms, *terms]))
    return Question(whole.text, np.empty(0, np.int64), terms, [], whole.script, {}, frozenset(), {})

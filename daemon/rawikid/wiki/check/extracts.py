"""Whether a claim is its source's own sentences, whole, and so needs no judging."""

import re
from collections.abc import Sequence

from rawikid.text import lexicon
from rawikid.text.plain import folded, squeezed
from rawikid.wiki.check.grounds import Ground, Sentence

_LEANING = lexicon.pattern("leaning")
_MARKUP = re.compile(r"[`*_|\"'“”‘’]|[.。:：](?=\W*$)")
# Between two sentences that follow each other: a space, or the marks of a quote or an item.
_LONGEST_GAP = 40


def is_extract(text: str, grounds: Sequence[Ground]) -> bool:
    """Further quotations may stand beside them. A sentence that leans on the one before it, as
    with "he", follows no other."""
    rest = _key(text)
    spellings = [
        (key, ground.source.path, sentence)
        for ground in grounds
        for sentence in ground.sentences
        for key in (_key(sentence.text), _key(sentence.named))
        if key and sentence.quoted
    ]
    spellings.sort(key=lambda one: -len(one[0]))
    last: tuple[str, Sentence] | None = None
    while rest:
        for key, path, sentence in spellings:
            if rest.startswith(key) and _may_follow(last, path, sentence):
                rest, last = rest[len(key) :].lstrip(".。:："), (path, sentence)
                break
        else:
            return False
    return last is not None


def _may_follow(last: tuple[str, Sentence] | None, path: str, sentence: Sentence) -> bool:
    if last is None or (last[0] == path and 0 <= sentence.start - last[1].end <= _LONGEST_GAP):
        return True
    return not _LEANING.match(sentence.text)


def _key(text: str) -> str:
    return squeezed(_MARKUP.sub("", folded(text)))

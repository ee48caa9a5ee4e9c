"""What a letter says, without its header, greeting, signature and what it quotes."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, takewhile

from rawikid.passages import Passage
from rawikid.text.sentences import is_ended
from rawikid.text.terms import terms
from rawikid.text.words import length

# A greeting, or a line of a signature, has at most so many words.
_LINE_WORDS = 8
_COMMAS = (",", "，")


def parts_of(passages: Sequence[Passage]) -> Iterator[tuple[bool, Sequence[Passage]]]:
    """The passages between headings, and whether they are a letter's own words."""
    for is_heading, group in groupby(passages, lambda one: one.kind == "heading"):
        if not is_heading:
            part = list(group)
            yield (True, _body(part)) if part[0].opens_letter else (False, part)


def _body(letter: Sequence[Passage]) -> list[Passage]:
    """What it quotes has neither its sender nor its day."""
    header, sender = letter[0].block, letter[0].context.speaker
    own = [one for one in dropwhile(lambda one: one.block == header, letter) if one.context.speaker]
    if len(own) > 1 and _is_line(own[0]) and own[0].text.endswith((*_COMMAS, "：")):
        own = own[not own[1].context.lead_in.endswith("：") :]
    names = set(terms(sender))
    said = own[:1] + list(
        takewhile(lambda one: not (_is_line(one) and names.intersection(terms(one.text))), own[1:])
    )
    after = [one for one in own[len(said) :] if is_ended(one.text) or one.depth or one.row]
    if 1 < len(said) < len(own) and _is_line(said[-1]) and said[-1].text.endswith(_COMMAS):
        said.pop()
    return said + after


def _is_line(passage: Passage) -> bool:
    is_short = length(passage.text) <= _LINE_WORDS
    return passage.kind == "sentence" and is_short and not is_ended(passage.text)

"""Statements joined into passages, each of which can be read on its own."""

import re
from collections.abc import Iterable

import msgspec

from rawikid.text.wording import is_unspaced, length
from rawikid.wiki.check.quotations import Quote, Statement
from rawikid.wiki.subjects.statements import Sentence

# Sentences that lean on the first are kept with it, up to this many words in all.
PASSAGE_WORDS = 85

_OWN_SUBJECT = re.compile(r"This \w+|该|該|此(?![外时后前])")
READER = re.compile(r"\b(?:[Ww]e|I|[Pp]lease)\b|[你您我]|请(?!求)|注意|这里|此处")
LABEL = re.compile(r"[^，。,.]{1,30}(?:：|: )")


class Run(msgspec.Struct, frozen=True):
    """A sentence that stands alone, with those after it that lean on it."""

    sentences: tuple[Sentence, ...]

    @property
    def first(self) -> Sentence:
        return self.sentences[0]

    @property
    def text(self) -> str:
        texts = [sentence.text for sentence in self.sentences]
        return ("" if is_unspaced(texts[0]) else " ").join(texts)

    @property
    def self_contained(self) -> bool:
        """An item, a labelled value or advice to the reader is about the page that it is on."""
        first = self.first
        on_its_page = READER.search(first.text) or LABEL.match(first.text)
        return first.stopped and not (first.depth or first.leans or on_its_page)

    def statement(self, heading: str = "", path: str = "") -> Statement:
        quotes = tuple(Quote(one.quote, path, one.offset) for one in self.sentences)
        return Statement(self.text, quotes, heading)


def passages(sentences: Iterable[Sentence]) -> list[Run]:
    """A sentence that leans on one that is no statement is left out, unless that leaves none."""
    groups: list[list[Sentence]] = []
    orphans: list[Sentence] = []
    previous = None
    for sentence in sentences:
        opens = sentence.place == 0 and (not previous or previous.headings != sentence.headings)
        # At the top of a section, "this option" is the heading.
        if not sentence.leans or (opens and _OWN_SUBJECT.match(sentence.text)):
            groups.append([sentence])
        elif groups and groups[-1][-1] is previous and previous and _follows(groups[-1], sentence):
            groups[-1].append(sentence)
        elif not groups:
            orphans.append(sentence)
        previous = sentence
    return [Run(tuple(group)) for group in groups or ([orphan] for orphan in orphans)]


def _follows(group: list[Sentence], sentence: Sentence) -> bool:
    words = sum(length(one.text) for one in (*group, sentence))
    adjacent = sentence.place == group[-1].place + 1 and sentence.offset - group[-1].end < 10
    return adjacent and words <= PASSAGE_WORDS

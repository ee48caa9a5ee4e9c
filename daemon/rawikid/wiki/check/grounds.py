"""The whole passages that a quotation stands in, with what a reader needs to understand them."""

import re
import threading
from bisect import bisect_right
from functools import cached_property

import msgspec
from cachetools import LRUCache, cached

from rawikid.passages import Passage, PassageContext, cut
from rawikid.sources.document import Source
from rawikid.text.markdown.reading import as_read

_CONTEXT_CHARS = 400
# One article after another cites the same sources.
_REMEMBERED_PASSAGES = 40_000
# A table's unit is named above it, at most a page away.
_SCALE_REACH = 4000
_SCALE_NOTE = re.compile(
    r"(?i:\bin (?P<word>thousand|million|billion)s\b(?! of (?!dollars|euros|pounds|yuan|shares)))"
    r"|(?P<zeros>(?<![\d,.])000)(?:['’]?s? omitted|['’]?s?\))"
    r"|单位[:：] ?(?:人民币|美元)?(?P<han>百万|[千万亿])"
)


class Sentence(msgspec.Struct, frozen=True):
    """A passage as it reads. A row is `named` with its columns too.

    It is `quoted` if the quotation takes in all of it.
    """

    text: str
    start: int
    end: int
    quoted: bool
    named: str = ""


class Ground(msgspec.Struct, frozen=True):
    """The evidence for one quotation: its whole sentences, and their context.

    `before` is the sentence that leads up to these. `scale` is the word that a table's figures
    leave out, such as "thousand"."""

    source: Source
    quote: str
    sentences: tuple[Sentence, ...]
    passages: tuple[Passage, ...] = ()
    before: str = ""
    scale: str = ""

    @property
    def text(self) -> str:
        return " ".join(one.named or one.text for one in self.sentences)

    @property
    def context(self) -> PassageContext:
        return (
            self.passages[0].context
            if self.passages
            else PassageContext(date=self.source.document.date)
        )

    @property
    def headings(self) -> tuple[str, ...]:
        return self.context.headings

    @property
    def setting(self) -> str:
        """The source's title and the headings above."""
        return ", ".join(dict.fromkeys(filter(None, (self.source.title, *self.headings))))


@cached(
    LRUCache(_REMEMBERED_PASSAGES, lambda found: min(len(found) + 1, _REMEMBERED_PASSAGES)),
    key=lambda source: (source.path, source.sha256, hash(source.document.text)),
    lock=threading.Lock(),
)
def passages_of(source: Source) -> list[Passage]:
    return list(cut(source))


class Grounds:
    """Finds them in one source."""

    def __init__(self, source: Source) -> None:
        self._source, self._document = source, source.document
        self._passages = passages_of(source)

    def of(self, start: int, end: int, quote: str) -> Ground:
        passages = self._passages
        first = bisect_right(passages, start, key=lambda one: one.end)
        inside = passages[first : bisect_right(passages, end - 1, key=lambda one: one.start)]
        sentences = [self._sentence(one, start, end) for one in inside]
        before = inside[0].context.lead_in if inside else ""
        if inside and first and not (inside[0].row or inside[0].mark):
            above = passages[first - 1]
            is_near = above.context.headings == inside[0].context.headings
            before = above.text if above.kind != "heading" and is_near and not above.row else before
        # A table's header and front matter lie between the passages.
        sentences = sentences or [
            Sentence(as_read(quote, self._document.markdown), start, end, False)
        ]
        scale, before = self._scale(start), before[-_CONTEXT_CHARS:]
        return Ground(self._source, quote, tuple(sentences), tuple(inside), before, scale)

    def _sentence(self, passage: Passage, start: int, end: int) -> Sentence:
        markdown, written = self._document.markdown, passage.written
        left_out = written[: max(0, start - passage.start)] + " " + written[end - passage.start :]
        quoted = not any(map(str.isalnum, as_read(left_out, markdown)))
        if passage.row:
            text = as_read(written, markdown)
            return Sentence(text, passage.start, passage.end, quoted, passage.text)
        return Sentence(passage.text, passage.start, passage.end, quoted)

    @cached_property
    def _scale_notes(self) -> list[re.Match[str]]:
        return list(_SCALE_NOTE.finditer(self._document.text))

    def _scale(self, start: int) -> str:
        above = bisect_right(self._scale_notes, start, key=lambda note: note.end())
        if above and (note := self._scale_notes[above - 1]).start() >= start - _SCALE_REACH:
            return "thousand" if note["zeros"] else (note["word"] or note["han"]).lower()
        return ""

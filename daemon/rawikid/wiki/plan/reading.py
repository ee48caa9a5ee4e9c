"""What the plan keeps of one source."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from rawikid.passages import Passage, cut
from rawikid.sources.document import Source
from rawikid.wiki.plan.language import language_of
from rawikid.wiki.plan.synonyms import Stated, stated_in
from rawikid.wiki.plan.titles import SourceTitle, source_title
from rawikid.wiki.plan.words import TOKEN, words_in

# Where a word stands.
SENTENCE, SPOKEN, ITEM, ROW, HEADING, TITLE, SPEAKER, CODE = range(8)
_PLACES = {"item": ITEM, "row": ROW, "heading": HEADING, "code": CODE, "record": CODE}
# The mark that stands before and after each passage.
[BREAK] = words_in("¶")
SEPARATOR = "\0"


class SourceWords(msgspec.Struct, frozen=True):
    """`tokens` is an array of `TOKEN`. `written` has the same words, parted by `SEPARATOR`."""

    tokens: bytes
    written: str
    title: SourceTitle
    stated: list[Stated]


def read(source: Source) -> SourceWords:
    passages = [passage for passage in cut(source) if not passage.furniture]
    texts = [passage.text for passage in passages]
    words, places, sizes = [BREAK], [CODE], [1]
    language = language_of(texts)
    for place, text in _placed(source, passages, texts):
        own = [*words_in(text.replace(SEPARATOR, " "), language), BREAK]
        words += own
        places.append(place)
        sizes.append(len(own))
    tokens = np.frombuffer(b"".join([word.token for word in words]), TOKEN).copy()
    tokens["place"] = np.repeat(places, sizes)
    written = SEPARATOR.join([word.gap + word.written for word in words])
    prose = (text for one, text in zip(passages, texts, strict=True) if one.kind != "code")
    stated = [pair for text in prose for pair in stated_in(text)]
    return SourceWords(tokens.tobytes(), written, source_title(source, passages, texts), stated)


def _placed(
    source: Source, passages: Sequence[Passage], texts: Sequence[str]
) -> Iterator[tuple[int, str]]:
    title = source.document.title[:500]
    yield TITLE, title
    block, speaker = -1, ""
    for passage, text in zip(passages, texts, strict=True):
        if passage.context.speaker != speaker and (speaker := passage.context.speaker):
            yield SPEAKER, speaker
        if passage.row and passage.block == block:
            text = " | ".join(passage.row.cells)  # the columns' names count once
        if passage.kind != "heading" or text != title:
            yield _PLACES.get(passage.kind, SPOKEN if speaker else SENTENCE), text
        block = passage.block

"""The running prose of a document, each paragraph with the headings above it."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import msgspec
from markdown_it import MarkdownIt

from rawikid.text.markdown.front_matter import split_front_matter
from rawikid.text.wording import as_read

_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
# A question in bold heads its answer.
_ASKED = re.compile(r"\*\*[^*\n]{1,200}[?？]\*\*")
_BELOW_ALL = 7
_FOOTNOTE = re.compile(r"\[\^[^\[\]]{1,40}\]:")


class Paragraph(msgspec.Struct, frozen=True):
    """`text` is the document's from `offset` on, with list and quote marks blanked."""

    offset: int
    text: str
    headings: tuple[str, ...] = ()  # outermost first
    depth: int = 0  # of lists
    numbered: bool = False  # in a numbered list
    aside: bool = False  # in a quoted note, or going on from the first line of an item


def markdown_paragraphs(text: str) -> Iterator[Paragraph]:
    _, body = split_front_matter(text)
    # The parser would turn these into other line ends and characters, and so shift the lines.
    lines = text[body:].replace("\r", " ").replace("\0", " ").split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=body))
    tokens = _BLOCKS.parse("\n".join(lines))
    headings: dict[int, str] = {}
    depth = numbered = quoted = 0
    for before, (token, inner) in zip([None, *tokens], pairwise(tokens), strict=False):
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
        elif token.type in ("ordered_list_open", "ordered_list_close"):
            numbered += token.nesting
        elif token.type in ("blockquote_open", "blockquote_close"):
            quoted += token.nesting
        elif token.type == "heading_open" and not depth:
            level = int(token.tag[1])
            headings = {above: name for above, name in headings.items() if above < level}
            headings[level] = as_read(inner.content[:1000], markdown=True)
        elif token.type == "paragraph_open" and not depth and _ASKED.fullmatch(inner.content):
            headings[_BELOW_ALL] = as_read(inner.content, markdown=True)
        elif token.type == "paragraph_open" and token.map and not _FOOTNOTE.match(inner.content):
            first, last = token.map
            pairs = zip(lines[first:last], inner.content.split("\n"), strict=False)
            blanked = "\n".join(content.strip().rjust(len(line.rstrip())).ljust(len(line))
                                for line, content in pairs)  # fmt: skip
            above = tuple(headings.values())
            goes_on = depth > 0 and before is not None and before.type != "list_item_open"
            aside = quoted > 0 or goes_on
            yield Paragraph(starts[first], blanked, above, depth, numbered > 0, aside)

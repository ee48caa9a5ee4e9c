"""The text of an article that search may see."""

from msgspec.structs import replace

from rawikid.sources.document import Document
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Authorship, Block, Kind, parse
from rawikid.text.markdown.front_matter import split_front_matter, strings_in
from rawikid.text.plain import blanked
from rawikid.wiki.article import forms
from rawikid.wiki.article.article import PROSE, body_length, role_of, updated_in


def article_text(text: str) -> Document:
    """The same lines and offsets, with footnotes, markers and outdated claims blanked.

    An unverified mark stays, so that whoever finds the claim sees it.
    """
    blocks = tuple(replace(block, origin=Authorship()) for block in parse(text))
    values, _ = split_front_matter(text)
    titles = strings_in(values.get("title"))
    parts, in_list, outdated_until = [], False, 0
    for index, block in enumerate(blocks):
        if block.kind is Kind.HEADING:
            level, words = forms.read_heading(block)
            titles += [words] if level == 1 else []
            in_list = level > 1 and role_of(words) != "content"
        after = index + 1 + body_length(blocks, index) if block.kind in PROSE else len(blocks)
        after += after < len(blocks) and forms.status_of(blocks[after]) == "unverified"
        if after < len(blocks) and forms.status_of(blocks[after]) == "outdated":
            outdated_until = after
        outdated = index < outdated_until
        hidden = outdated or _is_apparatus(block) or (in_list and _only_points(block))
        parts += [blanked(block.text) if hidden else _without_markers(block), block.gap]
    return Document(
        "".join(parts),
        title=titles[0] if titles else "",
        markdown=True,
        tags=tuple(strings_in(values.get("tags"))),
        date=updated_in(blocks, values),
    )


def _is_apparatus(block: Block) -> bool:
    marks_outdated = forms.status_of(block) == "outdated"
    counts = forms.is_header(block) or forms.tally_in(block) > 0
    return block.kind is Kind.FOOTNOTE or counts or marks_outdated


def _only_points(block: Block) -> bool:
    """Whether a block is the heading or a bare link of a list such as "See also"."""
    prose = forms.prose_of(block)
    links = inline.links(prose)
    bare_link = len(links) == 1 and links[0].end - links[0].start == len(prose)
    return block.kind is Kind.HEADING or bare_link


def _without_markers(block: Block) -> str:
    if block.kind is Kind.VERBATIM or forms.status_of(block) == "unverified":
        return block.text
    ranges = [(0, forms.status_end(block)), *(mark.span() for mark in inline.marks(block.text))]
    return inline.replaced(block.text, [(start, end, " " * (end - start)) for start, end in ranges])

"""A table or code that the editor copies from a source, under the words that lead to it."""

from collections.abc import Sequence
from itertools import groupby
from textwrap import dedent

from rawikid.passages import Passage
from rawikid.text.markdown import escapes, inline
from rawikid.text.markdown.blocks import Block, Kind
from rawikid.text.plain import squeezed
from rawikid.wiki.article.article import claim_id, claim_text
from rawikid.wiki.check.claims import Checked, Sources, checked_heading, checked_name, quoted
from rawikid.wiki.check.meaning import Judge
from rawikid.wiki.check.quotations import Proposal
from rawikid.wiki.errors import Refusal


def checked_excerpt(statement: Proposal, sources: Sources, judge: Judge) -> Checked:
    """Nothing in it is the compiler's."""
    found = quoted(statement.quotes, sources)
    grounds = list(found.values())
    passages = [one for ground in grounds for one in ground.passages]
    context, caption = grounds[0].context, checked_name(statement.text, "caption")
    around = squeezed(" ".join((grounds[0].setting, context.lead_in, grounds[0].before)))
    ends_alike = context.lead_in and squeezed(caption[:-1]).endswith(squeezed(context.lead_in[:-1]))
    if not passages or not (squeezed(caption[:-1]) in around or ends_alike):
        raise Refusal("quotation", "An excerpt stands under its source's own words, and a colon.")
    if statement.excerpt == "table":
        blocks = _table(passages)
    else:
        text = grounds[0].source.document.text
        blocks = _code(text[text.rfind("\n", 0, passages[0].start) + 1 : passages[-1].end])
    markdown = escapes.inline(caption)
    heading = checked_heading(statement.heading, grounds, judge, lambda heading: False)
    return Checked(claim_id(claim_text(markdown, blocks)), markdown, tuple(found), heading, blocks)


def _table(passages: Sequence[Passage]) -> tuple[Block, ...]:
    """A group's label is a row of its own, as it was in the source."""
    rows = [one.row for one in passages if one.row]
    width = max((len(row.cells) for row in rows), default=1)
    names = max((row.names for row in rows), key=len, default=())
    lines = [_row(names, width), "|" + " --- |" * width]
    common = min(len(one.context.headings) for one in passages)
    is_grouped = len({one.context.headings for one in passages}) > 1
    common -= is_grouped and all(len(one.context.headings) == common for one in passages)
    for label, group in groupby(passages, lambda one: one.context.headings[common:]):
        lines += [_row(label[-1:], width)] * bool(label)
        lines += (_row(one.row.cells, width) for one in group if one.row)
    return tuple(Block(Kind.ROW, line) for line in lines)


def _row(cells: Sequence[str], width: int) -> str:
    words = (escapes.inline(" ".join(one.split())) for one in (*cells, *[""] * width)[:width])
    return "| " + " | ".join(inline.without_marks(one).replace("|", "\\|") for one in words) + " |"


def _code(code: str) -> tuple[Block, ...]:
    fence = escapes.fence_for(code)
    lines = (line.rstrip() for line in dedent(code.replace("\r", "")).split("\n"))
    return (Block(Kind.VERBATIM, "\n".join([fence, *lines, fence])),)

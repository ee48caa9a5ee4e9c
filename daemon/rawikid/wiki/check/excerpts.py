"""A table, steps or code that the editor copies from a source, under the line that leads to it."""

import re

from rawikid.sources.document import SourceError
from rawikid.text.markdown import escapes, inline
from rawikid.text.markdown.blocks import Block, Kind
from rawikid.text.markdown.paragraphs import TABLE_RULE, markdown_parts
from rawikid.text.plain import shortened, squeezed
from rawikid.text.wording import as_read
from rawikid.wiki.check.claims import LONGEST_QUOTATION, Checked, Sources, checked_name
from rawikid.wiki.check.quotations import Statement
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format.article import claim_id, claim_text

_BAR = re.compile(r"(?<!\\)\|")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def checked_excerpt(statement: Statement, sources: Sources) -> Checked:
    """Nothing in it is the compiler's: both of its quotations are copied from the source."""
    path = statement.quotes[0].path or (sources.current.path if sources.current else "")
    try:
        finder = sources.finder(path)
    except SourceError as error:
        raise Refusal("path", f"{path} cannot be cited: {error.message}") from None
    lead, body = (finder.find(quote.text, quote.near) for quote in statement.quotes)
    if not lead or not body or max(len(lead.text), len(body.text)) > LONGEST_QUOTATION:
        raise Refusal("quotation", f'{path} has no excerpt under "{shortened(statement.text)}".')
    caption = as_read(lead.text, markdown=True)
    if squeezed(caption.rstrip(":：.。")) != squeezed(statement.text[:-1]):
        raise Refusal("quotation", "An excerpt stands under its source's own words, and a colon.")
    text = finder.document.text
    copied = text[text.rfind("\n", 0, body.start) + 1 : body.end]
    blocks = excerpt_blocks(statement.excerpt, copied)
    markdown = escapes.inline(statement.text)
    citations = tuple(sources.citation(path, span) for span in (lead, body))
    heading = checked_name(statement.heading, "heading")
    return Checked(
        claim_id(claim_text(markdown, blocks)), markdown, citations, heading, body=blocks
    )


def excerpt_blocks(form: str, markdown: str) -> tuple[Block, ...]:
    """The same words in blocks of the editor's, with no markup but inline code."""
    if form == "steps":
        steps = (as_read(part.text, markdown=True) for part in markdown_parts(markdown))
        items = (escapes.paragraph(escapes.inline(step)) for step in steps)
        return tuple(Block(Kind.ITEM, f"{at}. {item}") for at, item in enumerate(items, 1))
    lines = [line.rstrip() for line in markdown.replace("\r", "").split("\n")]
    if form == "table":
        return tuple(Block(Kind.ROW, _row(line)) for line in lines)
    indent = min(len(line) - len(line.lstrip()) for line in lines if line)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", markdown)), default=0))
    return (Block(Kind.VERBATIM, "\n".join([fence, *(one[indent:] for one in lines), fence])),)


def _row(line: str) -> str:
    cells = _BAR.split(line.strip().removeprefix("|").removesuffix("|"))
    if TABLE_RULE.match(line):
        return "|" + " --- |" * len(cells)
    words = (as_read(_LINE_BREAK.sub(" ", cell.replace("\\|", "|")), True) for cell in cells)
    written = (inline.without_marks(escapes.inline(one)).replace("|", "\\|") for one in words)
    return f"| {' | '.join(written)} |"

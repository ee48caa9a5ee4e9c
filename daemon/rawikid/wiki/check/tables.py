"""A table that a compiler makes. Each row has its own quotations, and each cell is judged."""

import re
from collections.abc import Callable, Sequence

from rawikid.text.markdown import escapes, inline
from rawikid.text.markdown.blocks import Block, Kind
from rawikid.text.plain import well_formed
from rawikid.text.tables import pipe_cells
from rawikid.text.words import is_unspaced
from rawikid.wiki.article.article import Article, ClaimBlock, citations_of, claim_id, claim_text
from rawikid.wiki.check import claims
from rawikid.wiki.check.claims import Checked, Sources, WriteLink, checked_heading, checked_name
from rawikid.wiki.check.grounds import Ground
from rawikid.wiki.check.meaning import Judge, Support
from rawikid.wiki.check.quotations import Proposal
from rawikid.wiki.errors import Refusal

MOST_ROWS = 50
MOST_COLUMNS = 8
_YES, _NO = {"yes", "是", "有", "✓"}, {"no", "否", "无", "✗"}
_OPENING = re.compile(r"[A-Z][a-z]*,? [a-z]")


def checked_table(
    statement: Proposal,
    sources: Sources,
    judge: Judge,
    write_link: WriteLink,
    has_heading: Callable[[str], bool],
) -> Checked:
    _require_shape(statement)
    names = [_cell(checked_name(name, "column's name"), write_link) for name in statement.columns]
    body = [_row(names), Block(Kind.ROW, "|" + " --- |" * len(names))]
    cited, supports = [], []
    every: list[Ground] = []
    for number, row in enumerate(statement.rows, 1):
        try:
            found = claims.quoted(row.quotes, sources)
            body.append(_row([_cell(checked_name(cell, "cell"), write_link) for cell in row.cells]))
            supports.append(_support(judge, body[0], body[-1], list(found.values())))
        except Refusal as refusal:
            raise Refusal(refusal.code, f"Row {number}: {refusal.message}") from None
        cited.append(tuple(found))
        every += found.values()
    caption = checked_heading(statement.text.rstrip(":：.。 "), every, judge, has_heading)
    if not caption:
        raise Refusal("invalid", "A table needs a caption that names what it shows.")
    markdown = escapes.inline(f"{caption}:")
    return Checked(
        claim_id(claim_text(markdown, body)),
        markdown,
        tuple(dict.fromkeys(citation for row in cited for citation in row)),
        checked_heading(statement.heading, every, judge, has_heading),
        tuple(body),
        _weakest(supports),
        rows=((), (), *cited),
    )


def table_support(
    article: Article, claim: ClaimBlock, sources: Sources, judge: Judge
) -> Support | None:
    """Of one that is written. None for a copied excerpt, and where a quotation is lost."""
    header, *rows = article.blocks[claim.block + 1 : claim.block + 1 + claim.body]
    grounds = [sources.grounds(citations_of(row, article)) for row in rows[1:]]
    if header.kind is not Kind.ROW or not grounds or not all(grounds):
        return None
    return _weakest(
        [_support(judge, header, *each) for each in zip(rows[1:], grounds, strict=True)]
    )


def _require_shape(statement: Proposal) -> None:
    width = len(statement.columns)
    if not 2 <= width <= MOST_COLUMNS or not 1 <= len(statement.rows) <= MOST_ROWS:
        raise Refusal(
            "invalid", f"A table has 2 to {MOST_COLUMNS} columns and 1 to {MOST_ROWS} rows."
        )
    for number, row in enumerate(statement.rows, 1):
        if (
            len(row.cells) != width
            or not row.cells[0].strip()
            or not "".join(row.cells[1:]).strip()
        ):
            raise Refusal(
                "invalid", f"Row {number} needs {width} cells: its subject, and what is said of it."
            )


def _cell(text: str, write_link: WriteLink) -> str:
    return claims.linked(well_formed(text), write_link).replace("|", "\\|")


def _row(cells: Sequence[str]) -> Block:
    return Block(Kind.ROW, f"| {' | '.join(cells)} |")


def _support(judge: Judge, header: Block, row: Block, grounds: list[Ground]) -> Support:
    (_, *names), (subject, *cells) = (
        pipe_cells(inline.without_marks(b.text)) for b in (header, row)
    )
    said = (_said(subject, name, cell) for name, cell in zip(names, cells, strict=False) if cell)
    return _weakest([judge.support(one, grounds) for one in said])


def _said(subject: str, column: str, cell: str) -> str:
    """A cell as a statement. The model takes a bare "Yes" and "No" for much the same."""
    # A column's name is a label, whatever capital it has.
    column = column.lower() if column.istitle() else _inner(column)
    if cell.lower() in _YES:
        return f"{subject}: {column}"
    if cell.lower() in _NO:
        return f"{subject}: {'不' if is_unspaced(column) else 'not '}{column}"
    return f"{subject}, {column}: {_inner(cell)}"


def _inner(words: str) -> str:
    """Without the capital that only opens a phrase, which would be taken for a name's."""
    return words[0].lower() + words[1:] if _OPENING.match(words) else words


def _weakest(supports: list[Support]) -> Support:
    """With the reasons of all that do not stand."""
    if failing := [one for one in supports if not one.stands]:
        return Support(failing[0].kind, " ".join(dict.fromkeys(one.reason for one in failing)))
    return Support("checked", confidence=min((one.confidence for one in supports), default=0))

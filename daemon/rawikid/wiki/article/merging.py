"""The three-way merge of articles, block by block."""

from collections import Counter
from collections.abc import Collection

from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Block, Blocks, Kind, joined, newline_of, spliced
from rawikid.wiki.article import forms
from rawikid.wiki.article.article import Article

# What a block is, and which of several such. The parts of a claim start with its id.
Key = tuple[str, str, int]
# These serve other blocks. The merge keeps them all, and tidying drops those that nothing needs.
_SERVING = (Kind.HEADING, Kind.FOOTNOTE)


def merged(
    base: Article, ours: Article, theirs: Article, overrule: bool, kept: Collection[str] = ()
) -> Blocks:
    """`theirs`, with the changes that lead from `base` to `ours`.

    Where both sides changed a block, theirs stays. So do the claims `kept`, and without
    `overrule` nothing of a person's comes, goes or changes.
    """
    old, new, now = map(_keyed, (base, ours, theirs))
    result: dict[Key, Block] = {}
    for key, block in now.items():
        # A link or a citation that the editor has added does not keep a claim.
        is_dropped = block.own and key[0] and key in old and key not in new
        is_unchanged = _same(block, old.get(key)) or (is_dropped and _is_as_held(block, old[key]))
        is_open = (block.own or overrule) and key[0] not in kept and is_unchanged
        if not is_open or _same(block, new.get(key)):
            result[key] = block
        elif key in new:
            result[key] = new[key] if new[key].own or overrule else block
        elif block.own and block.kind in _SERVING:
            result[key] = block
    claims = {key[0] for key in result if key[1] == "claim"} | {""}
    result = {key: one for key, one in result.items() if key[0] in claims or not one.own}
    order, at = list(result), 0
    for key, block in new.items():
        if key in result:
            at = order.index(key) + 1
        elif key not in now and _comes(key, block, key in old, result, overrule):
            # After what the other side has put below the block before.
            while at < len(order) and order[at] not in new and _follows(result[order[at]], block):
                at += 1
            order.insert(at, key)
            result[key], at = block, at + 1
    newline = newline_of(theirs.blocks or ours.blocks)
    rows = (
        result[key] if result[key] is now.get(key) else _set(result[key], theirs) for key in order
    )
    return joined(list(rows), newline)


def _comes(
    key: Key, block: Block, was_there: bool, result: dict[Key, Block], any_author: bool
) -> bool:
    """Whether a block that only our side has goes into the result."""
    if block.own and block.kind in _SERVING and key[1] != "title":
        return True
    has_claim = not key[0] or key[1] == "claim" or (key[0], "claim", key[2]) in result
    return not was_there and has_claim and (block.own or any_author)


def _follows(theirs: Block, new: Block) -> bool:
    if new.kind is Kind.FRONT_MATTER or forms.status_of(new) in ("outdated", "unverified"):
        return False
    return theirs.kind not in _SERVING or theirs.kind is new.kind is Kind.FOOTNOTE


def _set(block: Block, theirs: Article) -> Block:
    """With the line endings of the file."""
    row = spliced(theirs.blocks[:1], 0, 0, [block])[0] if theirs.blocks else block
    return Block(row.kind, row.text, newline_of(theirs.blocks) * 2, row.origin)


def _same(block: Block, other: Block | None) -> bool:
    if other is None or block.fingerprint != other.fingerprint:
        return False
    return block.own == other.own and _is_as_held(block, other)


def _is_as_held(block: Block, other: Block) -> bool:
    return block.origin.held == other.origin.held


def _keyed(article: Article) -> dict[Key, Block]:
    parts: dict[int, tuple[str, str]] = {}
    for claim in article.claims:
        parts |= {claim.block + at: (claim.id, f"row {at}") for at in range(1, claim.body + 1)}
        parts[claim.block] = claim.id, "claim"
        parts |= {claim.end: (claim.id, "doubt")} if claim.unverified else {}
        parts |= {} if claim.mark is None else {claim.mark: (claim.id, "mark")}
    parts |= {one.block: ("", "title") for one in article.sections if one.role == "title"}
    seen, keyed = Counter[tuple[str, str]](), {}
    for index, block in enumerate(article.blocks):
        name = parts.get(index) or ("", _name(block))
        keyed[(*name, seen[name])] = block
        seen[name] += 1
    return keyed


def _name(block: Block) -> str:
    if block.kind is Kind.FRONT_MATTER or forms.is_header(block) or forms.tally_in(block):
        return block.kind.name
    if label := forms.footnote_label(block):
        return f"^{label}"
    return inline.plain(forms.prose_of(block)) if block.kind is Kind.ITEM else block.fingerprint

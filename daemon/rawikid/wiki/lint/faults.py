"""A fault of an article, and the change of text that would mend it."""

from collections.abc import Iterable

import msgspec

from rawiki.protocol.wiki import Finding, Replacement
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Block, Blocks, first_lines, rewritten, spliced
from rawikid.text.plain import shortened
from rawikid.wiki.article import outline
from rawikid.wiki.article.article import Article

_SHOWN_CHARS = 80


class Patch(msgspec.Struct, frozen=True):
    """New text for a range of a block. A block that is left empty goes. `below` is a new one."""

    block: int
    start: int
    end: int
    text: str
    below: Block | None = None


class Fault(msgspec.Struct, frozen=True):
    """`fix` says what the `patches` do."""

    rule: str
    line: int
    message: str
    fix: str = ""
    patches: tuple[Patch, ...] = ()

    def is_mendable(self, article: Article) -> bool:
        return bool(self.patches) and all(article.blocks[one.block].own for one in self.patches)


def whole(article: Article, block: int, text: str) -> Patch:
    return Patch(block, 0, len(article.blocks[block].text), text)


def shown(text: str) -> str:
    return f"“{shortened(text, _SHOWN_CHARS)}”"


def finding_of(article: Article, fault: Fault) -> Finding:
    """A person's text is theirs to mend, so its fix is only offered, as a replacement."""
    where = (fault.rule, article.path, fault.line)
    if fault.is_mendable(article):
        return Finding(*where, fault.message, fix=fault.fix)
    message = f"{fault.message} {fault.fix}".strip()
    return Finding(*where, message, replacement=_replacement(article, fault.patches))


def _replacement(article: Article, patches: tuple[Patch, ...]) -> Replacement | None:
    if len(patches) != 1:
        return None
    (patch,) = patches
    text = article.blocks[patch.block].text
    if "\n" in text[patch.start : patch.end]:
        return None
    before, after = text[: patch.start], text[patch.end :]
    line = first_lines(article.blocks)[patch.block] + before.count("\n")
    new = before.rpartition("\n")[2] + patch.text + after.partition("\n")[0]
    return Replacement(line, new.removesuffix("\r"))


def mended(article: Article, faults: Iterable[Fault]) -> Blocks:
    """The blocks with every patch made that touches only the editor's own."""
    ranges: dict[int, set[tuple[int, int, str]]] = {}
    below: dict[int, Block] = {}
    for fault in faults:
        for patch in fault.patches if fault.is_mendable(article) else ():
            ranges.setdefault(patch.block, set()).add((patch.start, patch.end, patch.text))
            below |= {patch.block: patch.below} if patch.below else {}
    blocks = article.blocks
    for index, changes in sorted(ranges.items(), reverse=True):
        if index in below:
            blocks = spliced(blocks, index + 1, index + 1, [below[index]])
        text = inline.replaced(blocks[index].text, sorted(changes))
        blocks = rewritten(blocks, index, text) if text else outline.without(blocks, [index])
    return blocks

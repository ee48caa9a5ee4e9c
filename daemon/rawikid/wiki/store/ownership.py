"""Telling the editor's blocks from a person's, also after a formatter or a merge has been there."""

import re
from collections.abc import Collection, Iterator
from itertools import product
from urllib.parse import unquote

from msgspec.structs import replace

from rawikid.text.markdown.blocks import Block, Blocks, Kind, fingerprint, parse, render
from rawikid.text.wrapping import unwrap
from rawikid.wiki.format import forms

# A tool that wraps lines without knowing Markdown cuts one block into at most so many.
_MOST_PIECES = 12
# A merge leaves no blank line between the last block of one side and the first of the other.
_MOST_FUSED_LINES = 40
# The editor writes these more than once in a file. A copy of any other in a later section is a
# person's. One in the same section is what a merge leaves.
_REPEATED = ("#", "|", "[^", "> **Status: Outdated**", "> **Status: Unverified**")
_ENCODED = re.compile(r"(?:%[89A-F][0-9A-F])+")


def parse_owned(text: str, fingerprints: Collection[str]) -> Blocks:
    """The blocks of a text, of which those with these fingerprints are `own`."""
    blocks = parse(text)
    return tuple(_Owner(fingerprints).marked(blocks)) if fingerprints else blocks


class _Owner:
    def __init__(self, fingerprints: Collection[str]) -> None:
        self._unclaimed = set(fingerprints)
        self._in_section: set[str] = set()

    def marked(self, blocks: Blocks) -> Iterator[Block]:
        index = 0
        while index < len(blocks):
            block, taken = blocks[index], 1
            if block.kind in (Kind.HEADING, Kind.FOOTNOTE):
                self._unclaimed -= self._in_section
                self._in_section = set()
            if self._claim(block):
                yield replace(block, own=True)
            elif pieces := self._cut_apart(blocks[index : index + _MOST_PIECES]):
                taken = len(pieces)
                yield replace(_joined(pieces), own=True)
            elif self._is_merged_header(block):
                yield replace(block, own=True)
            else:
                yield from self._fused(block) or [block]
            index += taken

    def _name(self, block: Block) -> str | None:
        """Records of format 1 name a block by its exact text, which was not wrapped."""
        if (name := block.fingerprint) in self._unclaimed:
            return name
        names = map(fingerprint, (block.text, _ENCODED.sub(_decoded, _as_written(block))))
        return next((name for name in names if name in self._unclaimed), None)

    def _claim(self, block: Block) -> bool:
        name = self._name(block)
        if name and not block.text.startswith(_REPEATED):
            self._in_section.add(name)
        return name is not None

    def _cut_apart(self, blocks: Blocks) -> Blocks:
        for end in range(2, len(blocks) + 1):
            last = blocks[end - 1]
            if blocks[end - 2].gap.count("\n") > 1 or last.kind in (Kind.ROW, Kind.FOOTNOTE):
                break
            if last.kind is blocks[0].kind is Kind.ITEM:
                break
            if self._claim(_joined(blocks[:end])):
                return blocks[:end]
        return ()

    def _is_merged_header(self, block: Block) -> bool:
        if not forms.is_header(block):
            return False
        lines = block.text.splitlines()
        dates = [line for line in lines if line.startswith("> Updated:")]
        pairs = product((line for line in lines if line not in dates), dates)
        known = [pair for pair in pairs if self._name(Block(Kind.QUOTE, "\n".join(pair)))]
        return set(lines) == {line for pair in known for line in pair}

    def _fused(self, block: Block) -> list[Block]:
        """The editor's paragraphs that one consists of, if it holds nothing else."""
        lines = block.text.splitlines(keepends=True)
        if block.kind is not Kind.PARAGRAPH or not 1 < len(lines) <= _MOST_FUSED_LINES:
            return []
        parts, held = [], ""
        for line in lines:
            held += line
            text = held.rstrip("\r\n")
            if self._name(part := Block(block.kind, text, held[len(text) :] or block.gap)):
                parts.append(part)
                held = ""
        return [] if held else [replace(part, own=self._claim(part)) for part in parts]


def _joined(blocks: Blocks) -> Block:
    return Block(blocks[0].kind, render(blocks[:-1]) + blocks[-1].text, blocks[-1].gap)


def _decoded(found: re.Match[str]) -> str:
    return unquote(found[0])


def _as_written(block: Block) -> str:
    if block.kind is Kind.ROW:
        return block.unpadded
    if block.kind is not Kind.QUOTE:
        return unwrap(block.text)
    cut = forms.status_end(block)
    words = forms.prose_of(block)
    if cut:
        return block.text[:cut] + (words and f"\n> {words}")
    return f"> {words}".replace(" Updated: ", "\n> Updated: ")

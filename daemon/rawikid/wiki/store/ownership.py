"""Telling the editor's blocks from a person's, also after a formatter or a merge has been there."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from urllib.parse import unquote

from msgspec.structs import replace

from rawikid.text.markdown.blocks import (
    TYPED,
    Authorship,
    Block,
    Blocks,
    Kind,
    fingerprint,
    parse,
    render,
)
from rawikid.text.wrapping import unwrap
from rawikid.wiki.article import forms

# A tool that wraps lines without knowing Markdown cuts one block into several, and a merge leaves
# no blank line between the blocks of its two sides. So many lines are looked at together.
_MOST_LINES = 40
# The editor writes these more than once in a file. A copy of any other in a later section is a
# person's. One in the same section is what a merge leaves.
_REPEATED = ("#", "|", "[^", "> **Status: Outdated**", "> **Status: Unverified**")
_HEADER_LINE = re.compile("(?=Raw: |Updated: )")
_ENCODED = re.compile(r"(?:%[89A-F][0-9A-F])+")


def parse_owned(text: str, origins: Mapping[str, Authorship]) -> Blocks:
    """The blocks of a text. Those whose fingerprints have no origin are a person's."""
    blocks = parse(text)
    return tuple(_Owner(origins).marked(blocks)) if origins else blocks


class _Owner:
    def __init__(self, origins: Mapping[str, Authorship]) -> None:
        self._origins = origins
        self._unclaimed = set(origins)
        self._in_section: set[str] = set()

    def marked(self, blocks: Blocks) -> Iterator[Block]:
        index = 0
        while index < len(blocks):
            block, taken = blocks[index], 1
            if block.kind in (Kind.HEADING, Kind.FOOTNOTE):
                self._unclaimed -= self._in_section
                self._in_section = set()
            if (claimed := self._claimed(block)).own:
                yield claimed
            elif found := self._regrouped(blocks[index : index + _MOST_LINES]):
                taken, parts = found
                yield from map(self._claimed, parts)
            elif lines := self._merged_header(blocks[index : index + _MOST_LINES]):
                taken = len(lines)
                text = render(lines[:-1]) + lines[-1].text
                yield Block(Kind.QUOTE, text, lines[-1].gap, Authorship("compiler"))
            else:
                yield block
            index += taken

    def _name(self, block: Block) -> str | None:
        """Records of format 1 name a block by its exact text, which was not wrapped."""
        if (name := block.fingerprint) in self._unclaimed:
            return name
        names = map(fingerprint, (block.text, _ENCODED.sub(_decoded, _as_written(block))))
        return next((name for name in names if name in self._unclaimed), None)

    def _claimed(self, block: Block) -> Block:
        name = self._name(block)
        if name and not block.text.startswith(_REPEATED):
            self._in_section.add(name)
        return replace(block, origin=self._origins[name] if name else TYPED)

    def _regrouped(self, blocks: Blocks) -> tuple[int, list[Block]] | None:
        """How many of the first blocks consist of the editor's alone, and which those are."""
        parts: list[Block] = []
        held, kind = "", blocks[0].kind
        for taken, block in enumerate(blocks, 1):
            lines = (block.text + block.gap).splitlines(keepends=True)
            starts_anew = block.kind in (Kind.ROW, Kind.FOOTNOTE) or block.kind is kind is Kind.ITEM
            if (held and starts_anew) or len(lines) > _MOST_LINES or block.kind is Kind.VERBATIM:
                break
            kind = kind if held else block.kind
            for line in lines:
                held += line
                text = held.rstrip("\r\n")
                if not text.strip() and parts:
                    parts[-1], held = replace(parts[-1], gap=parts[-1].gap + held), ""
                elif line.strip() and self._name(part := Block(kind, text, held[len(text) :])):
                    parts.append(part)
                    held, kind = "", block.kind
            if not held:
                return taken, parts
            if block.gap.count("\n") > 1:
                break
        return None

    def _merged_header(self, blocks: Blocks) -> Blocks:
        """The first blocks, if they are lines of the editor's headers and nothing else."""
        if not forms.is_header(blocks[0]):
            return ()
        ends = (at for at, block in enumerate(blocks, 1) if block.gap.count("\n") > 1)
        blocks = blocks[: next(ends, 1)]
        words = " ".join(map(forms.prose_of, blocks))
        lines = [f"> {line.strip()}" for line in _HEADER_LINE.split(words) if line.strip()]
        dates = [line for line in lines if line.startswith("> Updated:")]
        pairs = product((line for line in lines if line not in dates), dates)
        known = [pair for pair in pairs if self._name(Block(Kind.QUOTE, "\n".join(pair)))]
        return blocks if set(lines) == {line for pair in known for line in pair} else ()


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

"""A Markdown file as a row of blocks that renders back to the same text."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import Literal
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from rawikid.text.markdown.front_matter import split_front_matter
from rawikid.text.markdown.inline import REMEMBERED_BLOCKS


class Kind(Enum):
    FRONT_MATTER = auto()
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    QUOTE = auto()
    ROW = auto()
    FOOTNOTE = auto()
    VERBATIM = auto()  # code, comments, rules and leading blank lines


# Neighbours of these kinds have no blank line between them.
_TIGHT = (Kind.ITEM, Kind.ROW, Kind.FOOTNOTE)
FENCE = r"`{3,}+(?![^`\n]*+`)|~{3,}+"
UNDERLINE = r" {0,3}(?:=++|-++)[ \t]*+$"
COMMENT_ENDS = {"<!--": "-->", "%%": "%%"}
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_OPENER = re.compile(
    r" {0,3}(?:(?P<HEADING>#{1,6}(?:[ \t]|$))|(?P<FOOTNOTE>\[\^[^\s\[\]]{1,100}\]:)"
    r"|(?P<QUOTE>>)|(?P<ROW>\|)|(?P<rule>(?:[-*_][ \t]*+){3,}+$)"
    r"|(?P<ITEM>(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$))|(?P<comment><!--|%%(?!.*%%)))"
    rf"|[ \t]*+(?P<fence>{FENCE})"
)
_UNDERLINE = re.compile(UNDERLINE)
_NEW_QUOTE = re.compile(r" {0,3}>[ \t]*\*\*Status:")
_LEADER = re.compile(r"^[ \t]*+(?:>[ \t]?)+", re.MULTILINE)
_CELL_BORDER = re.compile(r"\|(?<!\\\|)")
_RULE_ROW = re.compile(r"[|:\s-]+")
_BULLET = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])")


Author = Literal["person", "compiler", "model", "assistant", ""]


class Authorship(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """Who put a block there. A new block has no author until it is written.

    One that is `held` was merged or asked for, so its author may not replace it. A side of a
    dispute names the claim that it is `against`.
    """

    author: Author = ""
    held: bool = False
    against: tuple[str, ...] = ()

    def yields_to(self, author: Author) -> bool:
        """Whether that author may put something better in its place, unasked."""
        return not (self.held or self.against) and self.author in ("compiler", author)


TYPED, COMPILER = Authorship("person"), Authorship("compiler")


class Block(msgspec.Struct, frozen=True, gc=False):
    """One block of a Markdown file.

    `gap` is the last line's ending and the blank lines after it.
    """

    kind: Kind
    text: str
    gap: str = ""
    origin: Authorship = Authorship()

    @property
    def own(self) -> bool:
        """Whether the editor wrote it, and it is still as written."""
        return self.origin.author != "person"

    @property
    def fingerprint(self) -> str:
        """The same for all ways in which a formatter may lay the block out."""
        return _block_fingerprint(self.kind, self.text)

    @property
    def unpadded(self) -> str:
        """A table's row with one space around each cell."""
        row = " | ".join([cell.strip(" \t") for cell in _CELL_BORDER.split(self.text)]).strip()
        return re.sub("-+", "---", row) if _RULE_ROW.fullmatch(row) else row


Blocks = tuple[Block, ...]


def fingerprint(text: str) -> str:
    """Names a text whatever its line endings, which git and editors change unasked."""
    return hashlib.blake2b(text.replace("\r\n", "\n").encode(), digest_size=8).hexdigest()


@lru_cache(REMEMBERED_BLOCKS)
def _block_fingerprint(kind: Kind, text: str) -> str:
    return fingerprint(f"{kind.name} {_substance(Block(kind, text))}")


def _substance(block: Block) -> str:
    text = block.text
    match block.kind:
        case Kind.VERBATIM:
            return text
        case Kind.FRONT_MATTER if "#" not in text:
            return repr(split_front_matter(text)[0])
        case Kind.HEADING:
            text = "{} {}".format(*heading_parts(text))
        case Kind.QUOTE:
            text = _LEADER.sub("", text)
        case Kind.ITEM:
            text = _BULLET.sub("", text, 1)
        case Kind.ROW:
            text = block.unpadded
    return unquote("".join(text.split()).replace("\\", ""))


def parse(text: str) -> Blocks:
    blocks = []
    for kind, body, blank in _split(text):
        content = body.removesuffix("\n").removesuffix("\r") if body.endswith("\n") else body
        blocks.append(Block(kind, content, body[len(content) :] + blank, TYPED))
    return tuple(blocks)


def _split(text: str) -> Iterator[tuple[Kind, str, str]]:
    _, body = split_front_matter(text)
    lines = _LINE.findall(text)
    bare = [line.rstrip() for line in lines]
    start = 0
    while start < len(lines):
        if body and not start:
            kind, end = Kind.FRONT_MATTER, len(_LINE.findall(text[:body]))
        else:
            kind, end = extent(bare, start)
        after = end
        while after < len(lines) and not bare[after]:
            after += 1
        yield kind, "".join(lines[start:end]), "".join(lines[end:after])
        start = after


def opener_of(line: str) -> str | None:
    found = None if line[:1].isalpha() else _OPENER.match(line)
    return found.lastgroup if found else None


def extent(lines: list[str], start: int) -> tuple[Kind, int]:
    """The kind of the block that starts at a line, and the line after its last."""
    first, end = lines[start], start + 1
    opener = opener_of(first)
    if not first or opener == "rule":
        return Kind.VERBATIM, end
    if opener == "fence":
        fence = first.lstrip()
        fence = fence[: len(fence) - len(fence.lstrip(fence[0]))]
        while end < len(lines) and not _closes(lines[end].strip(), fence):
            end += 1
        return Kind.VERBATIM, min(end + 1, len(lines))
    if opener == "comment":
        if "<!--" in first:
            ends = (at + 1 for at in range(start, len(lines)) if "-->" in lines[at])
            return Kind.VERBATIM, next(ends, len(lines))
        return Kind.VERBATIM, next(
            (at + 1 for at in range(end, len(lines)) if "%%" in lines[at]), end
        )
    kind = Kind[opener or "PARAGRAPH"]
    if kind in (Kind.HEADING, Kind.ROW):
        return kind, end
    quotes = first.count('"')
    while end < len(lines) and (line := lines[end]):
        if kind is Kind.PARAGRAPH and _UNDERLINE.match(line):
            return Kind.HEADING, end + 1
        # A footnote goes on with no indent only until its quotation ends.
        is_open = kind is Kind.FOOTNOTE and (quotes % 2 or lines[end - 1].endswith("):"))
        if not _continues(Kind.PARAGRAPH if is_open else kind, line):
            break
        quotes += line.count('"')
        end += 1
    return kind, end


def heading_parts(markdown: str) -> tuple[int, str]:
    """A heading's level, and its words with their markup."""
    text = markdown.strip()
    if "\n" in text:
        words, _, underline = text.rpartition("\n")
        return 1 if "=" in underline else 2, words
    words = text.lstrip("#")
    closed = words.rstrip("#")
    return len(text) - len(words), closed if closed.endswith((" ", "\t")) else words


def _closes(line: str, fence: str) -> bool:
    return line.startswith(fence) and not line.strip(fence[0])


def _continues(kind: Kind, line: str) -> bool:
    opener = opener_of(line)
    if kind is Kind.QUOTE:
        return opener == "QUOTE" and not _NEW_QUOTE.match(line)
    if kind is Kind.PARAGRAPH:
        return opener is None
    return opener is None and line[0] in " \t"


def render(blocks: Sequence[Block]) -> str:
    return "".join(block.text + block.gap for block in blocks)


def first_lines(blocks: Sequence[Block]) -> list[int]:
    """The line on which each block starts."""
    lines, line = [], 1
    for block in blocks:
        lines.append(line)
        line += block.text.count("\n") + block.gap.count("\n")
    return lines


def newline_of(blocks: Sequence[Block]) -> str:
    return "\r\n" if blocks and blocks[0].gap.startswith("\r\n") else "\n"


def spliced(blocks: Blocks, start: int, end: int, new: Sequence[Block] = ()) -> Blocks:
    """The blocks with a range replaced. Around them, only blank lines change."""
    if start == end and not new:
        return blocks
    newline = newline_of(blocks)
    made = [
        Block(one.kind, one.text.replace("\r\n", "\n").replace("\n", newline), "", one.origin)
        for one in new
    ]
    first = max(start - 1, 0)
    before = blocks[first:start]
    if before and not made and blocks[end - 1].gap.count("\n") > before[0].gap.count("\n"):
        before = (replace(before[0], gap=blocks[end - 1].gap),)
    elif before and start == end and before[0].gap.count("\n") < 2:
        before = (replace(before[0], gap=""),)  # or a person's new block would run on from theirs
    row = joined([*before, *made, *blocks[end : end + 1]], newline)
    return (*blocks[:first], *row[: len(before) + len(made)], *blocks[end:])


def joined(row: Sequence[Block], newline: str) -> Blocks:
    """The blocks with the right gap wherever one of the editor's meets another block."""
    blocks = list(row)
    for index, block in enumerate(row):
        following = row[index + 1] if index + 1 < len(row) else None
        if following is None:
            gap = newline if block.own or (not block.gap and len(row) > 1) else block.gap
        elif following.kind is block.kind and block.kind in _TIGHT:
            gap = newline if following.own or not block.gap.endswith("\n") else block.gap
        elif block.gap.count("\n") < 2 and (block.own or following.own or not block.gap):
            gap = newline * 2
        else:
            gap = block.gap
        if gap != block.gap:
            blocks[index] = replace(block, gap=gap)
    return tuple(blocks)


def set_apart(blocks: Blocks) -> Blocks:
    """With a blank line wherever other readers would take two of the editor's blocks for one."""
    fused = [
        index
        for index, (block, following) in enumerate(pairwise(blocks))
        if following.kind is Kind.PARAGRAPH and block.kind is not Kind.HEADING
        if block.own and following.own and block.gap.count("\n") < 2
    ]
    if not fused:
        return blocks
    gap = newline_of(blocks) * 2
    return tuple(replace(one, gap=gap) if at in fused else one for at, one in enumerate(blocks))


def is_same(block: Block, text: str) -> bool:
    """Whether a block differs from a text only in its layout."""
    return block.text == text or block.fingerprint == Block(block.kind, text).fingerprint


def rewritten(blocks: Blocks, index: int, text: str) -> Blocks:
    """The blocks with new text in one of them. A formatter's layout of the same text stays."""
    if is_same(blocks[index], text):
        return blocks
    text = text.replace("\r\n", "\n").replace("\n", newline_of(blocks))
    return (*blocks[:index], replace(blocks[index], text=text), *blocks[index + 1 :])

"""Links and footnote marks within a block."""

import re
from functools import lru_cache
from urllib.parse import unquote

import msgspec

from rawikid.text.markdown.escapes import code_spans, one_line, unescape

# An edit reads the blocks of its article several times, and changes few of them.
REMEMBERED_BLOCKS = 512
_HIDDEN = "\ufffc"
_ESCAPED = re.compile(r"\\[!-/:-@\[-`{-~]")
_MARK = re.compile(r"\[\^([^\s\[\]]{1,100})\]")
_LINK = re.compile(
    r"(?P<embed>!?)(?:\[\[(?P<page>[^\[\]\n]{1,500})\]\]"
    r"|\[(?!\^)(?P<label>(?:[^\[\]]|\[\[[^\[\]]{0,200}\]\]|\[[^\[\]]{0,200}\]){0,2000}+)"
    r"\]\(\s{0,9}"
    r"(?:<(?P<angled>[^<>\n]{0,2000})>|(?P<bare>(?:[^\s()]|\([^\s()]{0,200}\)){0,9000}+))"
    r"""(?:\s{1,9}(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'))?\s{0,9}\))"""
)
_OUTSIDE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]{1,30}:(?!\s)|//")
_EMPHASIS = re.compile(r"\*\*|(?<!\S)[*_](?=\S)|(?<=\S)[*_](?![^\s.,;:!?])")


class InlineLink(msgspec.Struct, frozen=True, gc=False):
    """A link or a wikilink, with its place in its block.

    `target` is as written, and stands from `target_start`. `name` is it, decoded, without
    its anchor."""

    start: int
    end: int
    label: str
    target: str
    target_start: int
    name: str
    anchor: str
    wikilink: bool
    embed: bool

    @property
    def external(self) -> bool:
        return not self.wikilink and bool(_OUTSIDE.match(self.target))


@lru_cache(REMEMBERED_BLOCKS)
def without_code(markdown: str) -> str:
    """The same length of text, with inline code and escaped characters hidden."""
    if "`" in markdown:
        parts, done = [], 0
        for start, end in code_spans(markdown):
            parts += [markdown[done:start], _HIDDEN * (end - start)]
            done = end
        markdown = "".join(parts) + markdown[done:]
    return _ESCAPED.sub(_HIDDEN * 2, markdown) if "\\" in markdown else markdown


def marks(markdown: str) -> list[re.Match[str]]:
    """The footnote marks. Group 1 is the label."""
    return list(_MARK.finditer(without_code(markdown))) if "[^" in markdown else []


def links(markdown: str) -> list[InlineLink]:
    if "](" not in markdown and "[[" not in markdown:
        return []
    return list(_links(markdown))


@lru_cache(REMEMBERED_BLOCKS)
def _links(markdown: str) -> tuple[InlineLink, ...]:
    return tuple(_link(found, markdown) for found in _LINK.finditer(without_code(markdown)))


def _link(found: re.Match[str], markdown: str) -> InlineLink:
    wikilink = found["page"] is not None
    group = "page" if wikilink else "bare" if found["angled"] is None else "angled"
    start, end = found.span(group)
    target = markdown[start:end]
    if wikilink:
        target, _, label = target.partition("|")
        target = target.removesuffix("\\")  # the bar is escaped in a table
        name, _, anchor = (part.strip() for part in target.partition("#"))
    else:
        label = markdown[slice(*found.span("label"))]
        name, _, anchor = unescape(target).partition("#")
        # GitHub shows the lines of a Markdown file only with this query.
        name, anchor = unquote(name.removesuffix("?plain=1")), unquote(anchor)
    embed = bool(found["embed"])
    return InlineLink(*found.span(), label or name, target, start, name, anchor, wikilink, embed)


def without_marks(markdown: str) -> str:
    return replaced(markdown, [(*mark.span(), "") for mark in marks(markdown)])


@lru_cache(REMEMBERED_BLOCKS)
def plain(markdown: str) -> str:
    """What a reader sees, on one line: no marks, link targets, emphasis or escapes."""
    markdown = without_marks(markdown)
    markdown = replaced(markdown, [(one.start, one.end, one.label) for one in links(markdown)])
    if "*" in markdown or "_" in markdown:
        emphasis = _EMPHASIS.finditer(without_code(markdown))
        markdown = replaced(markdown, [(*found.span(), "") for found in emphasis])
    return one_line(unescape(markdown))


def replaced(text: str, replacements: list[tuple[int, int, str]]) -> str:
    """The text with each of these ranges, which are in order, replaced."""
    parts, done = [], 0
    for start, end, new in replacements:
        parts += [text[done:start], new]
        done = end
    return "".join(parts) + text[done:]

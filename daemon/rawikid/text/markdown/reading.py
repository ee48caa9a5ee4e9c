"""A source's sentence as it reads: the same words, without line breaks, markup and struck text."""

import html
import re

from rawikid.text.markdown.inline import links, replaced
from rawikid.text.markdown.struck import without_struck
from rawikid.text.scripts import WIDE

# Wrapping adds no space to Chinese, nor after a hyphen.
_SEAMLESS_BREAK = re.compile(rf"(?<=[{WIDE}])\s*\n\s*(?=[{WIDE}/])|(?<=\w[-–/])\s*\n\s*(?=\w)")
_SOFT_HYPHEN = re.compile(r"[\u00ad\ufffe\x02]\s*")
CODE_SPAN = re.compile(r"(``[^`]{1,300}``|`[^`]{1,300}`)")
_UNSEEN = re.compile(
    r"\[\^[^\[\]]{1,40}\]|<!--.{0,300}?-->|(?<!\S)%%.{0,300}?%%|\{#[\w-]+\}| \^[\w-]+$"
    r"|<sup>.{0,200}?</sup>|</?"
    r"(?:a|b|i|u|q|em|strong|span|br|cite|code|kbd|small|mark|font)\b[^<>]{0,300}>"
)
_AUTOLINK = re.compile(r"<(https?://[^<>\s]{1,500})>")
_MARKUP = re.compile(r"[\x00`\[<%{*_\\&^]|==|:: ")
_INLINE_FIELD = re.compile(r"^([\w -]{1,40}):: ")
_HIGHLIGHT = re.compile(r"(?<![\w=])==(?=[^\s=])([^=]{1,1000})(?<=\S)==(?![\w=])")
_EMPHASIS = re.compile(r"(?<!\\)\*\*|(?<![\w\\*])([*_])(?=[^\s*_])([^*_]{1,200})(?<=\S)\1(?!\w)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w{2,8};")
_NOTE_MARK = re.compile(r"(?<=[\w.,;。，”\"')）])(?: ?\[(?:\d{1,3}|citation needed)\])+(?=\W|$)")
# Stands for a code span while the markup around it is taken away.
_CODE = "\x00"


def as_read(text: str, markdown: bool) -> str:
    """Code spans stay as they are: a name in code is easier to read with its marks."""
    text = without_struck(text) if markdown else text
    if not text.isprintable():
        text = _SEAMLESS_BREAK.sub("", _SOFT_HYPHEN.sub("", _squeezed(text)))
    text = " ".join(text.split())
    if not markdown or not _MARKUP.search(text):
        return text
    text = text.replace(_CODE, "")
    text = _INLINE_FIELD.sub(r"\1: ", text) if ":: " in text else text
    parts = CODE_SPAN.split(text)
    text, spans = _CODE.join(parts[::2]), iter(parts[1::2])
    if _MARKUP.search(" ".join(parts[::2])):
        text = _without_markup(text)
    first, *rest = " ".join(text.split()).split(_CODE)
    return "".join([first, *(next(spans) + words for words in rest)])


def _without_markup(text: str) -> str:
    """A pattern runs only where its mark is found, since most have no first letter to skip to."""
    text = _unlinked(_unlinked(_UNSEEN.sub(lambda found: _CODE * found[0].count(_CODE), text)))
    text = _AUTOLINK.sub(r"\1", text) if "<" in text else text
    text = _HIGHLIGHT.sub(r"\1", text) if "==" in text else text
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub(lambda found: found[2] or "", text)
    text = _ESCAPE.sub(lambda found: found[1] or html.unescape(found[0]), text)
    return _NOTE_MARK.sub("", text) if "[" in text else text


def _unlinked(text: str) -> str:
    """Each link as its label, which may hold a picture, and each picture as nothing."""
    if "[" not in text:
        return text
    shown = []
    for link in links(text):
        label = "" if link.embed else link.label or link.anchor * link.wikilink
        lost = text.count(_CODE, link.start, link.end) - label.count(_CODE)
        shown.append((link.start, link.end, label + _CODE * lost))
    return replaced(text, shown)


def _squeezed(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.split("\n") if line.strip())

"""Struck-through text, which its writer has taken back: it is never a claim or an answer."""

import re

from rawikid.text.markdown.inline import replaced, without_code
from rawikid.text.plain import blanked

_FENCED = re.compile(
    r"^[ \t>]*+(`{3,}+(?!.*`)|~{3,}+(?!.*~~)).*+(?s:.*?)(?:^[ \t>]*+\1|\Z)", re.MULTILINE
)
# A mark is closed within its paragraph.
_STRUCK = re.compile(
    r"(?<!~)~~(?![\s~])(?:[^~\n]|~(?!~)|\n(?![ \t>]*+\n))++(?<!\s)~~(?!~)"
    r"|<(del|s|strike)(?:\s[^<>]{0,200})?>(?:[^<\n]|<(?!/?\1\b)|\n(?![ \t>]*+\n))*+</\1>",
    re.IGNORECASE,
)
_OPENS = re.compile(r"~~|<(?:del|s|strike)[\s>]", re.IGNORECASE)


def struck_spans(markdown: str) -> list[tuple[int, int]]:
    """Where struck text stands, its marks included. Code has none."""
    if not _OPENS.search(markdown):
        return []
    prose = _FENCED.sub(lambda code: blanked(code[0]), markdown)
    prose = "\n\n".join(map(without_code, prose.split("\n\n")))
    return [found.span() for found in _STRUCK.finditer(prose)]


def without_struck(markdown: str) -> str:
    """The same length of text and the same lines, with spaces in place of what is struck."""
    if not (("~~" in markdown or "<" in markdown) and (spans := struck_spans(markdown))):
        return markdown
    return replaced(markdown, [(start, end, blanked(markdown[start:end])) for start, end in spans])

"""A statement of an answer as HTML. It is a source's text, of which only lists and code are set."""

import re

from markdown_it import MarkdownIt
from markupsafe import Markup

_PARSER = MarkdownIt("zero").enable(["list", "backticks"])
_ITEM = re.compile(r"^ *(?:-|[0-9]{1,9}[.)]) ", re.MULTILINE)
_CLOSERS = re.compile(r"(?:\s*</(?:p|li|ul|ol)>)*\s*\Z")


def statement_html(text: str, citations: Markup) -> Markup:
    if _ITEM.search(text):
        # Two spaces a level would not nest under a number, nor a list start at 3 right under text.
        html = _PARSER.render(re.sub(r"(?m)^ *", r"\n\g<0>\g<0>", text))
    else:
        html = f"<p>{_PARSER.renderInline(text)}</p>"
    return Markup(_CLOSERS.sub(lambda end: f"{citations}{end[0]}", html, count=1))

"""Which elements of a page are struck, raised, lowered or hidden, by their tags and their CSS."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from rawikid.sources.extract import edition
from rawikid.sources.extract.runs import PLAIN, Look

_DECLARED = {
    "del": re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE),
    "sup": re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    "sub": re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE),
    "hidden": re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all", re.I),
}
_MARKED = {
    "del": "del, s, strike, .line-through, .strikethrough, .text-decoration-line-through",
    "sup": "sup",
    "sub": "sub",
    "hidden": "[hidden]:not([hidden=until-found])",
}
_MARK = "data-rawiki-"
_SIMPLE_SELECTOR = re.compile(r"[\w\s.#>-]*[.#][\w-]+")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_MOST_RULES = 200
# A script shows these on a click, or as soon as the page has loaded.
_REVEALED = re.compile(r"tab|panel|accordion|collaps|answer|faq|content|slide|spoiler|more", re.I)
_CONTENT_SHARE = 0.5


def mark_looks(page: LexborHTMLParser) -> None:
    """Note on each element what style sheets say of it, and take out what is hidden."""
    body = page.body
    if body is None or edition.is_first():
        return
    for kind, selector in _MARKED.items():
        for node in body.css(selector):
            node.attrs[_MARK + kind] = ""
    for node in body.css("[style]"):
        for kind in _kinds(node.attributes["style"] or ""):
            node.attrs[_MARK + kind] = ""
    rules = (
        rule for sheet in page.css("style:not([media=print])") for rule in _rules(sheet.text())
    )
    for (selector, kind), _ in zip(rules, range(_MOST_RULES), strict=False):
        try:
            found = body.css(selector)
        except SelectolaxError:
            continue
        # Later rules and scripts show most blocks that a rule hides.
        for node in (node for node in found if kind != "hidden" or node.tag == "span"):
            node.attrs[_MARK + kind] = ""
    _remove_hidden(body)


def _kinds(declarations: str) -> list[str]:
    return [kind for kind, pattern in _DECLARED.items() if pattern.search(declarations)]


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """The plain rules outside any `@media`, as a selector and what it makes of an element."""
    depth, selectors, piece = 0, "", ""
    for token in re.split(r"([{}])", _COMMENT.sub("", sheet)):
        if token == "{":
            depth, selectors = depth + 1, piece.rpartition(";")[2] if not depth else ""
        elif token == "}":
            depth = max(0, depth - 1)
            for kind in _kinds(piece):
                plain = filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors.split(",")))
                yield from ((selector, kind) for selector in plain)
            selectors = ""
        else:
            piece = token


def _remove_hidden(body: LexborNode) -> None:
    hidden = body.css(f"[{_MARK}hidden]")
    whole = len(body.text(strip=True)) if hidden else 0
    for node in reversed(hidden):
        names = " ".join(node.attributes.get(name) or "" for name in ("class", "id", "role"))
        is_content = node.tag != "span" and (
            _REVEALED.search(names) or len(node.text(strip=True)) > whole * _CONTENT_SHARE
        )
        # A formula is hidden where a picture of it is shown.
        if node != body and not is_content and node.css_first("math") is None:
            node.decompose()


def look_of(node: LexborNode, outer: Look = PLAIN) -> Look:
    attributes = node.attributes
    if not attributes:
        return outer
    if _MARK + "del" in attributes:
        outer = replace(outer, struck=True)
    if _MARK + "sup" in attributes:
        return replace(outer, shift="raised")
    return replace(outer, shift="lowered") if _MARK + "sub" in attributes else outer


def inherited_look(node: LexborNode | None) -> Look:
    """A line through an element runs through all that it holds."""
    while node is not None and node.is_element_node:
        if _MARK + "del" in node.attributes:
            return Look(struck=True)
        node = node.parent
    return PLAIN

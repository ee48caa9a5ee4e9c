"""Which elements of a page are struck, raised, lowered or hidden, by their tags and their CSS."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from rawikid.sources.extract.runs import PLAIN, Look

_DECLARED = {
    "del": re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE),
    "sup": re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    "sub": re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE),
    "hidden": re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all", re.I),
    # On a block, these are undone by its children or by an animation.
    "unseen": re.compile(
        r"(?<![-\w])(?:(?:font-size|opacity)\s*:\s*0(?![.\d])|color\s*:\s*transparent)", re.I
    ),
    "white": re.compile(r"(?<![-\w])color\s*:\s*(?:white|#fff|#ffffff)\b", re.IGNORECASE),
    # A box of its own, or moved off the line by some other means.
    "apart": re.compile(
        r"display\s*:\s*(?:block|flex|grid|table|list-item)|position\s*:\s*absolute"
        r"|(?<![-\w])(?:top|bottom|margin-left|margin-right)\s*:\s*-?[.0]*[1-9]"
        r"|vertical-align\s*:\s*(?:(?:text-)?(?:top|bottom)|-?[.0]*[1-9])",
        re.IGNORECASE,
    ),
    "row": re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)", re.IGNORECASE),
}
_MARKED = {
    "del": "del, s, strike, .line-through, .strikethrough, .text-decoration-line-through",
    "sup": "sup",
    "sub": "sub",
    "hidden": "[hidden]:not([hidden=until-found])",
    "white": "font[color=white i], font[color='#ffffff' i]",
    "row": ".flex, .d-flex, .inline-flex, .grid",
}
_MARK = "data-rawiki-"
_SIMPLE_SELECTOR = re.compile(r"[\w\s.#>-]*[.#][\w-]+")
_NAME = re.compile(r"[.#]([\w-]+)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_MOST_RULES = 1000
_INLINE = frozenset({"span", "a", "b", "i", "em", "strong", "small", "font", "sup", "sub"})
# A script shows these on a click, or as soon as the page has loaded.
_REVEALED = re.compile(r"tab|panel|accordion|collaps|answer|faq|content|slide|spoiler|more", re.I)
_CONTENT_SHARE = 0.5


def mark_looks(page: LexborHTMLParser, linked: Iterable[str] = ()) -> None:
    """Note on each element what its own and `linked` style sheets say, and take out the hidden."""
    body = page.body
    if body is None:
        return
    for kind, selector in _MARKED.items():
        for node in body.css(selector):
            node.attrs[_MARK + kind] = ""
    for node in body.css("[style]"):
        for kind in _kinds(node.attributes["style"] or ""):
            node.attrs[_MARK + kind] = ""
    sheets = [*(sheet.text() for sheet in page.css("style:not([media=print])")), *linked]
    used = _names_in_use(body) if sheets else set()
    rules = (
        (selector, kind)
        for sheet in sheets
        for selector, kind in _rules(sheet)
        if used.issuperset(_NAME.findall(selector))
    )
    for selector, kind in islice(rules, _MOST_RULES):
        try:
            found = body.css(selector)
        except SelectolaxError:
            continue
        # Later rules and scripts show most blocks that a rule hides.
        for node in (node for node in found if kind != "hidden" or node.tag in _INLINE):
            node.attrs[_MARK + kind] = ""
    for node in body.css(f"[{_MARK}row] > *"):
        node.attrs[_MARK + "apart"] = ""
    for node in body.css(f"[{_MARK}unseen]"):
        if node.tag in _INLINE and next(node.iter(), None) is None:
            node.attrs[_MARK + "hidden"] = ""
    _remove_hidden(body)


def _names_in_use(body: LexborNode) -> set[str]:
    values = (
        node.attributes.get(name) or ""
        for node in body.css("[class], [id]")
        for name in ("class", "id")
    )
    return {name for value in values for name in value.split()}


def is_apart(node: LexborNode) -> bool:
    if _MARK + "apart" not in node.attributes or look_of(node).shift:
        return False
    # A drop capital is a box of its own, and still the start of its word.
    return not re.fullmatch(r"\W?[A-ZÀ-ÞА-Я]", node.text(deep=False, strip=True))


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
    if _MARK + "white" in attributes:
        outer = replace(outer, white=True)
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

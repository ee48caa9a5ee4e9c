"""HTML that an author wrote inside Markdown: plain formatting stays, and the rest is text."""

import html
import re

import nh3

from rawiki.web.render.marks import Highlighter

_FORMATTING = {
    *("b", "br", "code", "del", "em", "i", "ins", "kbd", "s", "small", "strong", "sub", "sup", "u"),
    *("dd", "details", "dl", "dt", "hr", "li", "ol", "p", "pre", "summary", "ul"),
    *("caption", "table", "tbody", "td", "tfoot", "th", "thead", "tr"),
}
_WRAPPERS = {"a", "center", "col", "colgroup", "div", "font", "nobr", "section", "span"}
_OURS = {"a", "blockquote", "div", "img", "input", "mark", "span", *(f"h{n}" for n in range(1, 7))}
_TAG = re.compile(r"<!--[^<>]*?-->|<(?P<close>/?)(?P<name>[A-Za-z][\w-]*+)(?P<rest>[^<>]*)>")
_ENTITY = re.compile(r"(&#?\w{1,32};)")
_SPAN = re.compile(r"\b(colspan|rowspan)=[\"']?(\d{1,2})")

_CLEANER = nh3.Cleaner(
    tags=_FORMATTING | _OURS,
    attributes={
        "*": {"class", "id", "title"},
        "a": {"href", "target", "data-cite", "aria-label"},
        "img": {"src", "alt", "loading"},
        "input": {"type", "checked", "disabled"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    url_schemes={"http", "https", "mailto"},
)


def embedded_html(source: str, marker: Highlighter) -> str:
    """No attribute of the author's survives, but the size of a table cell."""
    parts: list[str] = []
    done = 0
    for tag in _TAG.finditer(source):
        name = (tag["name"] or "").lower()
        if name and name not in _FORMATTING and name not in _WRAPPERS:
            continue
        parts.append(_text(source[done : tag.start()], marker))
        marker.skip(tag[0])
        if name in _FORMATTING:
            spans = "".join(f' {key}="{size}"' for key, size in _SPAN.findall(tag["rest"]))
            parts.append(f"<{tag['close']}{name}{spans}>")
        done = tag.end()
    return "".join([*parts, _text(source[done:], marker)])


def _text(written: str, marker: Highlighter) -> str:
    return "".join(marker.html(html.unescape(part), part) for part in _ENTITY.split(written))


def cleaned(rendered: str) -> str:
    """Close what the author left open. It is also a second check on all that we wrote."""
    return _CLEANER.clean(rendered)

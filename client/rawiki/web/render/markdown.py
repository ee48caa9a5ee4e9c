"""Markdown as HTML, with a passage highlighted and every link kept inside the base."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise
from urllib.parse import quote, unquote

import msgspec
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from rawiki.protocol.wiki import Citation
from rawiki.web.addresses import (
    TARGET,
    Range,
    anchored_url,
    citation_url,
    heading_id,
    media_type,
    url,
)
from rawiki.web.render.embedded import cleaned, embedded_html
from rawiki.web.render.marks import Highlighter, aimed

_WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,500})\]\]")
_OUTWARD = re.compile(r"https?://|mailto:", re.IGNORECASE)
_CUSTOM_ID = re.compile(r"\{#([\w-]+)\}$")
_BLOCKS = ("paragraph_open", "heading_open", "list_item_open", "tr_open", "fence", "code_block")


class Heading(msgspec.Struct, frozen=True):
    level: int
    text: str
    id: str


class Rendered(msgspec.Struct, frozen=True):
    html: Markup
    headings: list[Heading]


class LinkTargets(msgspec.Struct, frozen=True):
    """Where a document's links lead. `resolve` asks the daemon, and `paths` keeps its reply."""

    kb: str
    resolve: Callable[[list[str]], list[str | None]]
    footnote: Callable[[str], Markup | None] = lambda label: None
    paths: dict[str, str | None] = {}

    def within(self, tokens: list[Token]) -> "LinkTargets":
        targets = [*{_target(child) for token in tokens for child in token.children or []} - {""}]
        paths = dict(zip(targets, self.resolve(targets) if targets else [], strict=True))
        return msgspec.structs.replace(self, paths=paths)

    def href(self, link: str, view: str = "browse") -> str | None:
        """The URL of a link inside the base; None for any other."""
        anchor = anchor_in(link)
        if link.startswith("#"):
            return "#" + quote(heading_id(anchor))
        if (path := self.paths.get(link)) is None:
            return None
        return url(self.kb, view, path) if view == "file" else anchored_url(self.kb, path, anchor)

    def cited(self, citation: Citation, number: int) -> str:
        return citation_url(self.kb, citation)


def anchor_in(link: str) -> str:
    if link.startswith("[["):
        return link[2:-2].partition("|")[0].partition("#")[2].removesuffix("\\")
    return unquote(link.partition("#")[2])


def _target(token: Token) -> str:
    if token.type == "wikilink":
        return f"[[{token.content}]]"
    return str(token.attrs.get("href") or token.attrs.get("src") or "")


def _wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.content, token.markup = found[2], found[1]
    state.pos = found.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Chinese has no spaces, so stars count beside it even with punctuation on their other side."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and {"W", "F"} & {
        *map(unicodedata.east_asian_width, before + after)
    }:
        for delimiter in state.delimiters[known:]:
            delimiter.open |= before.isalnum() and not after.isspace()
            delimiter.close |= after.isalnum() and not before.isspace()
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"tasklists": True, "alerts": True, "xhtmlOut": False})
    # Joined text tokens would no longer be found in the source.
    parser.enable(["table", "strikethrough"]).disable("text_join")
    parser.use(front_matter_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.at("emphasis", _emphasis)
    return parser


_PARSER = _parser()


def parse(text: str) -> list[Token]:
    return _PARSER.parse(text)


def plain_text(inline: Token) -> str:
    visible = ("text", "text_special", "code_inline", "wikilink")
    return "".join(child.content for child in inline.children or [] if child.type in visible)


def render(
    text: str,
    tokens: list[Token],
    linking: LinkTargets,
    marks: Sequence[Range] = (),
    line: int | None = None,
) -> Rendered:
    """Render the tokens of `text`. Where no mark shows, the block that holds `line` stands out."""
    headings = _name_headings(tokens)
    marker, linking = Highlighter(text, marks), linking.within(tokens)
    for token in tokens:
        if token.map and token.nesting == 0:
            marker.enter(token.map[0] + (token.type == "fence"), token.map[1])
        _finish_block(token, marker, linking)
    leaves = (leaf for token in tokens for leaf in token.children or [token])
    if line and not any(leaf.meta.get("marked") for leaf in leaves):
        _aim_at_line(tokens, line)
    html = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return Rendered(aimed(cleaned(html)), headings)


def set_html(token: Token, html: str) -> None:
    token.type, token.content, token.children = "html_inline", str(html), None
    token.meta["marked"] = "<mark>" in html


def _name_headings(tokens: list[Token]) -> list[Heading]:
    headings = []
    seen: dict[str, int] = {}
    for token, inline in pairwise(tokens):
        if token.type == "heading_open":
            last = inline.children[-1] if inline.children else inline
            if custom := _CUSTOM_ID.search(last.content):
                last.content = last.content[: custom.start()]
            title = plain_text(inline).strip()
            name = heading_id(custom[1] if custom else title)
            seen[name] = repeats = seen.get(name, -1) + 1
            token.attrs["id"] = name = f"{name}-{repeats}" if repeats else name
            headings.append(Heading(int(token.tag[1]), title, name))
    return headings


def _aim_at_line(tokens: list[Token], line: int) -> None:
    """Choose the innermost block that holds the line, or else the first one after it."""
    blocks = [
        (token.map[0], place)
        for place, token in enumerate(tokens)
        if token.map and token.map[1] >= line and token.meta.get("block") and not token.hidden
    ]
    if blocks:
        place = max((block for block in blocks if block[0] < line), default=blocks[0])[1]
        block = tokens[place]
        if block.type == "html_inline":
            block.content = block.content.replace("<pre>", f'<pre class="aim" id="{TARGET}">', 1)
        else:
            block.attrJoin("class", "aim")
            block.attrs["id"] = TARGET


def _finish_block(token: Token, marker: Highlighter, linking: LinkTargets) -> None:
    token.meta["block"] = token.type in _BLOCKS
    match token.type:
        case "inline":
            _finish_inline(token.children or [], marker, linking)
        case "fence" | "code_block":
            code = "".join(map(marker.html, token.content.splitlines(keepends=True)))
            set_html(token, f"<pre><code>{code}</code></pre>")
        case "html_block":
            set_html(token, f'<div class="embedded">{embedded_html(token.content, marker)}</div>')
        case "footnote_reference_open":
            label = escape(token.meta["label"])
            set_html(token, f'<div class="footnote" id="note-{label}"><b>{label}</b>')
        case "footnote_reference_close":
            set_html(token, "</div>")
        case "th_open" | "td_open" if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).replace("text-align:", "align-")


def _finish_inline(children: list[Token], marker: Highlighter, linking: LinkTargets) -> None:
    closers = []
    for child in children:
        match child.type:
            case "text":
                set_html(child, marker.html(child.content))
            case "text_special":
                set_html(child, marker.html(child.content, child.markup))
            case "code_inline":
                set_html(child, f"<code>{marker.html(child.content)}</code>")
            case "html_inline" if "marked" not in child.meta:
                set_html(child, embedded_html(child.content, marker))
            case "link_open":
                opener, closer = _link(str(child.attrs["href"]), linking)
                closers.append(closer)
                set_html(child, opener)
            case "link_close":
                marker.skip_destination()
                set_html(child, closers.pop())
            case "image":
                marker.skip(child.content)
                marker.skip_destination()
                set_html(child, _image(str(child.attrs["src"]), plain_text(child), linking))
            case "wikilink" if child.markup and _is_picture(name := child.content.split("|")[0]):
                marker.skip(child.content)
                set_html(child, _image(_target(child), name, linking))
            case "wikilink":
                target, _, alias = child.content.partition("|")
                href, label = linking.href(_target(child)), marker.html(alias or target)
                form = '<a href="{0}">{1}</a>' if href else '<span class="dead">{1}</span>'
                set_html(child, Markup(form).format(href, label))
            case "footnote_ref":
                label = child.meta["label"]
                note = Markup('<sup><a href="#note-{0}">{0}</a></sup>').format(label)
                marker.skip(f"[^{label}]")
                set_html(child, linking.footnote(label) or note)


def _is_picture(name: str) -> bool:
    return (media_type(name.strip()) or "").startswith("image/")


def _link(link: str, linking: LinkTargets) -> tuple[str, str]:
    if _OUTWARD.match(link):
        return f'<a class="outward" href="{escape(link)}" target="_blank">', "</a>"
    if href := linking.href(link):
        return f'<a href="{escape(href)}">', "</a>"
    return f'<span class="dead" title="{escape(unquote(link))}">', "</span>"


def _image(link: str, alt: str, linking: LinkTargets) -> Markup:
    """A picture outside the base is named, and never fetched."""
    if src := linking.href(link, "file"):
        return Markup('<img src="{}" alt="{}" loading="lazy">').format(src, alt)
    address = link if _OUTWARD.match(link) else ""
    return Markup('<span class="remote" title="{}">{}</span>').format(address, alt or address)

"""An article as HTML: citations that lead to their passage, and claims shown by their status."""

import re
from collections.abc import Callable, Sequence

from markdown_it.token import Token
from markupsafe import Markup
from msgspec.structs import replace

from rawiki.protocol.wiki import ArticleView, Claim
from rawiki.web.addresses import Range
from rawiki.web.language import Language
from rawiki.web.render.markdown import LinkTargets, Rendered, parse, render, set_html

_STATUS = re.compile(r"\*\*Status: (Disputed|Outdated|Unverified)\*\*")
_MARK = re.compile(r"(?<!\n)\[\^([^\]\s]++)\]")
_HEADER_LINE = re.compile(r"(Raw|Updated):")
# No author can give an element a class, so no text can pass for one of these.
_SLOT = re.compile(r'<span class="slot" title="(\d+)"></span>')

# The markup for a claim's end or, if true, for its Unverified mark.
Tools = Callable[[Claim, bool], Markup]


def render_article(
    linking: LinkTargets,
    article: ArticleView,
    language: Language,
    marks: Sequence[Range] = (),
    line: int | None = None,
    tools: Tools | None = None,
) -> Rendered:
    """Leaves out the title, the header and the citations, which the page shows in its own way."""
    citations = {c.label: (number, c) for number, c in enumerate(article.citations, 1)}

    def footnote(label: str) -> Markup | None:
        if label not in citations:
            return None
        number, citation = citations[label]
        return Markup(
            '<a class="cite{}" href="{}" data-cite="cite-{}" aria-label="{}">{}</a>'
        ).format(
            "" if citation.found else " lost",
            linking.cited(citation, number),
            number,
            language.text("Citation {n}", n=number),
            number,
        )

    tokens = _body(parse(article.text), set(citations))
    _show_statuses(tokens, article, language)
    slots = _slots(tokens, article.claims, tools) if tools else []
    if any(citation.article_line == line for citation in article.citations):
        line = None
    rendered = render(article.text, tokens, replace(linking, footnote=footnote), marks, line)
    html = _SLOT.sub(lambda slot: str(slots[int(slot[1])]), str(rendered.html))
    return replace(rendered, html=Markup(html))


def in_reading_order(article: ArticleView) -> ArticleView:
    """With its citations in the order of their first marks."""
    labels = dict.fromkeys(_MARK.findall(article.text))
    places = {label: place for place, label in enumerate(labels)}
    cited = sorted(article.citations, key=lambda one: places.get(one.label, len(places)))
    return replace(article, citations=cited)


def disputes_in(article: ArticleView) -> dict[str, list[Claim]]:
    """The sides of each open dispute, by the id of its first."""
    sides: dict[str, list[Claim]] = {}
    for claim in article.claims:
        if claim.status == "disputed":
            sides.setdefault(claim.against or claim.id, []).append(claim)
    return sides


def _slots(tokens: list[Token], claims: list[Claim], tools: Tools) -> list[Markup]:
    """Leave places for the tools, which the cleaner would take out of the text."""
    inlines = {t.map[0] + 1: t for t in reversed(tokens) if t.type == "inline" and t.map}
    slots: list[Markup] = []
    for claim in claims:
        places = [(claim.line, False)]
        if claim.unverified and claim.status != "outdated":
            places.append((claim.end_line, True))
        for line, under in places:
            if line in inlines and (children := inlines[line].children):
                children.append(slot := Token("text", "", 0))
                set_html(slot, f'<span class="slot" title="{len(slots)}"></span>')
                slots.append(tools(claim, under))
    return slots


def _body(tokens: list[Token], labels: set[str]) -> list[Token]:
    body: list[Token] = []
    start = 0
    for end, token in enumerate(tokens, 1):
        if token.level == 0 and token.nesting <= 0:
            block, start = tokens[start:end], end
            if not _is_shown_apart(block, labels, at_top=not body):
                body += block
    return body


def _is_shown_apart(block: list[Token], labels: set[str], at_top: bool) -> bool:
    first = block[0]
    if first.type == "footnote_reference_open":
        return first.meta["label"] in labels
    if first.type == "blockquote_open" and at_top:
        lines = [line for token in block for line in token.content.splitlines()]
        return all(map(_HEADER_LINE.match, lines))
    return at_top and (first.type == "front_matter" or first.tag == "h1")


def _show_statuses(tokens: list[Token], article: ArticleView, language: Language) -> None:
    looks = {claim.line: "unverified" for claim in article.claims if claim.unverified}
    outdated = (range(c.line, c.end_line + 1) for c in article.claims if c.status == "outdated")
    looks |= {line: "outdated" for lines in outdated for line in lines}
    for place, token in enumerate(tokens):
        if token.type in ("paragraph_open", "list_item_open", "tr_open") and token.map:
            is_mark = _STATUS.match(tokens[place + 1].content)
            if not is_mark and (look := looks.get(token.map[0] + 1)):
                token.attrJoin("class", look)
        elif token.type == "inline" and (found := _STATUS.match(token.content)):
            status = found[1].lower()
            if place > 1 and tokens[place - 2].type == "blockquote_open":
                tokens[place - 2].attrJoin("class", f"status status-{status}")
            label = next(c for c in token.children or [] if c.content.startswith("Status: "))
            badge = Markup('<span class="badge {}">{}</span>')
            set_html(label, badge.format(status, language.term("claim", status)))

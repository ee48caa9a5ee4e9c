"""An article as HTML: citations that lead to their passage, and claims shown by their status."""

import re
from collections.abc import Sequence

from markdown_it.token import Token
from markupsafe import Markup
from msgspec.structs import replace

from rawiki.protocol.wiki import ArticleView
from rawiki.web.addresses import Range, citation_url
from rawiki.web.language import Language
from rawiki.web.render.markdown import Linking, Rendered, parse, render, set_html

_STATUS = re.compile(r"\*\*Status: (Disputed|Outdated|Unverified)\*\*")
_HEADER_LINE = re.compile(r"(Raw|Updated):")


def render_article(
    linking: Linking,
    article: ArticleView,
    language: Language,
    marks: Sequence[Range] = (),
    line: int | None = None,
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
            citation_url(linking.kb, citation),
            number,
            language.text("Citation {n}", n=number),
            number,
        )

    tokens = _body(parse(article.text), set(citations))
    _show_statuses(tokens, article, language)
    return render(article.text, tokens, replace(linking, footnote=footnote), marks, line)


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
    outdated = {claim.line for claim in article.claims if claim.status == "outdated"}
    for place, token in enumerate(tokens):
        if token.type in ("paragraph_open", "list_item_open") and token.map:
            if token.map[0] + 1 in outdated:
                token.attrJoin("class", "outdated")
        elif token.type == "inline" and (found := _STATUS.match(token.content)):
            status = found[1].lower()
            if place > 1 and tokens[place - 2].type == "blockquote_open":
                tokens[place - 2].attrJoin("class", f"status status-{status}")
            label = next(c for c in token.children or [] if c.content.startswith("Status: "))
            badge = Markup('<span class="badge {}">{}</span>')
            set_html(label, badge.format(status, language.term("claim", status)))

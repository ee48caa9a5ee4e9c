"""Links in an article's own claims, at the first mention of each other article."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

import msgspec

from rawikid.text.markdown import escapes, inline
from rawikid.text.markdown.blocks import Blocks, Kind, rewritten
from rawikid.wiki.article import forms, outline
from rawikid.wiki.article.article import Article, links_in
from rawikid.wiki.article.style import Style

# More links than this make a sentence hard to read.
MOST_IN_CLAIM = 5


class Linking(msgspec.Struct, frozen=True):
    """The links that an article should have.

    `mentions` finds the names of articles in a text: where each starts and ends, and its path.

    Links to the articles `gone` become plain words. The list of related articles gains `related`,
    while it has fewer than `most`.
    """

    mentions: Callable[[str], Iterable[tuple[int, int, str]]]
    gone: frozenset[str] = frozenset()
    related: Sequence[str] = ()
    most: int = 0


class ArticleLinks(msgspec.Struct, frozen=True):
    """How one article's links are read and written. An empty label stands for the title."""

    target: Callable[[inline.InlineLink], str | None]
    write: Callable[[str, str], str]
    style: Style


def linked(article: Article, linking: Linking, links: ArticleLinks) -> Blocks:
    blocks, seen = article.blocks, {article.path}
    for claim in article.claims:
        block = blocks[claim.block]
        if not block.own or block.kind is not Kind.PARAGRAPH:
            seen.update(filter(None, map(links.target, links_in(block))))
        if block.own:
            text = _without_links(block.text, linking.gone, links)
            if block.kind is Kind.PARAGRAPH and claim.status != "outdated":
                text = _with_links(_without_links(text, seen, links), linking, links, seen)
            # Some neighbours, such as a "!" before it, would turn a link into something else.
            if text != block.text and inline.plain(text) == inline.plain(block.text):
                blocks = rewritten(blocks, claim.block, text)
    return _with_related(article, blocks, linking, links)


def _without_links(markdown: str, paths: Collection[str], links: ArticleLinks) -> str:
    unwanted = (link for link in inline.links(markdown) if links.target(link) in paths)
    return inline.replaced(markdown, [(link.start, link.end, link.label) for link in unwanted])


def _with_links(markdown: str, linking: Linking, links: ArticleLinks, seen: set[str]) -> str:
    present = inline.links(markdown)
    seen.update(filter(None, map(links.target, present)))
    taken = [(one.start, one.end) for one in present] + [m.span() for m in inline.marks(markdown)]
    if label := re.search(r"^(?:[^*]{0,8})\*\*.*?\.\*\* ", markdown):
        taken = [label.span(), *(span for span in taken if span[0] >= label.end())]
    prose = inline.replaced(markdown, [(a, b, "," * (b - a)) for a, b in sorted(taken)])
    code, hidden = set(escapes.code_spans(prose)), inline.without_code(prose)
    new: list[tuple[int, int, str]] = []
    for start, end, path in linking.mentions(prose):
        if path in seen or len(present) + len(new) >= MOST_IN_CLAIM:
            continue
        if (start - 1, end + 1) in code and not links.style.wikilinks:
            link = links.write(path, "code").replace("code", prose[start - 1 : end + 1], 1)
            new.append((start - 1, end + 1, link))
        elif hidden[start:end] == prose[start:end] and prose[start - 1 : start] != "!":
            new.append((start, end, links.write(path, prose[start:end])))
        else:
            continue
        seen.add(path)
    return inline.replaced(markdown, new)


def _with_related(
    article: Article, blocks: Blocks, linking: Linking, links: ArticleLinks
) -> Blocks:
    lists = [one.block for one in article.sections if one.role == "related"]
    listed: dict[int, str] = {}
    for index in range(lists[-1] + 1 if lists else len(blocks), len(blocks)):
        if blocks[index].kind is Kind.HEADING:
            break
        if blocks[index].kind is Kind.ITEM and (
            found := inline.links(forms.prose_of(blocks[index]))
        ):
            listed[index] = links.target(found[0]) or ""
    dropped = [at for at, path in listed.items() if blocks[at].own and path in linking.gone]
    blocks = outline.without(blocks, dropped)
    new = [path for path in linking.related if path not in listed.values()]
    for path in new[: max(0, linking.most - len(listed) + len(dropped))]:
        blocks = outline.with_related(blocks, links.write(path, ""), links.style)
    return blocks

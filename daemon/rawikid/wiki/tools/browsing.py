"""The tools that search, list and read articles. No result grows with the wiki."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import structlog

from rawiki.errors import RawikiError
from rawiki.protocol.search import Area, Hit, Search, SearchResult
from rawikid.models.chat.size import head, tokens_in
from rawikid.models.chat.tools import BadCall, as_data
from rawikid.text.terms import overlap, share, terms
from rawikid.wiki.article.article import Article, ClaimBlock
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.plan import key_of
from rawikid.wiki.store.listing import ArticleListing
from rawikid.wiki.tools import calls
from rawikid.wiki.tools.pages import page_of

SearchBase = Callable[[Search], SearchResult]

_MOST_ARTICLES = 8
_MOST_PASSAGES = 4
_MOST_ALIASES = 3
_SUMMARY_CHARS = 140
_QUERY_CHARS = 500
# A word in a summary is a weaker sign than one in a title.
_SUMMARY_WEIGHT = 0.25
# A small wiki is shown whole, so that no choice of words can miss the article that fits.
_SMALL_WIKI = 12
# From here on a reader has to scroll for long.
_MANY_CLAIMS = 40

log = structlog.get_logger()


class Browser:
    """A model's read-only tools.

    `tokens` is the size of one result. Passages of `own_source` are left out of searches.
    """

    def __init__(
        self, editor: Editor, search: SearchBase, tokens: int, own_source: str = ""
    ) -> None:
        self._editor, self._search = editor, search
        self._tokens, self._own_source = tokens, own_source

    def look(self, call: calls.Look) -> str:
        match call:
            case calls.SearchTool():
                return self.search(call.query)
            case calls.ListArticlesTool():
                return self.list_articles(call.topic, call.page)
            case calls.ReadArticleTool():
                return self.read_article(call.path, call.page)

    def search(self, query: str) -> str:
        if not (query := query.strip()[:_QUERY_CHARS]):
            raise BadCall("Give a few words to search for.")
        entries = self._editor.entries()
        try:
            articles, passages, fault = self._hits(query, "wiki"), self._hits(query, "raw"), ""
        except Exception as error:  # compiling goes on whatever is wrong with search
            log.warning("search failed in a compile", exc_info=not isinstance(error, RawikiError))
            articles, passages = [], []
            fault = "\nSearch is out of order, so only titles and summaries were compared."
        # The index also knows an article that was written a moment ago.
        named = _named(query, entries)
        found = [*named[:2], *(self._editor.entry(hit.path) for hit in articles), *named[2:]]
        unique = list({entry.path: entry for entry in found if entry}.values())[:_MOST_ARTICLES]
        if len(entries) <= _SMALL_WIKI:
            rows = [*map(_row, unique), *(_row(each) for each in entries if each not in unique)]
            label = "All articles" if rows else "The wiki has no articles yet."
        else:
            rows, label = list(map(_row, unique)), "Articles" if unique else "No article matches."
        text = head("\n".join(rows), self._tokens // 2)
        result = f"{label}:\n{as_data(text)}" if rows else label
        others = [hit for hit in passages if hit.path != self._own_source][:_MOST_PASSAGES]
        if others:
            room = (self._tokens - tokens_in(text)) // (len(others) + 1)
            shown = "\n\n".join(_passage(hit, room) for hit in others)
            result += f"\nPassages of sources:\n{as_data(shown)}"
        return result + fault

    def _hits(self, query: str, area: Area) -> list[Hit]:
        return self._search(Search(query, only=area, top_k=_MOST_ARTICLES, with_text=True)).hits

    def list_articles(self, topic: str, page: int) -> str:
        entries = sorted(self._editor.entries(), key=lambda entry: entry.path)
        if not entries:
            return "The wiki has no articles yet."
        counts = Counter(entry.topic for entry in entries)
        topics = "Topics: " + ", ".join(f"{name} ({count})" for name, count in counts.most_common())
        due = set(self._editor.session.store.advice().due)
        rows = [_row(one, key_of(one.title) in due) for one in entries if topic in ("", one.topic)]
        if not rows:
            raise BadCall(f"There is no such topic.\n{as_data(head(topics, self._tokens))}")
        lines = rows if topic else [head(topics, self._tokens // 4), *rows]
        return page_of("\n".join(lines), page, self._tokens)

    def read_article(self, path: str, page: int) -> str:
        article = self._editor.read(path)
        entry = self._editor.entry(article.path)
        lines = [f"# {article.title}", *_claims(article)]
        if entry and entry.aliases:
            lines.insert(1, "Also called: " + ", ".join(entry.aliases))
        if entry and entry.links:
            lines.append("Links to: " + ", ".join(sorted(entry.links)))
        own = sum(not claim.by_person for claim in article.claims)
        hint = "\nThis article is long. Consider split_article." if own > _MANY_CLAIMS else ""
        return page_of("\n\n".join(lines), page, self._tokens) + hint

    def list_claims(self, claims: Iterable[ClaimBlock], page: int) -> str:
        lines, article = [], ""
        for claim in claims:
            if claim.article != article:
                lines.append(f"# {(article := claim.article)}")
            lines.append(_claim(claim))
        if not lines:
            return "No claim cites this source."
        return page_of("\n\n".join(lines), page, self._tokens)


def _named(query: str, entries: list[ArticleListing]) -> list[ArticleListing]:
    """The articles whose names, or failing that whose summaries, share most with the query."""
    wanted = terms(query)

    def likeness(entry: ArticleListing) -> float:
        in_name = max(overlap(wanted, terms(name)) for name in (entry.title, *entry.aliases))
        return in_name + share(wanted, terms(entry.summary)) * _SUMMARY_WEIGHT

    scored = ((likeness(entry), entry) for entry in entries)
    best = heapq.nlargest(_MOST_ARTICLES, scored, key=lambda pair: pair[0])
    return [entry for score, entry in best if score > 0]


def _row(entry: ArticleListing, due: bool = False) -> str:
    facts = [entry.title, *(f"also {one}" for one in entry.aliases[:_MOST_ALIASES])]
    facts += [f"{entry.claims} claims", *["due: it has new evidence"] * due]
    return f"{entry.path} | {', '.join(facts)} | {entry.summary[:_SUMMARY_CHARS]}"


def _passage(hit: Hit, tokens: int) -> str:
    text = hit.text or hit.snippet
    if tokens_in(text) > tokens:
        text = head(text[max(text.find(hit.snippet), 0) :], tokens)
    return f"{hit.path}:\n{text}"


def _claims(article: Article) -> Iterator[str]:
    heading = ""
    for claim in article.claims:
        if claim.heading != heading:
            yield f"## {(heading := claim.heading)}"
        yield _claim(claim)


def _claim(claim: ClaimBlock) -> str:
    marks = [
        *(["by a person"] if claim.by_person else []),
        *([claim.status] if claim.status != "current" else []),
        *([f"against {claim.against}"] if claim.against else []),
    ]
    label = f"id {claim.id}" + "".join(f", {mark}" for mark in marks)
    quotes = (
        f"\n  {each.path}: " + ("(the same words)" if each.quote == claim.text else each.quote)
        for each in claim.citations
    )
    return f"[{label}] {claim.text}" + "".join(quotes)

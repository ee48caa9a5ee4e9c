"""The wiki: its index, an article, the picture of its links, its log and its lint findings."""

import unicodedata
from collections import Counter
from typing import Literal

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from rawiki.protocol.wiki import ArticleSummary, CheckWiki, Graph, ListArticles, Log, ReadArticle
from rawiki.web.page import Page
from rawiki.web.render import picture
from rawiki.web.render.article import render_article
from rawiki.web.render.markdown import Linking
from rawiki.web.views.place import Offset, Place

# A wiki up to this size is listed whole; a larger one by topic, and in pages of this size.
LISTED_WHOLE = 60
LOG_PAGE = 40
FINDINGS_PAGE = 100


class Filter(msgspec.Struct, frozen=True):
    """`topic` has a slash added, since the articles at the top of the wiki have the topic ""."""

    q: str = ""
    topic: str = ""
    only: Literal["disputed", "outdated"] | None = None
    focus: str = ""
    rule: str = ""
    offset: Offset = 0

    def passes(self, article: ArticleSummary) -> bool:
        return (
            self.topic in ("", article.topic + "/")
            and (not self.only or getattr(article, self.only) > 0)
            and _folded(self.q.strip()) in _folded(f"{article.title}\n{article.summary}")
        )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


async def _articles(page: Page) -> list[ArticleSummary]:
    articles = (await page.call(ListArticles(page.kb))).articles
    return sorted(
        articles, key=lambda article: (article.topic.casefold(), article.title.casefold())
    )


async def _wiki_page(
    page: Page, template: str, articles: list[ArticleSummary], /, **values: object
) -> Response:
    topics: dict[str, list[ArticleSummary]] = {}
    for article in articles:
        topics.setdefault(article.topic, []).append(article)
    return await page.whole(
        template,
        articles=articles,
        titles={article.path: article.title for article in articles},
        topics=topics,
        listed_whole=LISTED_WHOLE,
        wanted=page.query(Filter),
        **values,
    )


async def index(page: Page) -> Response:
    articles = await _articles(page)
    found = list(filter(page.query(Filter).passes, articles))
    return await _wiki_page(page, "index.html", articles, found=found)


async def article(page: Page) -> Response:
    place = page.query(Place)
    view = await page.call(ReadArticle(page.path, page.kb))
    rendered = await run_in_threadpool(
        render_article, Linking(page.kb, page.resolve), view, page.language, place.marks, place.line
    )
    articles = await _articles(page)
    return await _wiki_page(page, "article.html", articles, article=view, rendered=rendered)


async def links(page: Page) -> Response:
    wanted = page.query(Filter)
    graph = await page.call(Graph(page.kb))
    topic = wanted.topic.removesuffix("/") if wanted.topic else None
    drawn = picture.draw(graph, topic, wanted.focus, wanted.offset)
    return await _wiki_page(page, "links.html", await _articles(page), drawn=drawn, layout=picture)


async def log(page: Page) -> Response:
    entries = await page.call(Log(page.kb, LOG_PAGE, page.query(Filter).offset))
    return await _wiki_page(page, "log.html", await _articles(page), log=entries, size=LOG_PAGE)


async def lint(page: Page) -> Response:
    result = await page.call(CheckWiki(page.kb))
    rule = page.query(Filter).rule
    return await _wiki_page(
        page,
        "lint.html",
        await _articles(page),
        result=result,
        rules=Counter(finding.rule for finding in result.findings).most_common(),
        found=[finding for finding in result.findings if rule in ("", finding.rule)],
        size=FINDINGS_PAGE,
    )

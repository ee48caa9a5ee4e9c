"""An article, the further mentions of its subject, and the claims that wait for a decision."""

import asyncio
from contextlib import suppress

from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from rawiki.errors import InvalidRequest, NotFound
from rawiki.protocol.curation import ListDecisions, ListRevisions
from rawiki.protocol.search import MAX_TOP_K, Hit, Search
from rawiki.protocol.wiki import ArticleView, Claim, ReadArticle
from rawiki.web.page import Page
from rawiki.web.render.article import disputes_in, in_reading_order, render_article
from rawiki.web.render.markdown import LinkTargets
from rawiki.web.render.timeline import timeline_of
from rawiki.web.templating import render_template
from rawiki.web.views.contents import Filter, contents_of, wiki_page
from rawiki.web.views.place import Place
from rawiki.web.views.wiki import existing

DECIDE_PAGE = 10
_MOST_NAMES = 4
_LATEST_DECISIONS = 50


async def article(page: Page) -> Response:
    view = in_reading_order(await page.call(ReadArticle(page.path, page.kb)))
    page.path, place = view.path, page.query(Place).followed(view.text)
    disputes = disputes_in(view)
    there = await existing(page, view.sources)

    def tools(claim: Claim, under: bool) -> Markup:
        values = {"kb": page.kb, "path": view.path, "claim": claim, "under": under}
        return Markup(render_template("parts/claim.html", page.language, **values).strip())

    linking = LinkTargets(page.kb, page.resolve)
    rendered = await run_in_threadpool(
        render_article, linking, view, page.language, place.marks, place.line, tools
    )
    return await wiki_page(
        page,
        "article.html",
        await contents_of(page),
        article=view,
        rendered=rendered,
        place=place,
        disputes=disputes,
        timeline=timeline_of(view),
        there=there,
    )


async def mentions(page: Page) -> Response:
    """One passage from each source that names the subject, and that its article does not cite."""
    view = await page.call(ReadArticle(page.path, page.kb))
    summary = (await contents_of(page)).by_path.get(view.path)
    names = [view.title, *(summary.aliases if summary else ())][:_MOST_NAMES]
    searches = (
        Search(name, page.kb, MAX_TOP_K, 0, "keyword", only="raw", phrases=[name]) for name in names
    )
    hits: dict[str, Hit] = {}
    for result in await asyncio.gather(*map(page.call, searches)):
        for hit in result.hits:
            hits.setdefault(hit.path, hit)
    further = [hit for path, hit in hits.items() if path not in view.sources]
    further.sort(key=lambda hit: hit.date or "", reverse=True)
    return page.part("parts/mentions.html", hits=further, title=view.title)


async def history(page: Page) -> Response:
    listed = await page.call(ListRevisions(page.path, page.kb))
    page.path = listed.path
    return await wiki_page(
        page, "history.html", await contents_of(page), revisions=listed.revisions
    )


async def titles(page: Page) -> Response:
    return page.part("parts/titles.html", contents=await contents_of(page))


async def decide(page: Page) -> Response:
    contents, offset = await contents_of(page), page.query(Filter).offset
    offset = offset if offset < len(contents.undecided) else 0
    views: list[ArticleView] = []
    for summary in contents.undecided[offset : offset + DECIDE_PAGE]:
        with suppress(NotFound, InvalidRequest):  # it has just gone, or lint tells what is wrong
            views.append(await page.call(ReadArticle(summary.path, page.kb)))
    decisions = (await page.call(ListDecisions(page.kb))).decisions
    return await wiki_page(
        page,
        "decide.html",
        contents,
        open=[(view, disputes_in(view)) for view in views],
        decisions=decisions[: -_LATEST_DECISIONS - 1 : -1],
        paging=(offset, DECIDE_PAGE, len(contents.undecided)),
    )

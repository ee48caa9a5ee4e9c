"""The wiki: its overview and index, the picture of its links, its log and its lint findings."""

from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote

from starlette.responses import Response

from rawiki.protocol.wiki import CheckWiki, Graph, Log, LogEntry, Resolve
from rawiki.web.page import Page
from rawiki.web.render import picture
from rawiki.web.views.contents import Contents, Filter, contents_of, wiki_page

LOG_PAGE = 40
FINDINGS_PAGE = 100
_LATEST = 8


async def index(page: Page) -> Response:
    contents, wanted = await contents_of(page), page.query(Filter)
    if wanted.q or wanted.topic or wanted.only or wanted.all:
        return await wiki_page(page, "index.html", contents, found=contents.found(wanted))
    entries = (await page.call(Log(page.kb, LOG_PAGE))).entries
    return await wiki_page(
        page, "index.html", contents, found=None, latest=_latest(entries, contents)
    )


def _latest(entries: list[LogEntry], contents: Contents) -> dict[str, LogEntry]:
    """The articles that changed last, each with the entry that tells of it."""
    latest: dict[str, LogEntry] = {}
    for entry in entries:
        for path in entry.articles:
            if path in contents.by_path and len(latest) < _LATEST:
                latest.setdefault(path, entry)
    return latest


async def existing(page: Page, paths: Iterable[str]) -> set[str]:
    """Those of a base's paths at which there is a file."""
    paths = list(set(paths))
    links = [f"/{quote(path)}" for path in paths]
    found = (await page.call(Resolve("wiki/log.md", links, page.kb))).paths if paths else []
    return {path for path, there in zip(paths, found, strict=True) if there == path}


async def links(page: Page) -> Response:
    contents, wanted = await contents_of(page), page.query(Filter)
    graph = await page.call(Graph(page.kb))
    topic = wanted.topic.removesuffix("/") if wanted.topic else None
    order = [article.path for article in contents.main]
    drawn = picture.draw(graph, order, topic, wanted.focus, wanted.offset)
    return await wiki_page(page, "links.html", contents, drawn=drawn, layout=picture)


async def log(page: Page) -> Response:
    log = await page.call(Log(page.kb, LOG_PAGE, page.query(Filter).offset))
    there = await existing(page, (entry.source for entry in log.entries if entry.source))
    contents = await contents_of(page)
    return await wiki_page(page, "log.html", contents, log=log, there=there, size=LOG_PAGE)


async def lint(page: Page) -> Response:
    """When fixes have emptied the chosen rule or page, what is left is shown."""
    result, wanted = await page.call(CheckWiki(page.kb, scan=False)), page.query(Filter)
    rules = Counter(finding.rule for finding in result.findings)
    rule = wanted.rule if wanted.rule in rules else ""
    found = [finding for finding in result.findings if rule in ("", finding.rule)]
    offset = wanted.offset if wanted.offset < len(found) else 0
    shown = found[offset : offset + FINDINGS_PAGE]
    return await wiki_page(
        page,
        "lint.html",
        await contents_of(page),
        result=result,
        rules=rules.most_common(),
        rule=rule,
        shown=shown,
        there=await existing(page, (finding.path for finding in shown)),
        paging=(offset, FINDINGS_PAGE, len(found)),
    )

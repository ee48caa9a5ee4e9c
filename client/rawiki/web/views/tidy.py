"""Tidy: all articles in one table, to dismiss, merge or move many at once."""

from typing import Literal

import msgspec
from starlette.responses import Response

from rawiki.errors import InvalidRequest, NotFound, RawikiError
from rawiki.protocol.curation import Decided, Delete, Dismiss, Merge, Rename
from rawiki.protocol.wiki import ArticleSummary, CheckWiki
from rawiki.web.actions import Outcome, read_form
from rawiki.web.page import Page
from rawiki.web.templating import render_template
from rawiki.web.views.contents import Filter, contents_of, wiki_page

_PAGE = 200


class Ticked(msgspec.Struct, frozen=True):
    act: Literal["dismiss", "merge", "move"]
    paths: list[str] = []
    into: str = ""
    topic: str = ""


async def tidy(page: Page) -> Response:
    contents, wanted = await contents_of(page), page.query(Filter)
    findings = (await page.call(CheckWiki(page.kb, scan=False))).findings
    found = contents.found(wanted)
    offset = wanted.offset if wanted.offset < len(found) else 0
    return await wiki_page(
        page,
        "tidy.html",
        contents,
        shown=found[offset : offset + _PAGE],
        paging=(offset, _PAGE, len(found)),
        merges=[one for one in findings if one.other],
        unplanned={one.path for one in findings if one.rule == "unplanned"},
    )


async def apply(page: Page) -> Outcome:
    """Each article is a decision of its own. A refusal ends the run, and says how far it got."""
    ticked, contents, _ = await read_form(page, Ticked), await contents_of(page), page.language.text
    articles = [contents.by_path[path] for path in ticked.paths if path in contents.by_path]
    if ticked.act == "merge":
        articles = [one for one in articles if one.title.casefold() != ticked.into.casefold()]
    if not articles:
        raise NotFound(_("Tick the articles first."))
    done: list[Decided] = []
    for article in articles:
        try:
            done.append(await page.call(_request(page.kb, ticked, article)))
        except RawikiError as error:
            got = _("{n} done, and then at “{title}”:", n=len(done), title=article.title)
            raise InvalidRequest(f"{got} {page.language.plain(error.message)}") from None
    message = _("{n} done. “To decide” can undo each.", n=len(done))
    whole = Decided(page.kb, message, notes=[note for one in done for note in one.notes])
    decided = whole if done[1:] else done[0]
    notice = render_template("parts/decided.html", page.language, kb=page.kb, decided=decided)
    return {"notice": notice}


def _request(kb: str, ticked: Ticked, article: ArticleSummary) -> Merge | Rename | Delete | Dismiss:
    if ticked.act == "merge":
        return Merge(article.path, ticked.into, kb)
    if ticked.act == "move":
        return Rename(article.path, kb=kb, topic=ticked.topic)
    # A digest has its source's title, and is no subject that could be dismissed.
    return Delete(article.path, kb) if article.kind == "digest" else Dismiss(article.title, kb)

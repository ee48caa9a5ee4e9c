"""Search as you type, and the cited answer to a question."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace
from starlette.responses import Response

from rawiki.errors import InvalidRequest
from rawiki.protocol.compile import Ask
from rawiki.protocol.search import DEFAULT_MIN_SCORE, MAX_TOP_K, Area, Mode, Search
from rawiki.protocol.sources import Tree
from rawiki.web.actions import Outcome, read_form
from rawiki.web.operators import Typed, read_box
from rawiki.web.page import Page
from rawiki.web.templating import render_template
from rawiki.web.views.place import Place

FIRST_HITS = 20
LONGEST_QUERY = 2000
_PICKED_FROM = 200
_CODE_OR_CITATION = re.compile(r"(`[^`\n]+`|\[[0-9]+\])")


class Query(msgspec.Struct, frozen=True):
    q: str = ""
    only: Area | None = None
    mode: Mode = "hybrid"
    deep: bool = False
    weak: bool = False
    ask: bool = False
    k: Annotated[int, Meta(ge=1, le=MAX_TOP_K)] = FIRST_HITS


async def search(page: Page) -> Response:
    query = page.query(Query)
    if len(query.q) > LONGEST_QUERY:
        raise InvalidRequest(
            page.language.text("Search for at most {n} characters.", n=LONGEST_QUERY)
        )
    within = list(dict.fromkeys(filter(None, page.request.query_params.getlist("in"))))
    result = None
    if (typed := read_box(query.q)) != Typed(""):
        floor = 0.0 if query.weak else DEFAULT_MIN_SCORE
        result = await page.call(
            Search(
                kb=page.kb or None,
                top_k=query.k,
                min_score=floor,
                mode=query.mode,
                deep=query.deep,
                only=query.only,
                sources=within,
                **msgspec.structs.asdict(typed),
            )
        )
    return await page.whole(
        "search.html",
        query=query,
        within=within,
        result=result,
        most=MAX_TOP_K,
        longest=LONGEST_QUERY,
    )


async def pick(page: Page) -> Response:
    """A folder's files, to tick."""
    offset = page.query(Place).offset
    listing = await page.call(Tree(page.path, page.kb, offset, _PICKED_FROM))
    return page.part("parts/pick.html", listing=listing, offset=offset)


async def ask(page: Page) -> Outcome:
    """The search box's operators narrow a question as they narrow the hits under it."""
    request = await read_form(page, Ask)
    typed = read_box(request.question)
    answer = await page.call(
        replace(
            request,
            question=typed.query,
            paths=[*typed.paths, *request.paths],
            tags=typed.tags,
            phrases=typed.phrases,
            exclude=typed.exclude,
        )
    )
    words = answer.answer if answer.citations else page.language.plain(answer.answer)
    html = render_template(
        "parts/answer.html",
        page.language,
        asked=request,
        saving=msgspec.to_builtins(replace(request, save=True)),
        answer=answer,
        paragraphs=[_CODE_OR_CITATION.split(each) for each in words.split("\n\n")],
        citations={f"[{evidence.number}]": evidence for evidence in answer.citations},
    )
    return {"html": html}

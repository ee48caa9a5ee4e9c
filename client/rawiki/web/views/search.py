"""Search as you type, and the cited answer to a question."""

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
from rawiki.web.operators import SearchBox, read_box
from rawiki.web.page import Page
from rawiki.web.render.statement import statement_html
from rawiki.web.templating import render_template
from rawiki.web.views.contents import contents_of
from rawiki.web.views.place import Place

FIRST_HITS = 20
LONGEST_QUERY = 2000
_PICKED_FROM = 200
_COMPLETIONS = 5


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
    if (typed := read_box(query.q)) != SearchBox(""):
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
        typed=typed,
        completions=(await contents_of(page)).completions(query.q)[:_COMPLETIONS]
        if page.kb
        else [],
        within=within,
        result=result,
        most=MAX_TOP_K,
        longest=LONGEST_QUERY,
    )


async def pick(page: Page) -> Response:
    """A folder's files, or those under it that have the words `q`, to tick."""
    offset, name = page.query(Place).offset, page.query(Query).q[:LONGEST_QUERY]
    listing = await page.call(Tree(page.path, page.kb, offset, _PICKED_FROM, name))
    return page.part("parts/pick.html", listing=listing, offset=offset, q=name)


async def ask(page: Page) -> Outcome:
    """The search box's operators narrow a question as they do the hits, and its follow-ups too."""
    request = await read_form(page, Ask)
    turns = [*map(read_box, request.earlier), read_box(request.question)]
    filters = {
        name: [*getattr(request, name), *(one for turn in turns for one in getattr(turn, name))]
        for name in ("paths", "tags", "exclude", "speakers")
    }
    *earlier, question = (turn.query for turn in turns)
    answer = await page.call(
        replace(request, question=question, earlier=earlier, phrases=turns[-1].phrases, **filters)
    )
    html = render_template(
        "parts/answer.html",
        page.language,
        asked=request,
        saving=msgspec.to_builtins(replace(request, save=True)),
        answer=answer,
        statement_html=statement_html,
    )
    return {"html": html}

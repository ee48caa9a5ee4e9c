"""Search as you type, and the cited answer to a question."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta
from starlette.responses import Response

from rawiki.protocol.compile import Ask
from rawiki.protocol.search import DEFAULT_MIN_SCORE, MAX_TOP_K, Area, Mode, Search
from rawiki.web.actions import Outcome, read_form
from rawiki.web.operators import Typed, read_box
from rawiki.web.page import Page
from rawiki.web.templating import render_template

FIRST_HITS = 20
_CODE_OR_CITATION = re.compile(r"(`[^`\n]+`|\[[0-9]+\])")


class Query(msgspec.Struct, frozen=True):
    q: str = ""
    only: Area | None = None
    mode: Mode = "hybrid"
    deep: bool = False
    weak: bool = False
    k: Annotated[int, Meta(ge=1, le=MAX_TOP_K)] = FIRST_HITS


async def search(page: Page) -> Response:
    query = page.query(Query)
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
                **msgspec.structs.asdict(typed),
            )
        )
    return await page.whole("search.html", query=query, result=result, most=MAX_TOP_K)


async def ask(page: Page) -> Outcome:
    request = await read_form(page, Ask)
    answer = await page.call(request)
    html = render_template(
        "parts/answer.html",
        page.language,
        asked=request,
        answer=answer,
        paragraphs=[_CODE_OR_CITATION.split(each) for each in answer.answer.split("\n\n")],
        citations={f"[{evidence.number}]": evidence for evidence in answer.citations},
    )
    return {"html": html}

"""What the page's buttons do: each posts one of the daemon's own requests, as JSON."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from itertools import accumulate, pairwise
from typing import Annotated

import msgspec
from msgspec import Meta
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response

from rawiki.async_client import AsyncClient
from rawiki.errors import InvalidRequest, LimitExceeded, NotFound, RawikiError
from rawiki.protocol.bases import AddBot, Init, InitResult, RemoveBase, RemoveBot, SetBase, SetBot
from rawiki.protocol.compile import Compile, CompileResult, Write, Written
from rawiki.protocol.curation import (
    Confirm,
    Decided,
    Delete,
    Dismiss,
    Exclude,
    Merge,
    Reject,
    Rename,
    Restore,
    Settle,
    Tidy,
    Undo,
)
from rawiki.protocol.daemon import Pause, Resume
from rawiki.protocol.envelope import AnyRequest, R
from rawiki.protocol.sources import (
    Forget,
    Ingest,
    IngestResult,
    Learn,
    LearnResult,
    Trash,
    Upload,
    UploadedFile,
    UploadFiles,
)
from rawiki.protocol.wiki import Lint, LintResult, Mend
from rawiki.web.addresses import file_url, url
from rawiki.web.language import Language
from rawiki.web.live import Live
from rawiki.web.page import HTTP_STATUS, UNAVAILABLE, Page
from rawiki.web.templating import render_template

MEGABYTE = 1024 * 1024
# These bound what the page's server holds in memory. The daemon has its own limits.
FORM_MB = 1
UPLOAD_MB = 200

_QUICK = (
    *(Init, SetBase, RemoveBase, AddBot, SetBot, RemoveBot, Pause, Resume, Ingest, Forget, Trash),
    *(Settle, Reject, Confirm, Dismiss, Merge, Rename, Delete, Exclude, Undo, Restore, Tidy),
    *(Write, Mend),
)
# These can take hours, so they report to the open tabs and hold no connection.
_LONG = (Learn, Compile, Lint)
_OFFERED: dict[str, type[AnyRequest]] = {kind.operation(): kind for kind in (*_QUICK, *_LONG)}

Outcome = dict[str, str]
_Report = LearnResult | CompileResult | LintResult | IngestResult


def action(
    act: Callable[[Page], Awaitable[Outcome]],
) -> Callable[[HttpRequest], Awaitable[Response]]:
    """An outcome may hold a `location` to go to, `html` to show, or a `notice` as HTML."""

    async def respond(request: HttpRequest) -> Response:
        page = Page(request)
        try:
            return JSONResponse(await act(page))
        except RawikiError as error:
            return JSONResponse(
                {"error": page.language.plain(error.message)},
                HTTP_STATUS.get(error.code, UNAVAILABLE),
            )

    return respond


async def perform(page: Page) -> Outcome:
    kind = _OFFERED.get(page.request.path_params["operation"])
    if kind is None:
        raise NotFound("The page offers no such action.")
    request = await read_form(page, kind)
    _check(request, page.language)
    if kind in _LONG:
        live: Live = page.request.state.live
        live.run(_report_later(page, live, page.call(request)))
        return {}
    if isinstance(request, Ingest):
        return await _fetch(page, request)
    result = await page.call(request)
    if isinstance(result, InitResult):
        return {"location": url(result.base.id, "wiki", offer=int(bool(result.suggestions)))}
    kb = getattr(request, "kb", None) or getattr(result, "kb", "")
    if isinstance(result, Written):
        if not result.path:
            raise NotFound(
                page.language.text("The sources say too little about it for an article.")
            )
        return {"location": file_url(kb, result.path)}
    if isinstance(result, Decided):
        notice = render_template("parts/decided.html", page.language, kb=kb, decided=result)
        return {"notice": notice} | ({"location": file_url(kb, result.path)} if result.path else {})
    return {"location": "/"} if isinstance(request, RemoveBase) else {}


async def replace(page: Page) -> Outcome:
    name, data = page.request.query_params.get("name", ""), await _body(page, UPLOAD_MB)
    (new,) = (await page.call(Upload(name, data, page.kb, replaces=page.path))).items
    if new.outcome != "saved" or not new.path:
        raise InvalidRequest(new.message)
    return {"location": file_url(page.kb, new.path)}


async def upload_files(page: Page) -> Outcome:
    """The body is a line of JSON with each file's path and size, and then the files' bytes."""
    listing, _, data = (await _body(page, UPLOAD_MB)).partition(b"\n")
    try:
        listed = msgspec.json.decode(listing, type=list[tuple[str, Annotated[int, Meta(ge=0)]]])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InvalidRequest(f"The list of files is wrong: {error}.") from None
    ends = list(accumulate((size for _, size in listed), initial=0))
    if ends[-1] != len(data):
        raise InvalidRequest("The files did not arrive whole. Import them again.")
    files = [
        UploadedFile(path, data[start:end])
        for (path, _), (start, end) in zip(listed, pairwise(ends), strict=True)
    ]
    topic = page.request.query_params.get("topic") or None
    return _imported(page, await page.call(UploadFiles(files, page.kb, topic)))


async def cancel(page: Page) -> Outcome:
    page.request.state.live.cancel(page.request.query_params.get("id"))
    return {}


async def start_daemon(page: Page) -> Outcome:
    async with AsyncClient() as starting:
        await starting.hello()
    return {}


async def read_form(page: Page, kind: type[R]) -> R:
    try:
        return msgspec.json.decode(await _body(page, FORM_MB), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InvalidRequest(f"The form is wrong: {error}.") from None


async def _body(page: Page, most_mb: int) -> bytes:
    body = bytearray()
    async for chunk in page.request.stream():
        body += chunk
        if len(body) > most_mb * MEGABYTE:
            raise LimitExceeded(page.language.text("It is larger than {n} MB.", n=most_mb))
    return bytes(body)


def _check(request: AnyRequest, language: Language) -> None:
    """A browser has no working folder, and is not to read this machine's files."""
    _ = language.text
    if isinstance(request, Init):
        for folder in filter(None, [request.folder, *request.raw]):
            if not os.path.isabs(os.path.expanduser(folder)):
                raise InvalidRequest(_("Give the folder’s full path, starting with / or ~."))
    if isinstance(request, Ingest):
        for target in request.targets:
            if not target.lower().startswith(("http://", "https://")):
                raise InvalidRequest(_("Give an address that starts with http:// or https://."))


async def _fetch(page: Page, request: Ingest) -> Outcome:
    """It outlasts the page that asked, and then reports to the open tabs. `cancel` ends it."""
    live: Live = page.request.state.live
    fetching = live.run(page.call(request), page.request.query_params.get("id"))
    hanging_up = asyncio.ensure_future(page.request.receive())
    await asyncio.wait([fetching, hanging_up], return_when=asyncio.FIRST_COMPLETED)
    hanging_up.cancel()
    if not fetching.done():
        live.run(_report_later(page, live, fetching))
    elif not fetching.cancelled():
        return _imported(page, fetching.result())
    return {}


def _imported(page: Page, result: IngestResult) -> Outcome:
    return {"html": render_template("parts/imported.html", page.language, result=result)}


async def _report_later(page: Page, live: Live, work: Awaitable[_Report]) -> None:
    try:
        live.tell(("done", _summary(await work, page.language)))
    except RawikiError as error:
        live.tell(("error", page.language.plain(error.message)))


def _summary(result: _Report, language: Language) -> str:
    _ = language.text
    if isinstance(result, IngestResult):
        return " ".join(
            f"{language.term('outcome', item.outcome)}: {item.path or item.target} "
            + language.plain(item.message)
            for item in result.items
        )
    if isinstance(result, LintResult):
        fixed = sum(finding.fixed for finding in result.findings)
        return _(
            "Lint: {fixed} fixed, {left} left.", fixed=fixed, left=len(result.findings) - fixed
        )
    if isinstance(result, LearnResult):
        return " ".join(
            language.plain(report.error or "")
            or _(
                "{kb}: {added} added, {updated} updated, {removed} removed, {failed} failed.",
                **(msgspec.structs.asdict(report) | {"failed": len(report.failed)}),
            )
            for report in result.bases
        )
    return " ".join(
        language.plain(report.held or "")
        or _(
            "Compiled {kb}: {done} done, {pending} pending.",
            kb=report.kb,
            done=len(report.compiled),
            pending=len(report.pending),
        )
        for report in result.bases
    )

"""Browse: the folder tree, a folder's files, and the preview of one file."""

import posixpath
from collections.abc import Collection

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from rawiki.errors import NotFound, RawikiError
from rawiki.protocol.sources import Entry, Listing, Show, Shown, Tree
from rawiki.protocol.wiki import Citing, Mention
from rawiki.web.addresses import media_type
from rawiki.web.page import Page
from rawiki.web.render.markdown import LinkTargets, parse, render
from rawiki.web.render.preview import TextWindow, fitted, numbered_lines, pipe_head, table_rows
from rawiki.web.views.place import Place

# A folder shows this many entries in the tree, and has pages of this many in its listing.
FOLDER_PAGE = 200
MOST_OPEN_FOLDERS = 100
# One preview holds this much text, and so renders in a fraction of a second.
STRETCH_CHARS = 200_000
LEAD_CHARS = 20_000
_LONGEST_FILTER = 200
_BACK_CHARS = 2_000_000
_TABLES = (".csv", ".tsv")


class Branch(msgspec.Struct, frozen=True):
    """An open folder. `open` holds its open folders, by path."""

    path: str
    entries: list[Entry]
    total: int
    open: dict[str, "Branch"]


async def tree(page: Page) -> Response:
    query = page.request.query_params
    opened, at = query.getlist("open")[:MOST_OPEN_FOLDERS], query.get("at", "")
    top = await _branch(page, "", opened, at)
    return page.part("parts/tree.html", top=top, at=at, folder_page=FOLDER_PAGE)


async def browse(page: Page) -> Response:
    place = page.query(Place)
    page.path = page.path or "raw"
    listing = await page.call(Tree(page.path, page.kb, 0, FOLDER_PAGE))
    if [entry.path for entry in listing.entries] == [page.path]:
        template, values = "source.html", await _preview(page, listing.entries[0], place)
    else:
        template, values = "folder.html", await _folder(page, listing, place)
    parts = page.path.split("/")
    trail = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
    top = await _branch(page, "", trail, page.path)
    values |= {"top": top, "at": page.path, "trail": trail, "folder_page": FOLDER_PAGE}
    return await page.whole(template, **{"place": place, **values})


async def _folder(page: Page, whole: Listing, place: Place) -> dict[str, object]:
    name, listing = page.request.query_params.get("q", "")[:_LONGEST_FILTER], whole
    if name:
        listing = await page.call(Tree(page.path, page.kb, 0, FOLDER_PAGE, name))
    pages = max(1, -(-listing.total // FOLDER_PAGE))
    if (number := min(place.page or place.offset // FOLDER_PAGE + 1, pages)) > 1:
        offset = (number - 1) * FOLDER_PAGE
        listing = await page.call(Tree(page.path, page.kb, offset, FOLDER_PAGE, name))
    return {"listing": listing, "total": whole.total, "q": name, "number": number, "pages": pages}


async def _branch(page: Page, folder: str, opened: Collection[str], at: str) -> Branch:
    """The way to `at` is shown even where it lies beyond a folder's first entries."""
    try:
        listing = await page.call(Tree(folder, page.kb, 0, FOLDER_PAGE))
    except NotFound:
        listing = Listing(page.kb, folder, [], 0)
    entries = list(listing.entries)
    if listing.total > len(entries) and at.startswith(folder + "/"):
        name = at[len(folder) + 1 :].partition("/")[0]
        if all(entry.name != name for entry in entries):
            entries.append(await _entry(page, f"{folder}/{name}"))
    below = {
        entry.path: await _branch(page, entry.path, opened, at)
        for entry in entries
        if entry.folder and entry.path in opened
    }
    return Branch(folder, entries, listing.total, below)


async def _entry(page: Page, path: str) -> Entry:
    entries = (await page.call(Tree(path, page.kb, 0, 1))).entries
    folder = Entry(posixpath.basename(path), path, folder=True)
    return entries[0] if entries and entries[0].path == path else folder


async def _preview(page: Page, entry: Entry, place: Place) -> dict[str, object]:
    citing: dict[str, list[Mention]] = {}
    values = {"entry": entry, "citing": citing, "media": media_type(entry.path) or ""}
    try:
        for mention in (await page.call(Citing(entry.path, page.kb))).mentions:
            citing.setdefault(mention.path, []).append(mention)
        values["citing"] = dict(sorted(citing.items(), key=lambda each: -len(each[1])))
        shown, target = await _text_at(page, entry.path, place)
    except RawikiError as error:
        if error.code in ("daemon_down", "timeout"):
            raise
        return {**values, "shown": None, "form": "none", "reason": entry.reason or error.message}
    stretch = TextWindow(shown.text, shown.offset, shown.line)
    if (place := place.followed(shown.text, shown.offset)).marks:
        target = min(place.marks)[0]
    linking = LinkTargets(shown.kb_id, page.resolve)
    if shown.pages:
        laid_out = await run_in_threadpool(_one_page, shown, stretch, target or 0, place, linking)
    else:
        stretch = fitted(stretch, target, shown.total_chars, shown.markdown)
        head = "" if place.view else await _table_head(page, shown, stretch)
        laid_out = await run_in_threadpool(_lay_out, shown, stretch, head, target, place, linking)
    return {**values, "shown": shown, "place": place, "reason": entry.reason, **laid_out}


async def _table_head(page: Page, shown: Shown, stretch: TextWindow) -> str:
    """The first lines of the table in whose middle a stretch begins."""
    if stretch.offset and shown.path.lower().endswith(_TABLES):
        first = await page.call(Show(shown.path, page.kb, limit=min(LEAD_CHARS, stretch.offset)))
        return "".join(first.text.partition("\n")[:2]) if "\n" in first.text else ""
    end = stretch.offset if shown.markdown and stretch.text.startswith("|") else 0
    while end:
        start = max(0, end - _BACK_CHARS)
        before = await page.call(Show(shown.path, page.kb, offset=start, limit=end - start))
        if (head := pipe_head(before.text, whole=not start)) is not None:
            return head
        end = start and start + LEAD_CHARS
    return ""


async def _text_at(page: Page, path: str, place: Place) -> tuple[Shown, int | None]:
    """A stretch of the text, and the offset in it that the address points at."""
    target = min(place.marks)[0] if place.marks else None
    if target is None and (place.line or place.page):
        target = (await page.call(Show(path, page.kb, place.line, place.page, limit=1))).offset
    start = place.offset
    if target is not None:
        start = 0 if target < STRETCH_CHARS - LEAD_CHARS else target - LEAD_CHARS
    show = Show(path, page.kb, offset=start, limit=STRETCH_CHARS, speakers=True)
    return await page.call(show), target


def _lay_out(
    shown: Shown,
    stretch: TextWindow,
    head: str,
    target: int | None,
    place: Place,
    linking: LinkTargets,
) -> dict[str, object]:
    line = None
    if target is not None:
        line = stretch.line + stretch.text.count("\n", 0, max(target - stretch.offset, 0))
    values = {"stretch": stretch, "line": line}
    if shown.markdown and not place.view:
        headed = stretch.after(head)
        marks, aim = headed.local(place.marks), line and line - headed.line + 1
        rendered = render(headed.text, parse(headed.text), linking, marks, aim)
        return {**values, "form": "prose", "rendered": rendered}
    tabular = shown.path.lower().endswith(_TABLES) and not place.view
    if tabular and (rows := table_rows(stretch.after(head), place.marks)):
        if head:
            rows[0] = msgspec.structs.replace(rows[0], line=1, end_line=1)
        return {**values, "form": "table", "rows": rows}
    return {**values, "form": "lines", "rows": numbered_lines(stretch, place.marks)}


def _one_page(
    shown: Shown, stretch: TextWindow, target: int, place: Place, linking: LinkTargets
) -> dict[str, object]:
    ends = [*shown.pages[1:], shown.total_chars]
    number = min(place.page or max(1, sum(start <= target for start in shown.pages)), len(ends))
    # A quotation may run on over the foot of its page.
    reach = max((end for _, end in place.marks), default=0)
    last = max(number, sum(start < reach for start in shown.pages))
    sheets = {}
    for n in range(number, min(last, number + 1) + 1):
        start, end = (max(edge - stretch.offset, 0) for edge in (shown.pages[n - 1], ends[n - 1]))
        sheet = stretch.cut(start, end)
        sheets[n] = render(sheet.text, parse(sheet.text), linking, sheet.local(place.marks)).html
    return {"form": "pages", "number": number, "sheets": sheets}

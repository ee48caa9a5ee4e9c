"""The list of all bases, and the management of one."""

from starlette.responses import Response

from rawiki.errors import NotFound
from rawiki.protocol.bases import ListBots
from rawiki.web.page import Page


async def home(page: Page) -> Response:
    return await page.whole("home.html", bots=(await page.call(ListBots())).bots)


async def manage(page: Page) -> Response:
    return await page.whole("manage.html", bots=(await page.call(ListBots())).bots)


async def frame(page: Page) -> Response:
    """The live parts that surround every view, without the cost of a view."""
    return await page.whole("frame.html")


async def nowhere(page: Page) -> Response:
    raise NotFound(page.language.text("There is no page at this address."))

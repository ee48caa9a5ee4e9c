"""Fetching one URL, within limits of size, time and redirects."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import aclosing, closing
from email.message import Message
from ipaddress import ip_address

import httpx2 as httpx
import msgspec

from rawiki.version import __version__
from rawikid.settings import Limits
from rawikid.sources.addresses import Address
from rawikid.sources.document import SourceError
from rawikid.sources.extract.refusals import check_size, past_limit

_HEADERS = {"User-Agent": f"Mozilla/5.0 (compatible; rawiki/{__version__})"}
# So that one dead address of a host leaves time for its others.
_CONNECT_SECONDS = 15

Rule = Callable[[Address], bool]


class Fetched(msgspec.Struct, frozen=True):
    """A download.

    `url` is the last one, after redirects. `name` is the file name that the server suggests.
    """

    url: str
    data: bytes
    media_type: str
    name: str
    charset: str | None = None


def fetch(url: str, limits: Limits, permits: Rule | None = None) -> Fetched:
    """Raises `SourceError`. With `permits`, each connection goes to an address that it passed."""
    # Unlike `asyncio.run`, closing the loop does not wait for a name lookup that hangs.
    with closing(asyncio.new_event_loop()) as loop:
        try:
            work = asyncio.wait_for(_follow(url, limits, permits), limits.fetch_seconds)
            return loop.run_until_complete(work)
        except TimeoutError:
            what = f"The fetch takes more than {limits.fetch_seconds:g} seconds"
            raise past_limit("fetch_timeout", what, "fetch_seconds") from None
        except (httpx.InvalidURL, UnicodeError) as error:
            raise SourceError("invalid_url", f"The URL is malformed: {error}") from None
        except (httpx.HTTPError, OSError) as error:
            reason = str(error) or type(error).__name__
            raise SourceError("fetch_failed", f"The URL cannot be fetched: {reason}") from None
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())


async def _follow(start: str, limits: Limits, permits: Rule | None) -> Fetched:
    url = httpx.URL(start)
    for _ in range(limits.redirects + 1):
        is_whole = url.host and "%" not in url.host and (url.port or 0) <= 0xFFFF
        if url.scheme not in ("http", "https") or not is_whole:
            raise SourceError("invalid_url", "Only a whole http or https URL can be fetched.")
        # A proxy would look the name up again, so a checked fetch never uses one.
        client = httpx.AsyncClient(
            headers=_HEADERS,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            trust_env=not permits,
            verify=httpx.create_ssl_context(),  # SSL_CERT_FILE holds either way.
        )
        async with client, aclosing(await _get(client, url, permits)) as response:
            if not response.has_redirect_location:
                return await _content(url, response, limits)
            url = url.join(response.headers["location"])
    what = f"The URL redirects more than {limits.redirects} times"
    raise past_limit("too_many_redirects", what, "redirects")


async def _get(client: httpx.AsyncClient, url: httpx.URL, permits: Rule | None) -> httpx.Response:
    if permits is None:
        return await client.send(client.build_request("GET", url), stream=True)
    host = url.raw_host.decode("ascii")
    addresses = await look_up(host)
    if not all(map(permits, addresses)):
        raise SourceError("not_public", f"{url.host} is no public address, so it is not fetched.")
    while True:
        request = client.build_request(
            "GET",
            url.copy_with(host=str(addresses.pop(0))),
            headers={"Host": url.netloc.decode("ascii")},
            extensions={"sni_hostname": host},  # The certificate is checked against this name.
        )
        try:
            return await client.send(request, stream=True)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            if not addresses:
                raise


async def look_up(host: str) -> list[Address]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(place[0]) for *_, place in found))


async def _content(url: httpx.URL, response: httpx.Response, limits: Limits) -> Fetched:
    if not response.is_success:
        status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
        raise SourceError("http_error", f"The server answered {status.strip()}.")
    stated = response.headers.get("content-length", "")
    check_size("The download", int(stated) if stated.isdecimal() else 0, "fetch_mb", limits)
    data = bytearray()
    async for part in response.aiter_bytes():
        data += part
        check_size("The download", len(data), "fetch_mb", limits)
    disposition = Message()
    disposition["content-disposition"] = response.headers.get("content-disposition", "")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    name = disposition.get_filename("")
    return Fetched(str(url), bytes(data), media_type, name, response.charset_encoding)

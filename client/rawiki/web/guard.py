"""Who may reach the page, and what a browser may do with a reply."""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rawiki.web.api import is_for_programs
from rawiki.web.language import language_of

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_READING = ("GET", "HEAD")
_DEFAULT_PORT = 80
# Styles and scripts change only with an upgrade, and every view needs some twenty of them.
_STATIC_SECONDS = 600


class Guard:
    """Lets in a request that holds the token, names this host and comes from this page."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        self._token = token
        suffix = "" if port == _DEFAULT_PORT else f":{port}"
        self._hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}"}
        # Browsers share cookies among the ports of a host.
        self._cookie = f"rawiki-token-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] == "http" and is_for_programs(scope["path"]):
            api: ASGIApp = scope["state"]["api"]
            return await api(scope, receive, send)
        connection = HTTPConnection(scope)
        launched = self._is_token(connection.query_params.get("token"))
        refusal = self._refusal(connection, launched)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if not refusal and connection.url.path.startswith("/static/"):
                    headers["Cache-Control"] = f"private, max-age={_STATIC_SECONDS}"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if launched and not refusal:
                    cookie = f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        if not refusal:
            return await self._app(scope, receive, send_guarded)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        return await PlainTextResponse(refusal, 403)(scope, receive, send_guarded)

    def _is_token(self, given: str | None) -> bool:
        return hmac.compare_digest((given or "").encode(), self._token.encode())

    def _refusal(self, connection: HTTPConnection, launched: bool) -> str | None:
        _ = language_of(connection).text
        headers = connection.headers
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return _("This page answers only at the address that “rawiki ui” printed.")
        own = f"http://{host}"
        reading = connection.scope.get("method") in _READING
        # A page on another local port counts as "same-site", and its requests carry our cookie.
        embedded = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if headers.get("origin", own if reading else None) != own or (embedded and not launched):
            return _("This request comes from another site.")
        if not launched and not self._is_token(connection.cookies.get(self._cookie)):
            return _("Open the address that “rawiki ui” printed: it holds the key to this page.")
        return None

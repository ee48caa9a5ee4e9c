"""The messages between the daemon and its chat worker."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

import msgspec

from rawikid.models.chat.conversation import ChatPrompt, ChatReply

# Local servers want no key, and the SDKs insist on one.
NO_KEY = "no-key"


class Order(msgspec.Struct, frozen=True):
    api: str
    url: str
    key: str
    model: str
    reply_tokens: int
    timeout: float
    prompt: ChatPrompt


def http_options(url: str) -> dict[str, Any]:
    """A redirect would take the text elsewhere, and so would a proxy, for a loopback server."""
    host = urlsplit(url).hostname or ""
    try:
        local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        local = host == "localhost"
    return {"follow_redirects": False, "trust_env": not local}


class ChatFailure(msgspec.Struct, frozen=True, tag=True):
    """A failed request.

    `kind` is status (with the HTTP `status`), timeout, connection or malformed.
    """

    kind: str
    message: str = ""
    status: int = 0
    retry_after: float | None = None
    code: str = ""  # the API's own name for the error


Delivery = ChatReply | ChatFailure

"""What the daemon and its chat worker send each other, one line of JSON each way."""

import ipaddress
from urllib.parse import urlsplit

import msgspec

from rawikid.models.chat.conversation import Prompt, Reply


class Order(msgspec.Struct, frozen=True):
    api: str
    url: str
    key: str
    model: str
    reply_tokens: int
    timeout: float
    prompt: Prompt

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


class Failure(msgspec.Struct, frozen=True, tag=True):
    """`kind` is status (with the HTTP `status`), timeout, connection or malformed."""

    kind: str
    message: str = ""
    status: int = 0
    retry_after: float | None = None


Delivery = Reply | Failure

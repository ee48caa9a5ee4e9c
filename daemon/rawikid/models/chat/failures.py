"""What a failed call means, and what the user can do about it."""

import re
from http import HTTPStatus
from urllib.parse import urlsplit

from rawikid.models.chat.conversation import ChatError
from rawikid.models.chat.exchange import Failure, Order
from rawikid.models.chat.redaction import scrubbed

# The server's own words go into `status` and the wiki's log, as part of one line.
_REASON_CHARS = 240
_TOO_LONG = re.compile(r"context.(length|size|window)|too long|maximum.{0,20} length", re.I)
_ABOUT_TOOLS = re.compile(r"\btools?\b|tool.(choice|call|use)|function.call", re.I)
_SERVER_FAULT = HTTPStatus.INTERNAL_SERVER_ERROR


def lacks_tools(failure: Failure) -> bool:
    """Whether the server refused because it has no tool calling. llama.cpp says so with a 500."""
    return (
        failure.status in (400, 404, 422, 500, 501)
        and bool(_ABOUT_TOOLS.search(failure.message))
        and not _TOO_LONG.search(failure.message)
    )


def may_pass(failure: Failure) -> bool:
    return failure.status == HTTPStatus.TOO_MANY_REQUESTS or failure.status >= _SERVER_FAULT


def explain(failure: Failure, order: Order) -> ChatError:
    # The rest of the URL may hold a password.
    server = f"The model server at {urlsplit(order.url).netloc.rpartition('@')[2]}"
    reason = "".join(filter(str.isprintable, " ".join(failure.message.split())))
    reason = scrubbed(reason, order.key)[:_REASON_CHARS].rstrip(".")
    said = f"answered {failure.status} ({reason})" if reason else f"answered {failure.status}"
    match failure:
        case Failure(kind="timeout"):
            code, fault = "model_timeout", f"gave no reply in {order.timeout:g} s"
            remedy = "If it is only slow, raise chat.timeout_seconds."
        case Failure(kind="connection"):
            code, fault = "model_unreachable", f"cannot be reached ({reason})"
            remedy = "Start it, or correct chat.url."
        case Failure(kind="malformed"):
            code, fault = "model_error", f"sent no reply of the {order.api} API ({reason})"
            remedy = "Check chat.api and chat.url."
        case Failure(status=401 | 403):
            code, fault = "model_key", said
            remedy = "Check the key that chat.api_key_env or chat.api_key_file names."
        case Failure(status=429):
            code, fault, remedy = "model_busy", said, "Try again later."
        case _ if failure.status == 413 or _TOO_LONG.search(failure.message):
            code, fault = "model_context", said
            remedy = "Set chat.context_tokens to the model's real window."
        case _ if failure.status >= _SERVER_FAULT:
            code, fault, remedy = "model_error", said, "See the server's log."
        case Failure(status=400 | 422):
            code, fault, remedy = "model_refused", said, "Check chat.model and chat.reply_tokens."
        case _:
            code, fault, remedy = "model_error", said, "Check chat.url and chat.model."
    return ChatError(code, f"{server} {fault}. {remedy}", failure.retry_after)

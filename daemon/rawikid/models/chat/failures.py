"""What a failed call means, and what the user can do about it."""

import re
from http import HTTPStatus
from urllib.parse import urlsplit

from rawikid.models.chat.conversation import ChatError, Failed
from rawikid.models.chat.exchange import ChatFailure, Order
from rawikid.models.chat.redaction import scrubbed

# The server's own words go into `status` and the wiki's log, as part of one line.
_REASON_CHARS = 240
_TOO_LONG = re.compile(r"context.(length|size|window)|too long|maximum.{0,20} length", re.I)
_ABOUT_TOOLS = re.compile(r"\btools?\b|tool.(choice|call|use)|function.call", re.I)
_BAD_CALL = re.compile(r"(pars(e|ing)|call) (a |the )?(tool.call|function)|tool_use_failed", re.I)
_NO_CREDIT = re.compile(r"insufficient.(quota|balance|credits)|credit balance|arrearage", re.I)
_SPEND_LIMIT = re.compile(r"(usage|spend(ing)?).(limit|cap)", re.I)
_SERVER_FAULT = HTTPStatus.INTERNAL_SERVER_ERROR


def lacks_tools(failure: ChatFailure) -> bool:
    """Whether the server refused because it has no tool calling. llama.cpp says so with a 500."""
    return (
        failure.status in (400, 404, 422, 500, 501)
        and bool(_ABOUT_TOOLS.search(failure.message))
        and not _TOO_LONG.search(failure.message)
        and not _BAD_CALL.search(failure.message)
    )


def may_pass(failure: ChatFailure) -> bool:
    busy = failure.status == HTTPStatus.TOO_MANY_REQUESTS and not _lacks_credit(failure)
    return busy or failure.status >= _SERVER_FAULT


def may_be_about_content(failure: ChatFailure) -> bool:
    """Servers refuse a text with the statuses that they also give for a wrong setting."""
    known = _lacks_credit(failure) or _TOO_LONG.search(failure.message)
    return failure.status in (400, 403, 422, 451, 500) and not known


def _lacks_credit(failure: ChatFailure) -> bool:
    said = f"{failure.code} {failure.message}"
    is_empty = failure.status == HTTPStatus.PAYMENT_REQUIRED or bool(_NO_CREDIT.search(said))
    return is_empty or _is_at_spend_limit(failure)


def _is_at_spend_limit(failure: ChatFailure) -> bool:
    return bool(_SPEND_LIMIT.search(f"{failure.code} {failure.message}"))


def about_content(failure: ChatFailure, order: Order) -> Failed:
    """For a failure that another text does not meet."""
    if failure.status < _SERVER_FAULT and not _BAD_CALL.search(failure.message):
        return declined(f"{failure.status}, {failure.message}", order)
    said = f"{failure.status}, {_reason(failure.message, order)}"
    message = f"{_server(order)} could not read the model's reply to this text ({said})."
    return Failed("model_bad_reply", f"{message} Another model may do better.")


def declined(reason: str, order: Order) -> Failed:
    return Failed(
        "model_content",
        f"{_server(order)} declines this text ({_reason(reason, order)}). "
        "Use another model or compiler for it.",
    )


def _server(order: Order) -> str:
    # The rest of the URL may hold a password.
    return f"The model server at {urlsplit(order.url).netloc.rpartition('@')[2]}"


def _reason(said: str, order: Order) -> str:
    reason = "".join(filter(str.isprintable, " ".join(said.split())))
    return scrubbed(reason, order.key)[:_REASON_CHARS].rstrip(".")


def explain(failure: ChatFailure, order: Order) -> ChatError:
    server, reason = _server(order), _reason(failure.message, order)
    said = f"answered {failure.status} ({reason})" if reason else f"answered {failure.status}"
    match failure:
        case ChatFailure(kind="timeout"):
            code, fault = "model_timeout", f"gave no reply in {order.timeout:g} s"
            remedy = "If it is only slow, raise chat.timeout_seconds."
        case ChatFailure(kind="connection"):
            code, fault = "model_unreachable", f"cannot be reached ({reason})"
            remedy = "Start it, or correct chat.url."
        case ChatFailure(kind="malformed"):
            code, fault = "model_error", f"sent no reply of the {order.api} API ({reason})"
            remedy = "Check chat.api and chat.url."
        case _ if _is_at_spend_limit(failure):
            code, fault = "model_quota", said
            remedy = "Raise the account's spend limit with its provider, or wait until it resets."
        case _ if _lacks_credit(failure):
            code, fault, remedy = "model_quota", said, "The account has no credit left. Add some."
        case ChatFailure(status=401 | 403):
            code, fault = "model_key", said
            remedy = "Check the key that chat.api_key_env or chat.api_key_file names."
        case ChatFailure(status=429):
            code, fault, remedy = "model_busy", said, "Try again later."
        case _ if failure.status == 413 or _TOO_LONG.search(failure.message):
            code, fault = "model_context", said
            remedy = "Set chat.context_tokens to the model's real window."
        case _ if failure.status >= _SERVER_FAULT:
            code, fault, remedy = "model_error", said, "See the server's log."
        case ChatFailure(status=400 | 422):
            code, fault, remedy = "model_refused", said, "Check chat.model and chat.reply_tokens."
        case _:
            code, fault, remedy = "model_error", said, "Check chat.url and chat.model."
    return ChatError(code, f"{server} {fault}. {remedy}", failure.retry_after)

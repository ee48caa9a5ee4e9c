"""Anthropic's messages API."""

from functools import lru_cache
from typing import Any

import anthropic
import msgspec

from rawikid.models.chat.conversation import EMPTY_REPLY, ChatReply, Outcomes, Said, Turn, read_call
from rawikid.models.chat.exchange import Order, http_options

sdk = anthropic
_UNFINISHED = ("max_tokens", "model_context_window_exceeded")
_CACHED = {"cache_control": {"type": "ephemeral"}}


class _Usage(msgspec.Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None


class _Message(msgspec.Struct):
    content: list[dict[str, Any]]
    stop_reason: str | None = None
    usage: _Usage | None = None


@lru_cache(maxsize=2)
def _client(url: str, key: str) -> anthropic.Anthropic:
    http = anthropic.DefaultHttpxClient(**http_options(url))
    # The SDK adds /v1 itself, and people write it from habit.
    url = url.rstrip("/").removesuffix("/v1")
    return anthropic.Anthropic(base_url=url, api_key=key, max_retries=0, http_client=http)


def complete(order: Order) -> ChatReply:
    prompt = order.prompt
    messages = [_message(turn) for turn in prompt.turns]
    # Each step sends the whole conversation again; from the cache it costs a fraction.
    messages[-1]["content"][-1] |= _CACHED
    request: dict[str, Any] = {
        "model": order.model,
        "max_tokens": order.reply_tokens,
        "system": [{"type": "text", "text": prompt.system} | _CACHED],
        "messages": messages,
    }
    if prompt.tools:
        request["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in prompt.tools
        ]
    client = _client(order.url, order.key)
    response = client.messages.with_raw_response.create(**request, timeout=order.timeout)
    return _reply(msgspec.json.decode(response.http_response.read(), type=_Message))


def _message(turn: Turn) -> dict[str, Any]:
    match turn:
        case Said():
            return {"role": "user", "content": [{"type": "text", "text": turn.text}]}
        case Outcomes():
            results = [
                {
                    "type": "tool_result",
                    "tool_use_id": item.call.id,
                    "content": item.text,
                    "is_error": not item.ok,
                }
                for item in turn.items
            ]
            return {"role": "user", "content": results}
    blocks = list(turn.reasoning)
    if not blocks:
        blocks = [{"type": "text", "text": turn.text}] * bool(turn.text)
        blocks += [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
            for call in turn.calls
        ]
    if not (turn.text or turn.calls):
        blocks.append({"type": "text", "text": EMPTY_REPLY})
    return {"role": "assistant", "content": blocks}


def _reply(message: _Message) -> ChatReply:
    def blocks(*kinds: str) -> list[dict[str, Any]]:
        return [block for block in message.content if block.get("type") in kinds]

    usage = message.usage or _Usage()
    read = (usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens)
    calls = tuple(
        read_call(str(block["id"]), str(block["name"]), block.get("input"))
        for block in blocks("tool_use")
    )
    # Thinking may stand between the other blocks, and the API wants it back in its place.
    whole = tuple(block for block in message.content if block.get("text") != "")
    return ChatReply(
        text="".join(block["text"] for block in blocks("text")),
        calls=calls,
        cut_off=message.stop_reason in _UNFINISHED,
        native=bool(calls),
        reasoning=whole if blocks("thinking", "redacted_thinking") else (),
        signed=True,
        refusal="refusal" if message.stop_reason == "refusal" else "",
        input_tokens=sum(count or 0 for count in read),
        output_tokens=usage.output_tokens or 0,
    )

"""The chat completions API, as OpenAI, Ollama, llama.cpp and vLLM serve it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
import openai

from rawikid.models.chat.conversation import (
    EMPTY_REPLY,
    ChatPrompt,
    ChatReply,
    Outcomes,
    Said,
    read_call,
)
from rawikid.models.chat.exchange import Order, http_options

sdk = openai
# OpenAI's newer models refuse `max_tokens`, and most other servers know no other name for it.
_NEW_LIMIT = "max_completion_tokens"
_THOUGHT = "reasoning_content"
_SENT_BACK = (_THOUGHT, "reasoning_details", "extra_content")
_ABOUT_FORMAT = re.compile("response_format|json_schema|json_object")
_limit_names: dict[tuple[str, str], str] = {}
_formats_refused = Counter[tuple[str, str]]()


class _Function(msgspec.Struct):
    name: str = ""
    arguments: Any = None


class _ToolCall(msgspec.Struct):
    function: _Function
    id: str | None = None
    extra_content: Any = None  # Gemini's signature of its reasoning


class _Part(msgspec.Struct):
    text: str = ""


class _ChoiceMessage(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None  # DeepSeek's
    reasoning_details: list[Any] | None = None  # OpenRouter's
    extra_content: Any = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(msgspec.Struct):
    # A filter may leave none.
    message: _ChoiceMessage = msgspec.field(default_factory=_ChoiceMessage)
    finish_reason: str | None = None


class _CompletionUsage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: tuple[_Choice]
    usage: _CompletionUsage | None = None


@lru_cache(maxsize=2)
def openai_client(url: str, key: str) -> openai.OpenAI:
    http = openai.DefaultHttpxClient(**http_options(url))
    return openai.OpenAI(base_url=url, api_key=key, max_retries=0, http_client=http)


def complete(order: Order) -> ChatReply:
    completions = openai_client(order.url, order.key).chat.completions
    request: dict[str, Any] = {"model": order.model, "messages": list(_messages(order.prompt))}
    if order.prompt.tools:
        request["tools"] = [
            {"type": "function", "function": msgspec.to_builtins(tool)}
            for tool in order.prompt.tools
        ]
    name = _limit_names.get((order.url, order.model), "max_tokens")
    request[name] = order.reply_tokens
    forms = _response_formats(order.prompt.schema)[_formats_refused[order.url, order.model] :]
    if forms:
        request["response_format"] = forms[0]
    try:
        response = completions.with_raw_response.create(**request, timeout=order.timeout)
    except openai.APIStatusError as error:
        if (
            forms
            and error.status_code in (400, 422, 500)
            and _ABOUT_FORMAT.search(error.response.text)
        ):
            _formats_refused[order.url, order.model] += 1
            return complete(order)
        if name == _NEW_LIMIT or f"'{_NEW_LIMIT}' instead" not in error.response.text:
            raise
        _limit_names[order.url, order.model] = _NEW_LIMIT
        return complete(order)
    return _reply(msgspec.json.decode(response.http_response.content, type=_Completion))


def _response_formats(schema: dict[str, Any] | None) -> list[dict[str, Any]]:
    """OpenAI's way to give a schema, and then llama-cpp-python's."""
    named = {"name": "reply", "schema": schema}
    ways: list[dict[str, Any]] = [
        {"type": "json_schema", "json_schema": named},
        {"type": "json_object", "schema": schema},
    ]
    return ways if schema else []


def _messages(prompt: ChatPrompt) -> Iterator[dict[str, Any]]:
    yield {"role": "system", "content": prompt.system}
    replies = (turn for turn in prompt.turns if isinstance(turn, ChatReply) and turn.reasoning)
    # A server that gives this field wants it on every turn, even one for which it gave none.
    least = {_THOUGHT: ""} if any(_THOUGHT in one.reasoning[0] for one in replies) else {}
    for turn in prompt.turns:
        match turn:
            case Said():
                yield {"role": "user", "content": turn.text}
            case ChatReply():
                yield least | _assistant(turn)
            case Outcomes():
                for item in turn.items:
                    yield {"role": "tool", "tool_call_id": item.call.id, "content": item.text}


def _assistant(reply: ChatReply) -> dict[str, Any]:
    nothing: list[dict[str, Any]] = [{}] * (len(reply.calls) + 1)
    beside_message, *beside_calls = [*reply.reasoning, *nothing]
    if not reply.calls:
        return {"role": "assistant", "content": reply.text or EMPTY_REPLY, **beside_message}
    calls = [
        {
            "id": call.id,
            "type": "function",
            # Never the text as it came: a server that parses its history refuses broken JSON.
            "function": {
                "name": call.name,
                "arguments": msgspec.json.encode(call.arguments).decode(),
            },
            **beside,
        }
        for call, beside in zip(reply.calls, beside_calls, strict=False)
    ]
    return {"role": "assistant", "content": reply.text, "tool_calls": calls, **beside_message}


def _reply(completion: _Completion) -> ChatReply:
    (choice,) = completion.choices
    message, usage = choice.message, completion.usage or _CompletionUsage()
    content, calls = message.content or "", message.tool_calls or []
    beside = {name: getattr(message, name) for name in _SENT_BACK}
    reasoning = (
        {name: value for name, value in beside.items() if value is not None},
        *({"extra_content": call.extra_content} if call.extra_content else {} for call in calls),
    )
    # Gemini adds its reason: "content_filter: PROHIBITED_CONTENT".
    filtered = (choice.finish_reason or "").startswith("content_filter")
    return ChatReply(
        text=content if isinstance(content, str) else "".join(part.text for part in content),
        calls=tuple(
            read_call(call.id or f"call_{place}", call.function.name, call.function.arguments)
            for place, call in enumerate(calls)
        ),
        cut_off=choice.finish_reason == "length",
        refusal=message.refusal or ("content_filter" if filtered else ""),
        native=bool(calls),
        reasoning=reasoning if any(reasoning) else (),
        input_tokens=usage.prompt_tokens or 0,
        output_tokens=usage.completion_tokens or 0,
    )

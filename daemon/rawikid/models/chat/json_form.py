"""Tool calling in plain text, for a server that has none of its own."""

import json
import re
from importlib.resources import files
from string import Template

import msgspec

from rawikid.models.chat.conversation import (
    ChatPrompt,
    ChatReply,
    Outcomes,
    Said,
    ToolCall,
    Turn,
    read_call,
)

# "name" and "parameters" are what many open models were trained to write.
_CALL_START = re.compile(r'\{\s*"(?:tool|name|arguments)"\s*:')
_THOUGHT_TAG = re.compile(r"<(/?)think(?:ing)?>")
_CALL_ID = "text"


def without_thoughts(text: str) -> str:
    """The text after a leading <think> block. One never closed takes all that follows with it."""
    tag = _THOUGHT_TAG.search(text)
    if tag is None or _CALL_START.search(text, 0, tag.start()):
        return text.strip()
    # Some templates open the block themselves, so a reply may hold only the closing tag.
    closing = next((found for found in _THOUGHT_TAG.finditer(text) if found[1]), None)
    return (text[closing.end() :] if closing else text[: tag.start()]).strip()


def in_json_form(prompt: ChatPrompt) -> ChatPrompt:
    tools = "\n\n".join(
        f"{tool.name}: {tool.description}\nArguments: {_json(tool.parameters)}"
        for tool in prompt.tools
    )
    guide = Template(files(__package__).joinpath("json_form.md").read_text("utf-8"))
    system = f"{prompt.system}\n\n{guide.substitute(tools=tools)}"
    return ChatPrompt(system, tuple(map(_plain, prompt.turns)))


def _plain(turn: Turn) -> Turn:
    match turn:
        case ChatReply(native=True):
            calls = [{"tool": call.name, "arguments": call.arguments} for call in turn.calls]
            return ChatReply(_json(calls), reasoning=() if turn.signed else turn.reasoning[:1])
        case ChatReply():
            return msgspec.structs.replace(turn, calls=())
        case Outcomes():
            return Said("\n\n".join(f"Result of {o.call.name}:\n{o.text}" for o in turn.items))
    return turn


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def calls_in(text: str) -> tuple[ToolCall, ...]:
    """The calls written in a reply, whatever fences or words stand around them.

    A broken one ends the list: what follows it may be a piece of its arguments.
    """
    calls: list[ToolCall] = []
    decoder = json.JSONDecoder(strict=False)
    position = 0
    while start := _CALL_START.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
            msgspec.json.encode(value)  # refuses half of a surrogate pair, which json lets through
        except (ValueError, RecursionError) as error:
            calls.append(ToolCall(_CALL_ID, "your call", fault=f"It is not valid JSON ({error})."))
            break
        name = str(value.get("tool") or value.get("name") or "")
        beside = {key: item for key, item in value.items() if key not in ("tool", "name")}
        arguments = value.get("arguments", value.get("parameters", beside))
        calls.append(read_call(_CALL_ID, name, arguments))
    return tuple(calls)

"""A conversation with a language model, in a form that belongs to no API."""

from typing import Any

import msgspec

from rawiki.protocol.compile import Tool


class ChatError(Exception):
    """Why the model gave no reply. docs/language-models.md lists the codes."""

    def __init__(self, code: str, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.retry_after = retry_after


class Failed(ChatError):
    """The server works, but the model did not get this job done."""


class Stopped(Exception):
    """The caller asked to stop while the model was at work."""


class ToolCall(msgspec.Struct, frozen=True):
    """A model's call of a tool.

    `fault` says why the arguments could not be read; they are then empty.
    """

    id: str
    name: str
    arguments: dict[str, Any] = {}
    fault: str = ""


class Said(msgspec.Struct, frozen=True, tag=True):
    """What we tell the model."""

    text: str


class ChatReply(msgspec.Struct, frozen=True, tag=True):
    """What the model answered. One that was `cut_off` has no text and no calls.

    `reasoning` is what the API wants back unchanged with the next request, in that API's shape.
    If it is `signed`, it is the whole reply, and it is void once the turns before it change.
    A reply with a `refusal` goes no further than `Chat`.
    `sent` is the fewest tokens that the prompt can have had, to set beside `input_tokens`.
    """

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    native: bool = False  # the calls came through the API's own tool calling
    reasoning: tuple[dict[str, Any], ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0
    sent: int = 0
    signed: bool = False
    refusal: str = ""


class Outcome(msgspec.Struct, frozen=True):
    """What one call gave."""

    call: ToolCall
    text: str
    ok: bool


class Outcomes(msgspec.Struct, frozen=True, tag=True):
    """One outcome for each call of the reply before."""

    items: tuple[Outcome, ...]


Turn = Said | ChatReply | Outcomes


class ChatPrompt(msgspec.Struct, frozen=True):
    """A server that can do so holds the reply to the JSON `schema`."""

    system: str
    turns: tuple[Turn, ...]
    tools: tuple[Tool, ...] = ()
    schema: dict[str, Any] | None = None


# Servers refuse an assistant's turn that holds nothing.
EMPTY_REPLY = "(no reply)"


def read_call(call_id: str, name: str, arguments: object) -> ToolCall:
    """A call whose arguments came as an object, or as JSON text that may be broken."""
    if isinstance(arguments, str):
        try:
            arguments = msgspec.json.decode(arguments.strip() or "{}")
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            return ToolCall(call_id, name, fault=f"The arguments are not valid JSON ({error}).")
    if arguments is None or isinstance(arguments, dict):
        return ToolCall(call_id, name, arguments or {})
    return ToolCall(call_id, name, fault="The arguments must be one JSON object.")

"""How many tokens a prompt holds, without the server's tokenizer."""

import re
from collections.abc import Iterator

import msgspec

from rawikid.models.chat.conversation import ChatPrompt, ChatReply, Outcomes, Said, Turn
from rawikid.text.scripts import UNSPACED

# A UTF-8 byte count treats scripts alike: English takes about 4 bytes a token, and a Chinese
# character 3 bytes and up to one token. Three errs towards leaving room.
BYTES_PER_TOKEN = 3
# The most thrifty tokenizers spend about 0.55 tokens on a character of a script without spaces.
_LEAST_PER_UNSPACED_CHARACTER = 0.4
# Growth by less than this can vanish in how a chat template joins turns.
_MEASURABLE_GROWTH = 200

_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[^\W{UNSPACED}]+")
LEFT_OUT = "[Left out to save room. Call the tool again if you need this.]"


def tokens_in(text: str) -> int:
    """A generous estimate."""
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def head(text: str, tokens: int) -> str:
    """The longest start of `text` that fits in `tokens`."""
    size = max(tokens, 0) * BYTES_PER_TOKEN
    return text[: len(text[:size].encode(errors="replace")[:size].decode(errors="ignore"))]


def _texts(turn: Turn) -> Iterator[str]:
    match turn:
        case Said():
            yield turn.text
        case ChatReply():
            yield turn.text
            if turn.native:
                yield from (msgspec.json.encode(call.arguments).decode() for call in turn.calls)
        case Outcomes():
            yield from (outcome.text for outcome in turn.items)


def turn_tokens(turn: Turn) -> int:
    """Reasoning counts too, since it is sent back."""
    reasoning = filter(None, turn.reasoning) if isinstance(turn, ChatReply) else ()
    sent_back = (msgspec.json.encode(part).decode() for part in reasoning)
    is_whole = isinstance(turn, ChatReply) and turn.signed and turn.reasoning
    return sum(map(tokens_in, (*(() if is_whole else _texts(turn)), *sent_back)))


def prompt_tokens(prompt: ChatPrompt) -> int:
    fixed = tokens_in(prompt.system + msgspec.json.encode(prompt.tools).decode())
    return fixed + sum(map(turn_tokens, prompt.turns))


def least_tokens(prompt: ChatPrompt) -> int:
    """A count that no tokenizer goes under. It leaves out the tools, which a server may drop."""
    text = "\n".join([prompt.system, *(text for turn in prompt.turns for text in _texts(turn))])
    unspaced = len(_UNSPACED.findall(text)) * _LEAST_PER_UNSPACED_CHARACTER
    return len(_WORD.findall(text)) + int(unspaced)


def was_cut(prompt: ChatPrompt, reply: ChatReply) -> bool:
    """Whether the server's count shows that it dropped part of the prompt, as Ollama does."""
    if not reply.input_tokens:
        return False
    if reply.input_tokens < reply.sent:
        return True
    earlier = [turn for turn in prompt.turns if isinstance(turn, ChatReply)]
    # Templates drop old reasoning as they see fit, and another form of the tools has another size.
    if not earlier or any(turn.reasoning or turn.native != reply.native for turn in earlier):
        return False
    last = earlier[-1]
    grown = reply.sent - last.sent
    counted = reply.input_tokens - last.input_tokens
    return last.sent > 0 and grown >= _MEASURABLE_GROWTH and counted < grown / 2


def fitted(
    prompt: ChatPrompt, tokens: int, keep: frozenset[str] = frozenset()
) -> ChatPrompt | None:
    """The prompt within `tokens`, or None if even its newest exchange does not fit.

    Old outcomes go first, then whole old exchanges, and last the outcomes of the tools in `keep`.
    """
    if prompt_tokens(prompt) <= tokens:
        return prompt
    opening, *turns = map(_ready_for_change, prompt.turns)
    excess = prompt_tokens(msgspec.structs.replace(prompt, turns=(opening, *turns))) - tokens
    exchanges = [list(pair) for pair in zip(turns[::2], turns[1::2], strict=True)]
    for shrink in (_without_outcomes, _without_exchange):
        for exchange in exchanges[:-1]:
            if excess > 0:
                excess -= _shrunk(exchange, shrink(exchange, keep))
    for exchange in exchanges[:-1]:
        if excess > 0:
            excess -= _shrunk(exchange, [])
    if excess > 0:
        return None
    return msgspec.structs.replace(prompt, turns=(opening, *(t for e in exchanges for t in e)))


def _ready_for_change(turn: Turn) -> Turn:
    """Unsigned reasoning stays: Gemini and DeepSeek refuse a turn that comes back without it."""
    if not isinstance(turn, ChatReply):
        return turn
    return msgspec.structs.replace(turn, reasoning=() if turn.signed else turn.reasoning, sent=0)


def _shrunk(exchange: list[Turn], smaller: list[Turn]) -> int:
    saved = sum(map(turn_tokens, exchange)) - sum(map(turn_tokens, smaller))
    exchange[:] = smaller
    return saved


def _without_outcomes(exchange: list[Turn], keep: frozenset[str]) -> list[Turn]:
    reply, answer = exchange
    if not isinstance(answer, Outcomes):
        return [reply, answer]
    items = tuple(
        item
        if item.call.name in keep or len(item.text) <= len(LEFT_OUT)
        else msgspec.structs.replace(item, text=LEFT_OUT)
        for item in answer.items
    )
    return [reply, Outcomes(items)]


def _without_exchange(exchange: list[Turn], keep: frozenset[str]) -> list[Turn]:
    answer = exchange[1]
    kept = isinstance(answer, Outcomes) and any(item.call.name in keep for item in answer.items)
    return list(exchange) if kept else []

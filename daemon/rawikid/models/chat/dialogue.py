"""Letting the model call tools until it is done, within limits on steps and tokens."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from rawiki.protocol.compile import ToolResult
from rawikid.models.chat.chat import Chat
from rawikid.models.chat.conversation import (
    ChatError,
    ChatPrompt,
    ChatReply,
    Failed,
    Outcome,
    Outcomes,
    Said,
    ToolCall,
    Turn,
)
from rawikid.models.chat.size import fitted, prompt_tokens, tokens_in

# A model that can mend its ways does so at the first or second hint.
_MOST_WITHOUT_CALL = 3
_MOST_REFUSED = 6
_MOST_REPEATS = 3
# Less than this beside the instructions holds no page of a source and its article together.
_LEAST_ROOM = 1500
# The results of one reply stop at this share of the free room, so that they surely fit.
_RESULTS_SHARE = 0.5

_CUT_OFF = "Your reply was cut off, and nothing in it was carried out. Send less at a time."
_NO_CALL = "That reply called no tool. Only tool calls count: make one now."
_TOO_MANY = "Not carried out: the results so far fill this turn. Call it again."
_TOO_EARLY = "Not carried out: read the results of the calls before it, then call it again."


Tools = Callable[[str, dict[str, Any]], ToolResult]


class Dialogue:
    """One job's talk with the model, over one conversation or several.

    A tool in `closing` ends a conversation when it succeeds. The results of the tools in `reading`
    are the last to be dropped for room, and must be seen before a closing tool runs.
    """

    def __init__(
        self,
        chat: Chat,
        stop: Callable[[], bool],
        *,
        steps: int,
        closing: frozenset[str],
        reading: frozenset[str] = frozenset(),
    ) -> None:
        self._chat, self._stop, self._steps = chat, stop, steps
        self._closing, self._reading = closing, reading
        self.steps = self.input_tokens = self.output_tokens = 0

    @property
    def usage(self) -> str:
        return (
            f"{self._chat.settings.model} used {self.input_tokens} input and "
            f"{self.output_tokens} output tokens in {self.steps} steps"
        )

    def free_room(self, prompt: ChatPrompt) -> int:
        """The tokens that are left for results beside an opening prompt."""
        free = self._chat.room - prompt_tokens(prompt)
        if free < _LEAST_ROOM:
            message = (
                "The instructions leave no room to work. Set chat.context_tokens to 8192 or more."
            )
            raise ChatError("model_context", message)
        return free

    def converse(
        self, prompt: ChatPrompt, tools: Tools, on_lost: Callable[[], None] = lambda: None
    ) -> ToolResult:
        """The result of the closing call. Raises `Failed`, `ChatError` or `Stopped` without one.

        `on_lost` hears of each reply that was cut off or could not be read.
        """
        results_room = int(self.free_room(prompt) * _RESULTS_SHARE)
        repeats: Counter[bytes] = Counter()
        without_call = refused = 0
        for _ in range(self._steps):
            prompt = self._within_limits(prompt)
            reply = self._reply(prompt)
            if reply.cut_off or any(call.fault for call in reply.calls):
                on_lost()
            answer: Turn
            if reply.calls:
                outcomes, closed = self._carry_out(reply.calls, tools, results_room)
                if closed:
                    return closed
                answer, without_call = Outcomes(outcomes), 0
                refused = 0 if any(outcome.ok for outcome in outcomes) else refused + 1
                repeats[step := _fingerprint(outcomes)] += 1
                if refused >= _MOST_REFUSED or repeats[step] > _MOST_REPEATS:
                    raise _stuck(outcomes[-1])
            elif (without_call := without_call + 1) < _MOST_WITHOUT_CALL:
                answer = Said(_CUT_OFF if reply.cut_off else _NO_CALL)
            else:
                raise _silent(reply)
            prompt = msgspec.structs.replace(prompt, turns=(*prompt.turns, reply, answer))
        raise Failed("step_budget", f"The model did not finish within {self._steps} steps.")

    def _within_limits(self, prompt: ChatPrompt) -> ChatPrompt:
        smaller = fitted(prompt, self._chat.room, self._reading)
        if smaller is None:
            raise Failed("model_context", "The model's last step does not fit chat.context_tokens.")
        limit = self._chat.settings.tokens_per_source
        if self.input_tokens + self.output_tokens + prompt_tokens(smaller) > limit:
            message = f"The model did not finish within {limit:,} tokens (chat.tokens_per_source)."
            raise Failed("token_budget", message)
        return smaller

    def _reply(self, prompt: ChatPrompt) -> ChatReply:
        reply = self._chat.reply(prompt, self._stop)
        self.steps += 1
        self.input_tokens += reply.input_tokens
        self.output_tokens += reply.output_tokens
        return reply

    def _carry_out(
        self, calls: Sequence[ToolCall], tools: Tools, room: int
    ) -> tuple[tuple[Outcome, ...], ToolResult | None]:
        outcomes: list[Outcome] = []
        for call in calls:
            unseen = any(not each.ok or each.call.name in self._reading for each in outcomes)
            if call.fault:
                result = ToolResult(f"{call.fault} Send the call again.", False)
            elif call.name in self._closing and unseen:
                result = ToolResult(_TOO_EARLY, False)
            elif room <= 0 and outcomes:
                result = ToolResult(_TOO_MANY, False)
            else:
                result = tools(call.name, call.arguments)
            if result.ok and call.name in self._closing:
                return (), result
            room -= tokens_in(result.text)
            outcomes.append(Outcome(call, result.text, result.ok))
        return tuple(outcomes), None


def _fingerprint(outcomes: Sequence[Outcome]) -> bytes:
    return msgspec.json.encode([(o.call.name, o.call.arguments, o.text) for o in outcomes])


def _stuck(last: Outcome) -> Failed:
    name = last.call.name[:40]
    if last.ok:
        return Failed("model_stuck", f"The model kept repeating the same {name} call.")
    reason = " ".join(last.text.split())[:200]
    return Failed("model_stuck", f"The model could not mend its calls. Last, {name}: {reason}")


def _silent(reply: ChatReply) -> Failed:
    if reply.cut_off:
        return Failed(
            "model_cut_off",
            "The model's replies were cut off. If it reasons at length, raise chat.reply_tokens.",
        )
    how = "without calling a tool" if reply.text else "with nothing"
    return Failed("model_no_call", f"The model kept replying {how}. It may be too weak for this.")

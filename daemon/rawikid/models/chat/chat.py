"""One call to the language model, within the budget, with the servers' quirks evened out."""

import datetime
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from rawiki.errors import InvalidSettings
from rawiki.protocol.daemon import TokenUsage
from rawikid.models.chat import budget, failures, size
from rawikid.models.chat.conversation import ChatError, ChatPrompt, ChatReply, Said, Stopped
from rawikid.models.chat.exchange import NO_KEY, ChatFailure, Order
from rawikid.models.chat.json_form import calls_in, in_json_form, without_thoughts
from rawikid.models.chat.redaction import without_key
from rawikid.models.chat.worker import chat_pool, deliver
from rawikid.process import WATCH_SECONDS, Pool
from rawikid.settings import ChatSettings, back_off

# Waiting out a short refusal saves the conversation. A longer wait is the job queue's business.
_RETRIES = 2
_FIRST_WAIT = 1.5
_LONGEST_WAIT = 30
HARMLESS = Said("Reply with one word: ready.")
# However large `reply_tokens` is, the prompt keeps the rest of the window.
_MOST_FOR_REPLY = 1 / 3


class Chat:
    def __init__(
        self,
        settings: ChatSettings,
        state_folder: Path,
        *,
        pool: Pool | None = None,
        clock: Callable[[], datetime.datetime] = datetime.datetime.now,
    ) -> None:
        self.settings = settings
        self._usage_file = state_folder / "chat-usage.json"
        self._pool = pool or chat_pool()
        self._clock = clock
        self._has_tools = {"auto": None, "native": True, "json": False}[settings.tools]

    @property
    def configured(self) -> bool:
        return bool(self.settings.model)

    @property
    def room(self) -> int:
        """The tokens that a prompt may hold."""
        return self.settings.context_tokens - self._reply_tokens

    @property
    def _reply_tokens(self) -> int:
        return min(self.settings.reply_tokens, int(self.settings.context_tokens * _MOST_FOR_REPLY))

    def usage(self) -> TokenUsage | None:
        if not self.configured:
            return None
        day = budget.used_on(self._usage_file, self._clock().date())
        return TokenUsage(
            self.settings.model,
            day.date.isoformat(),
            day.input_tokens,
            day.output_tokens,
            self.settings.tokens_per_day,
        )

    def reply(self, prompt: ChatPrompt, stop: Callable[[], bool] = lambda: False) -> ChatReply:
        """Raises `ChatError` when there is none, and `Stopped` soon after `stop` turns true."""
        native = bool(prompt.tools) and self._goes_native(prompt)
        order = self._order(prompt if native or not prompt.tools else in_json_form(prompt))
        self._check_budget(size.prompt_tokens(order.prompt))
        failed = 0
        while isinstance(delivery := deliver(self._pool, order, stop), ChatFailure):
            if native and self._has_tools is None and failures.lacks_tools(delivery):
                self._has_tools = False
                return self.reply(prompt, stop)
            if delivery.kind == "timeout":  # the server has read it, and may bill it
                self._charge(size.prompt_tokens(order.prompt), 0)
            asked = delivery.retry_after
            if (
                failed == _RETRIES
                or not failures.may_pass(delivery)
                or (asked or 0) > _LONGEST_WAIT
            ):
                raise self._error(delivery, order, stop)
            _sleep(back_off(failed, _FIRST_WAIT, _LONGEST_WAIT) if asked is None else asked, stop)
            failed += 1
        return self._received(order, delivery)

    def _error(self, failure: ChatFailure, order: Order, stop: Callable[[], bool]) -> ChatError:
        """The same request with a harmless text tells a fault of one text from a fault of all."""
        if failures.may_be_about_content(failure):
            harmless = replace(order, prompt=replace(order.prompt, turns=(HARMLESS,)))
            if isinstance(reply := deliver(self._pool, harmless, stop), ChatReply):
                self._charged(harmless, reply)
                return failures.about_content(failure, order)
        return failures.explain(failure, order)

    def _goes_native(self, prompt: ChatPrompt) -> bool:
        if self._has_tools is not None:
            return self._has_tools
        # A server may take the tools and never show them to the model. One try tells.
        return not any(isinstance(turn, ChatReply) for turn in prompt.turns)

    def _order(self, prompt: ChatPrompt) -> Order:
        settings = self.settings
        if not self.configured:
            raise ChatError("no_model", "No language model is set. Set chat.model and chat.url.")
        if not is_http(settings.url):
            raise ChatError(
                "no_model", "Set chat.url to the model server, such as http://127.0.0.1:11434/v1."
            )
        limits = self._reply_tokens, settings.timeout_seconds
        return Order(settings.api, settings.url, self._key(), settings.model, *limits, prompt)

    def _key(self) -> str:
        try:
            key = self.settings.api_key()
        except InvalidSettings as error:
            raise ChatError("model_key", f"chat.{error}") from None
        if not key and (self.settings.api_key_env or self.settings.api_key_file):
            # The name is not repeated: people paste the key itself there.
            raise ChatError(
                "model_key",
                "The daemon finds no key where chat.api_key_env or chat.api_key_file points. "
                "A service does not see your shell's variables: use api_key_file.",
            )
        if key and not (key.isascii() and key.isprintable()):
            raise ChatError("model_key", "The key must be one line of ASCII characters.")
        return key or NO_KEY

    def _check_budget(self, tokens: int) -> None:
        now, limit = self._clock(), self.settings.tokens_per_day
        day = budget.used_on(self._usage_file, now.date())
        if day.version > budget.FORMAT_VERSION:
            message = f"A newer rawiki wrote {self._usage_file}. Upgrade, or remove that file."
            raise ChatError("daily_budget", message)
        if limit and day.tokens + tokens > limit:
            raise ChatError(
                "daily_budget",
                f"Today's budget is used up ({day.tokens:,} of {limit:,} tokens, and the next "
                f"call needs {tokens:,}). Wait until tomorrow, or raise chat.tokens_per_day.",
                budget.seconds_until_tomorrow(now),
            )

    def _charge(self, input_tokens: int, output_tokens: int) -> None:
        budget.charge(self._usage_file, self._clock().date(), input_tokens, output_tokens)

    def _charged(self, order: Order, reply: ChatReply) -> ChatReply:
        # A server that counts nothing must not get round the budgets.
        reply = replace(
            reply,
            input_tokens=max(reply.input_tokens, 0) or size.prompt_tokens(order.prompt),
            output_tokens=max(reply.output_tokens, 0) or size.turn_tokens(reply),
        )
        self._charge(reply.input_tokens, reply.output_tokens)
        return reply

    def _received(self, order: Order, reply: ChatReply) -> ChatReply:
        counted = replace(reply, sent=size.least_tokens(order.prompt))
        reply = self._charged(order, counted)
        if reply.refusal:
            raise failures.declined(reply.refusal, order)
        if size.was_cut(order.prompt, counted):
            raise ChatError(
                "model_context",
                f"The model server read only {counted.input_tokens:,} tokens of a longer prompt. "
                "Widen its window (for Ollama, OLLAMA_CONTEXT_LENGTH), and set "
                "chat.context_tokens to match.",
            )
        if reply.native and self._has_tools is None:
            self._has_tools = True
        elif order.prompt.tools and self._has_tools is None:
            # The next prompt goes in the JSON form, whose size cannot be compared with this one's.
            reply = replace(reply, sent=0)
        if reply.cut_off:
            # Reasoning that was cut off has no signature, and a call's own goes with the call.
            reasoning = () if reply.signed else reply.reasoning[:1]
            reply = replace(reply, text="", calls=(), native=False, reasoning=reasoning)
        text = without_thoughts(reply.text)
        # Where the server has tool calling, text is only talk, and may quote a source's JSON.
        calls = reply.calls if self._has_tools else reply.calls or calls_in(text)
        plain = msgspec.to_builtins(replace(reply, text=text, calls=calls))
        return msgspec.convert(without_key(plain, order.key), ChatReply)


def is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _sleep(seconds: float, stop: Callable[[], bool]) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        if stop():
            raise Stopped
        time.sleep(min(left, WATCH_SECONDS))

"""What particular servers demand, each against a server that enforces it."""

import pytest

from rawiki.protocol.compile import ToolResult
from rawikid.models.chat.conversation import ChatPrompt, ChatReply, Failed, Said
from rawikid.models.chat.dialogue import Dialogue
from rawikid.models.chat.size import fitted
from tests.models.chat.scripted import Fail, Say, ScriptedServer, call
from tests.models.chat.test_chat import PROMPT, failure

DETAILS = [{"type": "reasoning.encrypted", "data": "c2lnbmVk"}]
NOW = {"retry-after": 0}
# What each server adds to a reply, and what it wants to find on each turn that comes back.
PROVIDERS = {
    "deepseek": ({"thought": "I ponder"}, lambda turn: turn.get("reasoning_content") == "I ponder"),
    "gemini": (
        {"signature": "signed"},
        lambda turn: all("extra_content" in call for call in turn.get("tool_calls", ())),
    ),
    "openrouter": (
        {"beside": {"reasoning_details": DETAILS}},
        lambda turn: turn.get("reasoning_details") == DETAILS,
    ),
}


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.mark.parametrize("provider", PROVIDERS)
def test_reasoning_goes_back_on_every_turn_even_after_trimming(server, tmp_path, provider):
    extra, is_whole = PROVIDERS[provider]
    looks = [Say(calls=[("look", {"word": n})], **extra) for n in range(6)]
    talk = [Say("Let me see.", **extra), Say("Half a", cut_off=True, **extra)]
    replies = iter([looks[0], *talk, *looks[1:], Say(calls=[("done", {})], **extra)])

    def enforcing(request):
        turns = [turn for turn in request.body["messages"] if turn["role"] == "assistant"]
        return next(replies) if all(map(is_whole, turns)) else Fail(400, "reasoning is missing")

    server.always = enforcing
    chat = server.chat(tmp_path, context_tokens=4096)
    dialogue = Dialogue(chat, lambda: False, steps=20, closing=frozenset({"done"}))
    assert dialogue.converse(PROMPT, lambda *_: ToolResult("leaf " * 400, True)).ok
    assert any("Left out" in text for text in server.requests[-1].texts)


def test_reasoning_counts_against_the_window_and_signed_reasoning_goes_first():
    def talk(signed):
        reply = ChatReply("Yes.", reasoning=({"reasoning_content": "hm " * 1000},), signed=signed)
        return ChatPrompt("", (Said("Go."), *(reply, Said("On.")) * 3))

    assert len(fitted(talk(signed=False), 1500).turns) == 3
    assert fitted(talk(signed=True), 1500).turns[1::2] == (ChatReply("Yes.", signed=True),) * 3


@pytest.mark.parametrize(
    ("api", "step", "code"),
    [
        ("openai", Fail(400, "Content Exists Risk"), "model_content"),
        ("openai", Fail(400, "Input data may contain inappropriate content."), "model_content"),
        ("openai", Fail(403, "Your input was flagged"), "model_content"),
        ("openai", Say(ending="content_filter"), "model_content"),
        ("openai", Say(beside={"refusal": "I cannot help with that."}), "model_content"),
        ("anthropic", Say(ending="refusal"), "model_content"),
        ("openai", Fail(500, "error parsing tool call: raw='{'", NOW), "model_bad_reply"),
    ],
)
def test_a_fault_that_one_text_causes_is_that_texts_own(server, tmp_path, api, step, code):
    server.always = lambda request: step if "茶" in request.last else Say("ready")
    error = failure(server.chat(tmp_path, api=api))
    assert (type(error), error.code) == (Failed, code)
    assert all("tools" in request.body for request in server.requests)


def test_a_refusal_of_every_text_is_the_servers(server, tmp_path):
    server.always = Fail(400, "max_tokens is too large")
    error = failure(server.chat(tmp_path))
    assert (isinstance(error, Failed), error.code) == (False, "model_refused")


@pytest.mark.parametrize(
    "step",
    [
        Fail(429, {"error": {"message": "Check your plan.", "code": "insufficient_quota"}}),
        Fail(402, "Insufficient Balance"),
        Fail(400, "Your credit balance is too low"),
    ],
)
def test_an_account_without_credit_is_not_asked_again(server, tmp_path, step):
    server.always = step
    assert (failure(server.chat(tmp_path)).code, len(server.requests)) == ("model_quota", 1)


def test_a_spend_limit_is_told_as_one(server, tmp_path):
    server.always = Fail(400, "You have reached your specified workspace API usage limits.")
    error = failure(server.chat(tmp_path, api="anthropic"))
    assert (error.code, len(server.requests)) == ("model_quota", 1)
    assert "Raise the account's spend limit" in str(error)


def test_thinking_goes_back_between_the_blocks_where_it_stood(server, tmp_path):
    def look(number):
        return {"type": "tool_use", "id": f"toolu_{number}", "name": "look", "input": {"word": "a"}}

    blocks = [
        {"type": "thinking", "thinking": "First one.", "signature": "a"},
        {"type": "text", "text": "I will look."},
        look(1),
        {"type": "redacted_thinking", "data": "b"},
        {"type": "text", "text": "And again."},
        look(2),
    ]
    server.play(Fail(200, {"content": blocks, "stop_reason": "tool_use"}), call("done"))
    chat = server.chat(tmp_path, api="anthropic")
    dialogue = Dialogue(chat, lambda: False, steps=5, closing=frozenset({"done"}))
    assert dialogue.converse(PROMPT, lambda *_: ToolResult("leaf", True)).ok
    assert server.requests[1].body["messages"][1] == {"role": "assistant", "content": blocks}

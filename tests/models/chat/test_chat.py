import datetime
import json
import subprocess
import sys
from urllib.parse import quote

import psutil
import pytest

from rawiki.protocol.compile import Tool
from rawikid.models.chat import Chat, ChatError, Stopped
from rawikid.models.chat.conversation import ChatPrompt, Outcome, Outcomes, Said
from rawikid.models.chat.worker import chat_pool
from rawikid.settings import ChatSettings
from tests.models.chat.scripted import POOL, Fail, Hang, Say, ScriptedServer, call
from tests.waiting import until

TOOL = Tool("look", "Look a word up.", {"type": "object", "properties": {"word": {}}})
PROMPT = ChatPrompt("You look words up.", (Said("What is 茶?"),), (TOOL,))
KEY = "sk-test/4f9a8b7c6d5e+4f3a2b1c0d"
both_apis = pytest.mark.parametrize("api", ["openai", "anthropic"])


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


def continued(prompt, reply, text="tea"):
    outcomes = Outcomes(tuple(Outcome(each, text, True) for each in reply.calls))
    return ChatPrompt(prompt.system, (*prompt.turns, reply, outcomes), prompt.tools)


def failure(chat, prompt=PROMPT):
    with pytest.raises(ChatError) as caught:
        chat.reply(prompt)
    return caught.value


@both_apis
def test_a_call_its_reasoning_and_its_outcome_go_back_to_the_server(server, tmp_path, api):
    server.play(Say(calls=[("look", {"word": "茶"})], thought="I ponder"), Say("It is tea."))
    chat = server.chat(tmp_path, api=api)
    first = chat.reply(PROMPT)
    assert [(each.name, each.arguments) for each in first.calls] == [("look", {"word": "茶"})]
    assert chat.reply(continued(PROMPT, first)).text == "It is tea."
    request = server.requests[1]
    assert request.path == {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}[api]
    assert (request.system, request.last) == ("You look words up.", "tea")
    history = json.dumps(request.body["messages"])
    assert history.count(first.calls[0].id) == 2 and "I ponder" in history


@both_apis
def test_a_cut_off_reply_carries_nothing(server, tmp_path, api):
    server.play(Say("Half a", [("look", {"word": "t"})], cut_off=True))
    reply = server.chat(tmp_path, api=api).reply(PROMPT)
    assert (reply.cut_off, reply.text, reply.calls) == (True, "", ())


def test_broken_arguments_are_named_and_not_sent_back(server, tmp_path):
    server.play(Say(calls=[("look", '{"word": "t')]), Say("Sorry."))
    chat = server.chat(tmp_path)
    reply = chat.reply(PROMPT)
    assert "not valid JSON" in reply.calls[0].fault
    chat.reply(continued(PROMPT, reply))
    assert server.requests[1].body["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_a_server_that_refuses_tools_gets_the_json_form_from_then_on(server, tmp_path):
    written = Say('```json\n{"tool": "look", "arguments": {"word": "茶"}}\n```')
    server.play(Fail(400, "library/gemma does not support tools"), written, Say("Tea."))
    chat = server.chat(tmp_path)
    reply = chat.reply(PROMPT)
    assert reply.calls[0].arguments == {"word": "茶"}
    chat.reply(continued(PROMPT, reply))
    assert ["tools" in request.body for request in server.requests] == [True, False, False]
    assert "Look a word up." in server.requests[2].system
    assert server.requests[2].last == "Result of look:\ntea"


def test_a_server_that_ignores_tools_gets_the_json_form_at_the_second_step(server, tmp_path):
    server.play(Say("I have no tools."), Say('{"tool": "look", "arguments": {}}'))
    chat = server.chat(tmp_path)
    first = chat.reply(PROMPT)
    again = ChatPrompt(PROMPT.system, (*PROMPT.turns, first, Said("Call one.")), PROMPT.tools)
    assert chat.reply(again).calls[0].name == "look"
    assert "Look a word up." in server.requests[1].system


def test_json_in_the_talk_of_a_model_with_tool_calling_is_no_call(server, tmp_path):
    server.play(Say('The source holds {"tool": "look", "arguments": {}}.'))
    assert server.chat(tmp_path, tools="native").reply(PROMPT).calls == ()


def test_the_newer_name_of_the_reply_limit_is_used_where_the_server_asks(server, tmp_path):
    refusal = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    server.play(Fail(400, refusal), Say("Tea."))
    assert server.chat(tmp_path, reply_tokens=99).reply(PROMPT).text == "Tea."
    assert server.requests[1].body["max_completion_tokens"] == 99
    assert "max_tokens" not in server.requests[1].body


@both_apis
def test_a_short_429_is_waited_out_and_a_long_one_is_passed_on(server, tmp_path, api):
    server.play(Fail(429, headers={"retry-after": 0}), Say("Tea."))
    chat = server.chat(tmp_path, api=api)
    assert chat.reply(PROMPT).text == "Tea."
    server.play(Fail(429, headers={"retry-after": 600}))
    error = failure(chat)
    assert (error.code, error.retry_after, len(server.requests)) == ("model_busy", 600, 3)


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (Fail(401), "model_key"),
        (Fail(404, "model not found"), "model_error"),
        (Fail(400, "This model's maximum context length is 8192 tokens"), "model_context"),
        (Fail(503, headers={"retry-after": 0}), "model_error"),
        (Fail(200, b"<html>a login page</html>"), "model_error"),
        (Fail(200, {"choices": []}), "model_error"),
        (Fail(307, headers={"location": "/elsewhere"}), "model_error"),
        (Hang(), "model_timeout"),
    ],
)
@both_apis
def test_each_fault_of_the_server_has_a_code(server, tmp_path, api, step, code):
    server.always = step
    timeout = 0.3 if isinstance(step, Hang) else 60
    assert failure(server.chat(tmp_path, api=api, timeout_seconds=timeout)).code == code
    assert len(server.requests) <= 3
    assert all(request.path != "/elsewhere" for request in server.requests)


def test_a_server_that_is_down_is_named(tmp_path):
    with ScriptedServer() as server:
        chat = server.chat(tmp_path)
    error = failure(chat)
    assert error.code == "model_unreachable" and "127.0.0.1" in str(error)


@pytest.mark.parametrize("url", ["", "localhost:11434", "http://["])
def test_there_is_no_default_server(tmp_path, url):
    class NoPool:
        def call(self, *_):
            raise AssertionError("a call was made")

    error = failure(Chat(ChatSettings(model="any", url=url), tmp_path, pool=NoPool()))
    assert error.code == "no_model" and "chat.url" in str(error)


@both_apis
@pytest.mark.parametrize(
    "echo", [KEY, f"Bearer {KEY}", quote(KEY, safe=""), KEY[:14] + "***", "x" * 225 + " " + KEY]
)
def test_a_key_that_the_server_echoes_is_in_no_error(server, tmp_path, api, echo):
    (tmp_path / "key").write_bytes(f"\ufeff{KEY}\r\n".encode())
    server.play(Fail(401, f"Bad: {echo}"))
    error = failure(server.chat(tmp_path, api=api, api_key_file=str(tmp_path / "key")))
    assert KEY in str(server.requests[0].headers)
    assert "Bad" in str(error) and "4f9a" not in str(error) and "sk-t" not in str(error)


def test_a_key_that_the_model_repeats_is_in_no_reply(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TEA_KEY", KEY)
    server.play(Say(f"It is {KEY}", [("look", {"word": [f"{KEY}!"]})]))
    reply = server.chat(tmp_path, api_key_env="TEA_KEY").reply(PROMPT)
    assert (reply.text, reply.calls[0].arguments) == ("It is [key]", {"word": ["[key]!"]})


def test_a_key_pasted_as_the_name_of_its_variable_is_not_repeated(server, tmp_path):
    error = failure(server.chat(tmp_path, api_key_env=KEY))
    assert error.code == "model_key" and KEY not in str(error) and not server.requests


def test_a_prompt_that_the_server_cut_is_an_error(server, tmp_path):
    long = ChatPrompt("Read.", (Said("one more word " * 2000),), (TOOL,))
    server.play(Say(calls=[("look", {})], input_tokens=2048))
    assert failure(server.chat(tmp_path), long).code == "model_context"


def test_a_count_that_stops_growing_shows_a_cut_too(server, tmp_path):
    server.play(*[Say(calls=[("look", {})], input_tokens=4096)] * 2)
    chat = server.chat(tmp_path)
    longer = continued(PROMPT, chat.reply(PROMPT), "one more word " * 300)
    assert failure(chat, longer).code == "model_context"


@both_apis
def test_the_daily_budget_outlives_a_restart_and_ends_at_midnight(server, tmp_path, api):
    def chat_at(*time):
        settings = ChatSettings(api=api, model="m", url=server.url, tokens_per_day=1000)
        return Chat(settings, tmp_path, pool=POOL, clock=lambda: datetime.datetime(*time))

    server.always = Say("Tea.", input_tokens=980)
    chat_at(2026, 1, 5, 9).reply(PROMPT)
    evening = chat_at(2026, 1, 5, 23)
    assert (evening.usage().input_tokens, evening.usage().output_tokens) == (980, 10)
    error = failure(evening)
    assert (error.code, error.retry_after, len(server.requests)) == ("daily_budget", 3600, 1)
    assert chat_at(2026, 1, 6, 0).reply(PROMPT).text == "Tea."


def test_a_server_that_counts_nothing_is_charged_an_estimate(server, tmp_path):
    server.play(Fail(200, {"choices": [{"message": {"content": "Tea."}}]}))
    chat = server.chat(tmp_path)
    chat.reply(PROMPT)
    assert chat.usage().input_tokens > 20 and chat.usage().output_tokens > 0


def test_a_damaged_usage_file_is_set_aside_and_a_newer_one_is_kept(server, tmp_path):
    file, chat = tmp_path / "chat-usage.json", server.chat(tmp_path)
    file.write_text("{")
    assert chat.usage().input_tokens == 0 and list(tmp_path.glob("*.damaged-*"))
    file.write_text('{"version": 2}')
    assert "newer" in str(failure(chat)) and file.read_text() == '{"version": 2}'


def test_stop_ends_a_call_in_flight_and_an_idle_worker_ends_by_itself(server, tmp_path):
    before = set(psutil.Process().children())
    settings = ChatSettings(model="m", url=server.url)
    chat = Chat(settings, tmp_path, pool=chat_pool(idle_seconds=0.1))
    server.play(Hang(), call("look"))
    with pytest.raises(Stopped):
        chat.reply(PROMPT, stop=lambda: bool(server.requests))
    assert set(psutil.Process().children()) <= before
    assert chat.reply(PROMPT).calls
    until(lambda: set(psutil.Process().children()) <= before)


def test_the_daemon_itself_imports_no_sdk():
    code = (
        "import sys, rawikid.models.chat; sys.exit(bool({'openai', 'anthropic'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

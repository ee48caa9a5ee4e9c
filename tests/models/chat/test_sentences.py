import pytest

from rawikid.models.chat.sentences import ask_for_sentences, sentences_in
from tests.models.chat.scripted import Fail, Say, ScriptedServer


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


def test_a_server_that_refuses_a_schema_is_asked_in_another_way(server, tmp_path):
    refusal = Fail(400, "response_format is not supported")
    server.play(refusal, refusal, Say("1. The tea is green.\n2. It is sold in tins. [1]"))
    chat = server.chat(tmp_path, model="no-schema")
    found = ask_for_sentences(chat, ["A note."], "Write.", 2, lambda: False)
    assert found == ["The tea is green.", "It is sold in tins."]
    kinds = [one.body.get("response_format", {}).get("type") for one in server.requests]
    assert kinds == ["json_schema", "json_object", None]


@pytest.mark.parametrize("reply", ["", "{", '{"sentences": [3]}', '{"sentences": ["No stop"]}'])
def test_a_broken_reply_has_no_sentences(reply):
    assert sentences_in(reply) == []

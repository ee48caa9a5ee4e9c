import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.models.chat.conversation import (
    ChatPrompt,
    ChatReply,
    Outcome,
    Outcomes,
    Said,
    ToolCall,
)
from rawikid.models.chat.json_form import calls_in, without_thoughts
from rawikid.models.chat.size import LEFT_OUT, fitted, head, prompt_tokens, tokens_in


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<think>hm</think> Tea.", "Tea."),
        ('<think>perhaps {"tool": "finish"}', ""),
        ("hm, the template opened this</think>Tea.", "Tea."),
        ('{"tool": "a", "quote": "a <think> tag"}', '{"tool": "a", "quote": "a <think> tag"}'),
    ],
)
def test_thoughts_are_dropped_even_when_unclosed(text, kept):
    assert without_thoughts(text) == kept


@given(st.lists(st.dictionaries(st.text(), st.text(), max_size=3), max_size=3))
def test_calls_are_read_back_from_among_words(all_arguments):
    calls = [{"tool": "look", "arguments": arguments} for arguments in all_arguments]
    found = calls_in(f"Here you are:\n```json\n{json.dumps(calls)}\n```\nThat is all {{ok}}.")
    assert [call.arguments for call in found] == all_arguments


@pytest.mark.parametrize(
    "text",
    [
        '{"tool": "add", "arguments": {"x": {"tool": "finish"}',
        '{"tool": "add", "arguments": {"x": "\\ud83c"}}',
        '{"tool": "add", "arguments": ' + "[" * 100_000,
    ],
    ids=["unclosed", "half a character", "too deep"],
)
def test_broken_json_gives_one_fault_and_no_call(text):
    (call,) = calls_in(text)
    assert "not valid JSON" in call.fault


@given(st.text(), st.integers(0, 30))
def test_a_head_is_a_start_that_fits(text, tokens):
    start = head(text, tokens)
    assert text.startswith(start) and tokens_in(start) <= tokens
    assert start == text or tokens_in(text[: len(start) + 1]) > tokens


def conversation(*outcomes):
    turns = [Said("Begin.")]
    for name, text in outcomes:
        call = ToolCall("id", name)
        turns += [ChatReply(calls=(call,), native=True), Outcomes((Outcome(call, text, True),))]
    return ChatPrompt("System.", tuple(turns))


def test_what_can_be_fetched_again_is_left_out_before_what_is_kept():
    prompt = conversation(("read", "r" * 900), ("search", "s" * 900), ("search", "t" * 900))
    smaller = fitted(prompt, 700, keep=frozenset({"read"}))
    assert [turn.items[0].text for turn in smaller.turns[2::2]] == ["r" * 900, LEFT_OUT, "t" * 900]
    assert fitted(prompt, 200) is None


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 600)), min_size=1, max_size=12))
def test_a_fitted_prompt_fits_and_keeps_its_two_ends(steps):
    prompt = conversation(*((name, "x" * length) for name, length in steps))
    smaller = fitted(prompt, 250, keep=frozenset("a"))
    assert prompt_tokens(smaller) <= 250
    assert (smaller.turns[0], smaller.turns[-1]) == (prompt.turns[0], prompt.turns[-1])

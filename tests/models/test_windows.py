import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.models.runtimes.prefixes import choose_prefixes
from rawikid.models.runtimes.windows import cut_windows, guess_tokens
from rawikid.settings import EmbedderSettings


def pieces(text, size):
    return [text[start:end] for start, end in cut_windows(text, guess_tokens(text), size)]


@given(st.text("ab .,\n合。🎉", max_size=200), st.integers(1, 30))
def test_each_token_is_in_one_window_and_none_is_too_long(text, size):
    tokens = guess_tokens(text)
    windows = cut_windows(text, tokens, size)
    held = [[t for t in tokens if start <= t[0] and t[1] <= end] for start, end in windows]
    assert windows
    assert [token for window in held for token in window] == tokens
    assert max(map(len, held)) <= size


def test_windows_end_with_sentences():
    assert pieces("The cat sat. It ate 3.5 big fish from a dish.", 12) == [
        "The cat sat.",
        "It ate 3.5 big fish from a dish.",
    ]
    assert pieces("今天下雨。我们留在家里看书。", 10) == ["今天下雨。", "我们留在家里看书。"]


def test_a_text_just_over_a_window_leaves_no_scrap():
    assert [len(piece) for piece in pieces("字" * 102, 100)] == [51, 51]


@pytest.mark.parametrize(
    ("settings", "prompts", "expected"),
    [
        ({"model": "intfloat/multilingual-e5-base"}, {}, ("query: ", "passage: ")),
        ({"model": "/models/E5-small-v2"}, {}, ("query: ", "passage: ")),
        ({"model": "/models/face5-small"}, {}, ("", "")),
        ({"model": "nomic-embed-text:latest"}, {}, ("search_query: ", "search_document: ")),
        ({"model": "e5-small"}, {"query": "Q: ", "document": "D: "}, ("Q: ", "D: ")),
        ({"model": "e5-small", "passage_prefix": ""}, {}, ("query: ", "")),
    ],
)
def test_prefixes_come_from_settings_then_prompts_then_the_name(settings, prompts, expected):
    assert choose_prefixes(EmbedderSettings(**settings), prompts) == expected

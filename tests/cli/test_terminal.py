import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawiki.cli.layout import cells, cut, table, width_of, wrap
from rawiki.cli.terminal import bold, marked, render, say_json

TEXT = st.text(
    st.sampled_from("ab 合同。é\u0301\n\t\x1b\x9b\u202e🎉") | st.characters(codec="utf-8")
)


def plain(lines):
    return [render(line, colour=False) for line in lines]


@given(TEXT)
def test_no_text_reaches_the_terminal_as_a_control(text):
    printed = render([text, bold(text)], colour=False)
    assert not [c for c in printed if unicodedata.category(c) == "Cc" and c != "\t"]
    assert "\u202e" not in printed
    assert len(printed) == 2 * len(text)


def test_only_our_own_styles_are_escapes():
    assert render(["[red]", marked("\x1b[2J")], colour=True) == "[red]\x1b[1;33m␛[2J\x1b[0m"


def test_json_keeps_the_text_and_holds_no_control(capsys):
    text = "合同\x1b[2J\x9b2J\x7f\u202e\n"
    say_json({"text": text})
    printed = capsys.readouterr().out
    assert json.loads(printed) == {"text": text}
    assert printed.removesuffix("\n").isprintable()
    assert "合同" in printed


@given(TEXT, st.integers(2, 30))
def test_wrapping_fits_the_width_and_loses_only_white_space(text, width):
    lines = list(wrap(text, width))
    assert all(width_of(line) <= width for line in lines)
    kept = "".join(part.text for line in lines for part in line)
    assert "".join(kept.split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("green tea is not oxidised", ["green tea", "is not", "oxidised"]),
        ("签订合同前。验收", ["签订合同", "前。验收"]),
    ],
)
def test_lines_break_between_words_and_never_before_a_full_stop(text, lines):
    assert plain(wrap(text, 10)) == lines


def test_a_highlight_survives_a_line_break():
    assert list(wrap(["签订", marked("合同")], 6))[1] == [marked("同")]


@given(TEXT, st.integers(0, 30))
def test_cut_text_fits(text, width):
    assert cells(cut(text, width)) <= width


def test_columns_line_up_with_wide_characters():
    assert plain(table([("法律", "1"), ("tea", "2")])) == ["法律  1", "tea   2"]

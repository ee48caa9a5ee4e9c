from string import Formatter

import pytest
from starlette.requests import HTTPConnection

from rawiki.web.language import language_of, load_language, locale_file, notes_in
from tests.web.phrases import daemon_sentences, phrases


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_chinese_has_each_phrase_with_its_fields_and_no_other():
    texts = load_language("zh").texts
    assert set(texts) == set(phrases())
    assert [english for english in texts if fields(english) != fields(texts[english])] == []


@pytest.mark.parametrize(
    ("accepted", "cookie", "code"),
    [
        ("", "", "en"),
        ("zh-TW,en;q=0.8", "", "zh"),
        ("fr, ZH-CN;q=0.9, en;q=0.8", "", "zh"),
        ("zh-CN", "rawiki-language=en", "en"),
        ("de", "rawiki-language=../x", "en"),
    ],
)
def test_the_choice_comes_before_the_browsers_languages(accepted, cookie, code):
    headers = [(b"accept-language", accepted.encode()), (b"cookie", cookie.encode())]
    assert language_of(HTTPConnection({"type": "http", "headers": headers})).code == code


def test_counts_read_naturally():
    english, chinese = load_language("en"), load_language("zh")
    assert english.count("{n} source", "{n} sources", 1) == "1 source"
    assert english.count("{n} source", "{n} sources", 1222) == "1,222 sources"
    assert chinese.count("{n} source", "{n} sources", 1) == "1 份资料"


def test_chinese_has_each_sentence_of_the_daemon_that_the_page_shows():
    notes = notes_in("zh")
    lacking = [s for s in daemon_sentences() if notes.worded(s.replace("{}", "checker")) is None]
    assert [one for one in lacking if "`rawiki" not in one and "`lint" not in one] == []
    for form, note in (locale_file("notes-en") | locale_file("notes-zh")).items():
        note.format(*range(form.count("{}")))


@pytest.mark.parametrize(
    ("code", "message", "shown"),
    [
        (
            "zh",
            "“It is gone. `a<b` is “so”.” has moved from line 3 to line 9 of 1. a.md. Remove it.",
            "“It is gone. <code>a&lt;b</code> is “so”.”已从 1. a.md 的第 3 行移到第 9 行。移除它。",
        ),
        ("zh", "kb: The embedder is off. Novel words.", "kb：向量模型已关闭。Novel words."),
        (
            "en",
            "There is no article a.md. `rawiki tree wiki` lists them.",
            "There is no article a.md.",
        ),
        ("en", "Two bases. Say which base, with --kb.", "Two bases. Choose a base."),
        ("en", "Rejected “Run `rawiki x`.”", "Rejected “Run <code>rawiki x</code>.”"),
    ],
)
def test_a_message_is_worded_for_the_page_and_its_quotations_stay(code, message, shown):
    assert notes_in(code).html(message) == shown

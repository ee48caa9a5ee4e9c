from string import Formatter

import pytest
from starlette.requests import HTTPConnection

from rawiki.web.language import language_of, load_language
from tests.web.phrases import phrases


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

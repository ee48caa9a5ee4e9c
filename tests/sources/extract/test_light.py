"""Markdown, plain text, rows and JSON."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawiki.protocol.sources import Origin
from rawikid.sources.extract import unsupported
from tests.sources.samples import read, refusal


@pytest.mark.parametrize(
    ("text", "suffix", "title"),
    [
        ("# Returns {#returns}\n\nText.\n", ".md", "Returns"),
        ("# [Returns](a.md) #\n", ".MD", "Returns"),
        ("Returns\n=======\n", ".markdown", "Returns"),
        ("---\ntitle: KB: Something\n---\n# Other\n", ".md", "KB: Something"),
        ("```sh\n# a comment\n```\n", ".md", ""),
        ("=======\nReturns\n=======\n\nText.\n", ".txt", "Returns"),
        ("Just a line.\n", ".txt", ""),
        ('name;price\n"Long; jing";1.234,50\n', ".csv", ""),
        ("name\tprice\n007\t01/02/2024\n", ".tsv", ""),
        ('{"content": "no note", "id": 3', ".json", ""),
    ],
)
def test_text_is_kept_line_for_line_and_gives_its_title(text, suffix, title):
    document = read(text, suffix)
    assert (document.text, document.title, document.own_lines) == (text, title, True)


def test_front_matter_gives_tags_and_a_date():
    document = read('---\nTags: "tea, #green"\ndate: 2026/1/5\n---\nText.\n', ".md")
    assert (document.tags, document.date) == (("tea", "green"), "2026-01-05")


def test_a_note_is_its_title_and_content_alone():
    source = {"type": "metaweb", "pinId": "abc", "tags": ["法务"]}
    note = {"title": "合同", "content": "甲\r\n乙", "createTime": 1767225600000, "secret": "x"}
    document = read(json.dumps(note | {"x-kb-source": source}), ".json")
    assert (document.title, document.text, document.tags) == ("合同", "甲\n乙", ("法务",))
    assert document.origin == Origin("metaweb", pin_id="abc", date="2026-01-01")


def test_a_note_in_html_is_its_text():
    note = {"contentType": "text/html", "content": "<p>Tea <b>keeps</b>.</p><script>x()</script>"}
    assert read(json.dumps(note), ".json").text == "Tea keeps.\n"


def test_escaped_characters_in_other_json_can_be_found():
    text = json.dumps({"name": "合同 🎉", "path": "C:\\u0041"})
    assert read(text, ".json").text == "name: 合同 🎉\npath: C:\\u0041\n"


_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.just("\ud83c"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)
_KEYS = st.sampled_from(["title", "contentType", "createTime", "tags", "x-kb-source"])


@given(st.dictionaries(_KEYS, _VALUES))
def test_a_note_is_read_whatever_its_other_keys_hold(keys):
    assert (
        read(json.dumps({"title": ""} | keys | {"content": "Tea"}), ".json").text.strip() == "Tea"
    )


@pytest.mark.parametrize(
    ("text", "suffix", "code", "setting"),
    [
        ("x" * 1_100_000, ".txt", "too_large", "limits.text_mb"),
        ("[" * 100_000, ".json", "too_deep", "limits.nesting"),
        ("<div>" * 100_000, ".html", "too_deep", "limits.nesting"),
        ("<blockquote>" * 300 + "x", ".html", "too_deep", "limits.nesting"),
    ],
    ids=["size", "json", "divs", "quotations"],
)
def test_a_refusal_names_its_limit(text, suffix, code, setting):
    error = refusal(text, suffix, text_mb=1)
    assert error.code == code
    assert setting in error.message


def test_brackets_in_strings_are_no_nesting():
    text = json.dumps({"a": "[" * 1000})
    assert read(text, ".json").text == f"a: {'[' * 1000}\n"


def test_an_unsupported_file_is_told_what_to_do():
    assert unsupported("raw/REPORT.PDF") is None
    assert unsupported("raw/a.ppt") == ".ppt files are not supported. Save it as .pptx."
    assert "no extension" in unsupported("raw/v1.2/LICENSE")

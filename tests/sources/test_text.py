"""Bytes to text, and front matter."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.sources.document import SourceError
from rawikid.sources.text import decode, decoded, self_describing
from rawikid.text.markdown.front_matter import split_front_matter

ENGLISH = "# Returns\n\nOrders may be returned within 30 days of delivery.\n"
SIMPLIFIED = "# 采购合同\n\n签订合同之前，双方应当确认违约责任。逾期交货的，每日支付违约金。\n"
TRADITIONAL = "# 採購合約\n\n簽訂合約之前，雙方應當確認違約責任。逾期交貨的，每日支付違約金。\n"
POLISH = "Zażółć gęślą jaźń. Żółw je sałatę i śpi pod łóżkiem przez cały dzień.\n"
SAVED = [
    *(
        (text, encoding)
        for text in (ENGLISH, SIMPLIFIED)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    ),
    (SIMPLIFIED, "gbk"),
    (SIMPLIFIED, "gb18030"),
    ("品名,单价\n西湖龙井,128\n普洱熟茶,86\n", "gbk"),
    ("# tar\n\n> 归档。\n\n- 解压：\n\n`tar {{[-x|--extract]}} {{路径/到/文件}}`\n", "gbk"),
    (TRADITIONAL, "big5"),
    (POLISH, "cp1250"),
    ("Příliš žluťoučký kůň úpěl ďábelské ódy. Smlouva končí v březnu.\n", "cp1250"),
    ("契約を結ぶ前に、双方は違約の責任を確認しなければなりません。\n", "shift_jis"),
    ("계약을 체결하기 전에 양측은 위약 책임을 확인해야 합니다.\n", "euc_kr"),
    ("Перед подписанием договора стороны подтверждают ответственность.\n", "cp1251"),
    ("Le café est servi à côté de la crème brûlée, dès l’été.\n", "cp1252"),
    ("Green tea brews at 80 °C – “never boiling” – and costs €12.\n", "cp1252"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "encoding"), SAVED)
def test_a_text_reads_the_same_however_it_was_saved(text, encoding, line_end):
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


def test_utf_8_that_is_cut_inside_its_last_character_loses_only_that():
    assert decoded(SIMPLIFIED.encode()[:-2]) == (SIMPLIFIED[:-2] + "\ufffd", None)


@pytest.mark.parametrize("text", [SIMPLIFIED, POLISH, POLISH * 20])
def test_utf_8_with_a_stray_byte_is_never_misread_without_a_warning(text):
    read, encoding = decoded(text.encode() + b"\xe9 " + text.encode())
    assert read.startswith(text) or not encoding.sure


@pytest.mark.parametrize("charset", ["ISO-8859-2", "windows-1250", "utf-16-be"])
def test_a_text_keeps_the_charset_that_its_server_named(charset):
    assert decode(self_describing("Żółw".encode(charset), charset)) == "Żółw"


def test_rows_that_control_characters_part_are_text():
    assert decode(b"1\x01tea\x0212\x1e" * 50).count("tea") == 50


@pytest.mark.parametrize(
    "data",
    [
        bytes(range(256)) * 8,
        bytes(range(1, 128)) * 8,
        b"A readable start.\n" * 15_000 + random.Random(1).randbytes(400_000),
    ],
    ids=["any", "ascii", "after text"],
)
def test_what_is_no_text_is_refused(data):
    with pytest.raises(SourceError) as raised:
        decode(data)
    assert raised.value.code == "not_text"


def test_front_matter_that_is_no_yaml_keeps_its_other_keys():
    text = "---\ntitle: KB: Something\ntags: [a, b]\n---\nBody"
    values, body = split_front_matter(text)
    assert (values, text[body:]) == ({"title": "KB: Something", "tags": ["a", "b"]}, "Body")


def test_prose_between_two_rules_is_no_front_matter():
    assert split_front_matter("---\nJust a sentence.\n---\nMore.") == ({}, 0)


@given(st.text("-:[]{}&*!|>'\"\n #a?%"))
def test_any_front_matter_leaves_the_body_whole(block):
    text = f"---\n{block}\n---\nBody"
    assert text[split_front_matter(text)[1] :].endswith("Body")

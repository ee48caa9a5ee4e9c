"""Each format as its own program saves it: whole, damaged and too large."""

import random
from pathlib import Path

import pytest

from rawikid.sources.document import SourceError
from tests.sources.samples import archive, read, read_saved, refusal, saved

RATES = """\
| Region | City | Limit / Staff | Limit / Manager |
| --- | --- | --- | --- |
| North | Aldport | 80 | 120 |
| North | Brimley | 85 | 125 |
"""
TERMS = f"""\
## Terms

| Item | Value |
| --- | --- |
| Deposit | $1,250.50 |
| Weight | 12 kg |
| Hours | 36:00 |
| Due | 2026-03-09 |
| Interest | 4.5% |
| Postcode | 00501 |
| Share | 3/4 |
| Total | 2,501.00 |
| Notice | ~~60~~ 30 days |
| Volume | 10³ |
| 房间 | ~~B12~~ |

> B2: Paid in March.

## Rates

Hotel allowance

{RATES}"""
NOTICE = "The notice period is ~~60~~ 30 days."
BOXED = ["lease.doc", "lease.rtf", "lease.odt", "lease.mhtml", "terms.xls", "terms.ods", "talk.odp"]
ALL = [*BOXED, "lease.eml", "harvest.ipynb", "office.mbox"]


@pytest.mark.parametrize("suffix", ["odt", "doc", "docx", "rtf", "mhtml", "pdf"])
def test_a_text_reads_the_same_in_each_format(suffix):
    text = read_saved(f"lease.{suffix}").text
    parts = [NOTICE, "10³ litres of H₂O.", "is 500 euros.", "租金每月一日支付。", "- Keys are at"]
    assert [part for part in parts if part not in text] == []
    assert text.endswith(RATES) or suffix == "pdf"


@pytest.mark.parametrize("suffix", ["xls", "ods", "xlsx"])
def test_a_workbook_reads_the_same_in_each_format(suffix):
    assert read_saved(f"terms.{suffix}").text == TERMS


@pytest.mark.parametrize("suffix", ["odp", "pptx"])
def test_a_deck_reads_the_same_in_each_format(suffix):
    deck = read_saved(f"talk.{suffix}")
    assert deck.text[: deck.pages[1]] == f"## Lease\n\n{NOTICE}\n\nSpeak slowly.\n\n"
    assert deck.text[deck.pages[1] :] == "The cellar holds 10³ litres.\n\n"


def test_equations_read_the_same_in_opendocument_as_in_word():
    assert read_saved("maths.odt").text == read_saved("reported/maths.docx").text


def test_a_message_gives_its_subject_day_people_and_body():
    message = read_saved("lease.eml")
    assert (message.title, message.date) == ("租约 Lease", "2026-03-02")
    fields = ["From: 房东 <office@example.com>", "To: tenants@example.com", "Date: 2026-03-02"]
    assert "\n\n".join([*fields, "Attachments: lease.pdf"]) in message.text
    assert message.text.endswith(f"{NOTICE}\n")


def test_a_mailbox_gives_each_message_in_its_own_encoding():
    _, first, second = read_saved("office.mbox").text.split("## ")
    assert first.endswith("Keys are at the desk.\n\nFrom Monday on, it opens at 9:00.\n\n")
    assert second.endswith("> Keys are at the desk.\n\n租金每月一日支付。\n")


def test_a_notebook_gives_its_text_code_and_results():
    notebook = read_saved("harvest.ipynb")
    assert notebook.title == "Harvest"
    for printed in ("340 / 2", "Crates: 1360", "170.0", "ZeroDivisionError: division by zero"):
        assert f"```\n{printed}\n```" in notebook.text


@pytest.mark.parametrize("suffix", [".xls", ".doc"])
def test_a_web_page_under_an_office_name_is_read(suffix):
    assert "| Tea | 12 |" in read("<table><tr><td>A<td>B<tr><td>Tea<td>12</table>", suffix).text


@pytest.mark.parametrize("name", [*BOXED, "lease.eml", "harvest.ipynb"])
def test_a_file_that_is_cut_off_is_refused(name):
    data = saved(name)
    assert refusal(data[: len(data) // 2 + 1], Path(name).suffix).code == "truncated"


@pytest.mark.parametrize("name", ALL)
def test_junk_is_refused_and_a_few_wrong_bytes_crash_nothing(name):
    chance, suffix = random.Random(1), Path(name).suffix
    assert refusal(chance.randbytes(2048), suffix).code in ("damaged", "not_text")
    for _ in range(10):
        data = bytearray(saved(name))
        for place in chance.sample(range(len(data)), 8):
            data[place] = chance.randrange(256)
        try:
            read(bytes(data), suffix).text.encode()
        except SourceError as error:
            assert error.code in ("damaged", "truncated", "not_text", "too_large")


@pytest.mark.parametrize("name", ALL)
def test_text_past_the_limit_is_refused_by_its_setting(name):
    error = refusal(saved(name), Path(name).suffix, text_mb=0)
    assert (error.code, "limits.text_mb" in error.message) == ("too_large", True)


def test_a_cell_that_is_repeated_without_end_is_refused_unexpanded():
    cell = '<table-cell t:number-columns-repeated="1000"><p>tea</p></table-cell>'
    row = f'<table-row t:number-rows-repeated="1000000000">{cell}</table-row>'
    sheet = f'<table xmlns:t="t">{row}</table>'
    book = archive({"content.xml": f"<a><body><spreadsheet>{sheet}</spreadsheet></body></a>"})
    assert refusal(book, ".ods").code == "too_large"

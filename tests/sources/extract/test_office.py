"""Word, Excel, PowerPoint and EPUB."""

import datetime
import io

import openpyxl
import pytest
from openpyxl.comments import Comment

from tests.sources.samples import archive, docx, epub, pptx, read, refusal, shape
from tests.sources.samples import word_paragraph as p


def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "价格"
    sheet.append(["品名", "日期", "折扣", "编号", "单价"])
    sheet.append([])
    sheet.append(["龙井", datetime.date(2026, 1, 5), 0.15, 7, 0.1 + 0.2])
    sheet["C3"].number_format, sheet["D3"].number_format = "0%", "000"
    sheet["A3"].comment = Comment("明前茶", "")
    book.create_sheet("Empty")
    book.save(stream := io.BytesIO())
    return stream.getvalue()


SAMPLES = {
    ".docx": docx(p("Tea")),
    ".xlsx": workbook(),
    ".pptx": pptx([shape("Tea")]),
    ".epub": epub("Tea", ["<p>Tea</p>"]),
}


def test_word_gives_notes_comments_text_boxes_tables_and_headers():
    box = f"<w:txbxContent>{p('In a box.')}</w:txbxContent>"
    attached = (
        '<w:r><w:footnoteReference w:id="2"/><w:commentReference w:id="0"/></w:r>'
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    )
    rows = (f"<w:tr><w:tc>{p(a)}</w:tc><w:tc>{p(b)}</w:tc></w:tr>" for a, b in ("AB", "12"))
    data = docx(
        p("Terms", '<w:pStyle w:val="Heading1"/>')
        + p("Body.", more=attached)
        + f"<w:tbl>{''.join(rows)}</w:tbl>",
        footnotes=f'<w:footnote w:id="2">{p("A footnote.")}</w:footnote>',
        comments=f'<w:comment w:id="0">{p("A comment.")}</w:comment>',
        header=p("A header."),
    )
    document = read(data, ".DOCX")
    assert document.title == "Terms"
    assert document.text.split("\n\n") == [
        "# Terms",
        "Body.",
        "A footnote.",
        "> A comment.",
        "In a box.",
        "| A | B |\n| --- | --- |\n| 1 | 2 |",
        "A header.\n",
    ]


def test_word_gives_the_text_as_it_stands_after_tracked_changes():
    changes = "<w:del><w:r><w:t>30</w:t></w:r></w:del><w:ins><w:r><w:t>60</w:t></w:r></w:ins>"
    assert read(docx(p("Days: ", more=changes)), ".docx").text == "Days: 60\n"


def test_word_numbers_its_clauses_as_it_shows_them():
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="10"/>'
        '<w:numFmt w:val="chineseCounting"/><w:lvlText w:val="第%1条"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    numbered = '<w:numPr><w:numId w:val="1"/></w:numPr>'
    data = docx(p("交货", numbered) + p("付款", numbered), numbering=numbering)
    assert read(data, ".docx").text == "第十条 交货\n\n第十一条 付款\n"


def test_a_workbook_gives_values_as_excel_shows_them():
    assert read(workbook(), ".xlsx").text == (
        "## 价格\n\n| 品名 | 日期 | 折扣 | 编号 | 单价 |\n| --- | --- | --- | --- | --- |\n"
        "| 龙井 | 2026-01-05 | 15% | 007 | 0.3 |\n\n> A3: 明前茶\n"
    )


def test_each_slide_is_a_page_in_the_order_of_the_deck():
    slides = [
        shape("Body") + shape("Plan", "title") + shape("1", "sldNum"),
        "",
        f"<p:grpSp>{shape('Grouped')}</p:grpSp>",
    ]
    document = read(pptx(slides, notes=shape("Say hello")), ".pptx")
    assert (document.title, document.text) == (
        "Plan",
        "## Plan\n\nBody\n\nSay hello\n\nGrouped\n\n",
    )
    assert [document.page_at(document.text.index(word)) for word in ("Say", "Grouped")] == [1, 3]


def test_a_book_gives_its_chapters_in_reading_order():
    document = read(epub("茶经", ["<h1>一之源</h1><p>茶者。</p>", "<p>二之具。</p>"]), ".epub")
    assert (document.title, document.text) == ("茶经", "# 一之源\n\n茶者。\n\n二之具。\n")


def test_a_locked_file_is_named_as_such():
    locked = {"META-INF/encryption.xml": '<e><CipherReference URI="b/part%200.xhtml"/></e>'}
    office = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")
    assert refusal(epub("A", ["x"], locked), ".epub").code == "password_protected"
    assert refusal(office, ".docx").code == "password_protected"


@pytest.mark.parametrize("suffix", SAMPLES)
def test_a_file_that_is_not_whole_is_named_as_such(suffix):
    assert refusal(SAMPLES[suffix][:-40], suffix).code == "truncated"
    assert refusal("Not found", suffix).code == "damaged"
    assert refusal(archive({"a.txt": "x"}), suffix).code == "damaged"


def test_a_file_that_unpacks_past_the_limit_is_refused():
    error = refusal(docx(" " * 2_000_000), ".docx", unpacked_mb=1)
    assert (error.code, "limits.unpacked_mb" in error.message) == ("too_large", True)


@pytest.mark.parametrize("depth", [300, 5000])
def test_a_file_that_nests_past_the_limit_is_refused(depth):
    assert refusal(docx("<w:sdt>" * depth + "</w:sdt>" * depth), ".docx").code == "too_deep"


def test_an_entity_brings_in_no_other_file(tmp_path):
    (tmp_path / "other").write_text("private")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    data = archive({"word/document.xml": f"{entity}<d><p><t>Tea &e;</t></p></d>"})
    assert read(data, ".docx").text == "Tea\n"

"""Formatting that carries meaning: struck, raised, hidden, merged, or set in columns."""

import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.sources.extract.runs import APART, Look, written
from rawikid.text.markdown.struck import without_struck
from tests.sources.samples import docx, epub, pdf, pdf_line, pdf_lines, read, read_saved


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("lease.docx", ["is ~~60~~ 30 days.", "~~Tenants may keep dogs in the flat.~~"]),
        ("gym.html", ["~~50~~ 40 euros", "~~The sauna", "~~Towels are", "~~Parking is"]),
        ("rooms.xlsx", ["| ~~Pottery~~ | ~~B12~~ |\n| Pottery | C7 |"]),
        ("maths.docx", ["3/4 litre", "is (a+b)/2 in", "√(a²+b²)", "P(1+r)^n after"]),
        ("terms.xlsx", ["| $1,250.50 |", "| 12 kg |", "| 36:00 |", "| ¥3,200 |", "| 00501 |"]),
        (
            "rates.xlsx",
            [
                "Hotel allowance 2026\n\n| Region | City | Nightly limit / Staff | Nightly",
                "| North | Corvale | 90 | 130 |",
                "| South | Eastwick | 65 | 100 |",
            ],
        ),
    ],
)
def test_a_file_gives_the_values_that_its_reader_sees(name, parts):
    text = read_saved(f"reported/{name}").text
    assert [part for part in parts if part not in text] == []


@pytest.mark.parametrize("drawn", ["by-column", "by-row", "right-first"])
def test_two_columns_are_two_paragraphs_however_they_are_drawn(drawn):
    title, left, right = read_saved(f"reported/{drawn}.pdf").text.strip().split("\n\n")
    assert title == "# Farm report"
    assert (left[:11], left[-15:]) == ("The orchard", "through summer.")
    assert (right[:9], right[-16:]) == ("The dairy", "the cooperative.")


def test_a_short_line_under_both_columns_stays_last():
    lines = [
        "The trees stand on a slope and",
        "are pruned in each spring when",
        "the days are dry.",
    ]
    right = "".join(pdf_line(text, row, left=320) for row, text in enumerate(lines))
    text = read(pdf(pdf_lines(*lines) + right + pdf_line("Signed in May.", 5)), ".pdf").text
    assert text.endswith("Signed in May.\n")


@pytest.mark.parametrize("unseen", ["1 g", "3 Tr"])
def test_what_a_pdf_does_not_show_joins_no_number(unseen):
    page = f"BT /Latin 11 Tf 72 700 Td (It costs ) Tj {unseen} (9) Tj 0 g 0 Tr (50 euros.) Tj ET"
    assert " 50 euros." in read(pdf(page), ".pdf").text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('Fee <span style="font-size:0">9</span>50', "Fee 50"),
        ('Fee <span style="opacity: 0">9</span>50', "Fee 50"),
        ('Fee <span style="opacity: 0.5">9</span>50', "Fee 950"),
        ('Fee <span style="color:#FFF">9</span>50', "Fee 9 50"),
        ("<style>em.x{display:none}</style>Fee <em class=x>9</em>50", "Fee 50"),
        ("<style>.old{text-decoration:line-through}</style><b class=old>6</b>3", "~~6~~ 3"),
        ('5<span style="display:block">6</span>7', "5 6 7"),
        ('<div style="display:flex"><span>60</span><span>30</span></div>', "60 30"),
        ('10<span style="position:relative;top:-.5em">3</span>', "10 3"),
        ('<span style="float:left;margin-right:2px">T</span>he end', "The end"),
        ("x<sup>n+1</sup>, CO<sub>2</sub>, 5<sup>th</sup>", "x^(n+1), CO₂, 5th"),
        ("<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups", "1 1/2 cups"),
        ("~~not struck~~", "\\~\\~not struck\\~\\~"),
    ],
)
def test_nothing_on_a_page_fuses_with_its_neighbour(markup, text):
    assert read(markup, ".html").text == text + "\n"


def test_the_style_sheets_that_a_book_or_a_saved_page_holds_count():
    sheet, markup = ".a{vertical-align:super}", '<p>10<span class="a">3</span> litres</p>'
    listed = '<package><item id="c" href="c.xhtml"/><item id="s" href="s.css"/><itemref idref="c"/>'
    parts = {"b/book.opf": f"{listed}</package>", "b/c.xhtml": markup, "b/s.css": sheet}
    page = (
        'Content-Type: multipart/related; boundary="b"\n\n'
        f"--b\nContent-Type: text/html\n\n{markup}\n--b\nContent-Type: text/css\n\n{sheet}\n--b--\n"
    )
    assert read(epub("", [], parts), ".epub").text == read(page, ".mhtml").text == "10³ litres\n"


@pytest.mark.parametrize(
    ("between", "text"),
    [
        ('<w:footnoteReference w:id="1"/>', "12 34"),
        ("<w:rPr><w:vanish/></w:rPr><w:t>9</w:t>", "1234"),
        ('<w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>9</w:t>', "12 9 34"),
        ('<w:rPr><w:strike w:val="0"/></w:rPr><w:t>9</w:t>', "12934"),
        ('<w:sym w:font="Symbol" w:char="F0B4"/>', "12×34"),
    ],
)
def test_nothing_in_word_fuses_with_its_neighbour(between, text):
    body = f"<w:p><w:r><w:t>12</w:t></w:r><w:r>{between}</w:r><w:r><w:t>34</w:t></w:r></w:p>"
    assert read(docx(body), ".docx").text == text + "\n"


def test_cells_are_shown_in_their_formats():
    cases = [
        (-5, "#,##0;(#,##0)", "(5)"),
        (12, '[$-804]0"元"', "12元"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (1.5, "# ?/?", "1 1/2"),
        (13812345678, "000-0000-0000", "138-1234-5678"),
        (datetime.time(9, 30), "h:mm AM/PM", "9:30 AM"),
        (datetime.datetime(2026, 3, 1), "mmm yyyy", "2026-03"),
        (datetime.datetime(2026, 3, 1, 9, 5), "dd/mm/yyyy", "2026-03-01"),
        (datetime.datetime(2026, 3, 1, 9, 5), "d/m/yy h:mm", "2026-03-01 09:05:00"),
    ]
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row, (value, form, _) in enumerate(cases, 1):
        book.active.cell(row, 1, value).number_format = form
    book.save(stream)
    lines = read(stream.getvalue(), ".xlsx").text.splitlines()[2:]
    assert [line[2:-2] for line in lines if "---" not in line] == [shown for *_, shown in cases]


def test_a_chat_export_reads_as_its_messages():
    inner = json.dumps({"text": "合同\n30 days"})
    messages = [{"from": "A", "text": 'Rent:\n900\t"net"'}, {"from": "B", "body": inner}]
    assert read(json.dumps({"messages": messages}), ".json").text == (
        'messages:\n- from: A\n  text: Rent:\n  900 "net"\n'
        "- from: B\n  body:\n  - text: 合同\n    30 days\n"
    )
    assert read('{"a": 1.50}\n{"a": 2}\n', ".jsonl").text == "- a: 1.50\n- a: 2\n"


_LOOKS = st.builds(
    Look, st.booleans(), st.booleans(), st.sampled_from(["", "raised", "lowered"]), st.booleans()
)


@given(st.lists(st.tuples(st.text(f"12 {APART}", max_size=3), _LOOKS), max_size=6))
def test_the_plain_digits_that_stand_are_those_neither_struck_nor_hidden(runs):
    standing = without_struck(written((text, look) for text, look in runs if not look.shift))
    seen = (text for text, look in runs if not (look.struck or look.hidden or look.shift))
    assert list(filter(str.isdigit, standing)) == list(filter(str.isdigit, "".join(seen)))
    assert APART not in written(runs)

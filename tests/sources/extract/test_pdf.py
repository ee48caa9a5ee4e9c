"""PDFs, scans and pictures."""

import io
import sys

import pypdfium2
import pytest

from rawikid.sources.extract import ocr
from tests.sources.samples import SCANNED_PAGE, pdf, pdf_line, pdf_lines, read, read_saved, refusal

needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="the ocr extra is not installed")
FULL_LINE = "Every order that leaves our warehouse is packed by hand, and it is"


@pytest.fixture
def without_ocr(monkeypatch):
    for module in ("rapidocr", "PIL"):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "rawikid.sources.extract.image", raising=False)


def test_a_pdf_gives_its_title_paragraphs_and_pages():
    first = pdf_line("Returns", 0, size=20) + pdf_lines(FULL_LINE, "insured.", row=3)
    document = read(pdf(first, "", pdf_lines("Refunds take five days.")), ".PDF")
    assert document.title == "Returns"
    assert document.text == f"# Returns\n\n{FULL_LINE} insured.\n\nRefunds take five days.\n"
    assert [document.page_at(document.text.index(word)) for word in ("Every", "Refunds")] == [1, 3]


@pytest.mark.parametrize(
    ("lines", "whole"),
    [
        (["Customers may return any order within thirty days of the deliv-", "ery."], "delivery."),
        (["Customers may return any order that was bought from a well-", "known shop."], "l-kn"),
        (["签订合同之前双方应当逐条确认交货期限付款方式以及违", "约责任。"], "违约责任。"),
    ],
)
def test_a_word_that_is_broken_across_lines_is_whole(lines, whole):
    assert whole in read(pdf(pdf_lines(*lines)), ".pdf").text


def test_a_sentence_goes_on_across_pages_without_their_headers_and_numbers():
    bodies = [(FULL_LINE, FULL_LINE), ("insured in full.", "Ask us."), ("Last page.", "The end.")]
    pages = (
        pdf_line("Cloudpeak terms of sale", -3) + pdf_lines(*body) + pdf_line(str(n), 48, left=300)
        for n, body in enumerate(bodies, 1)
    )
    document = read(pdf(*pages), ".pdf")
    assert "and it is insured in full." in document.text
    assert document.page_at(document.text.index("insured")) == 2
    assert document.text.count("Cloudpeak") == 1
    assert not any(map(str.isdigit, document.text))


def test_columns_of_values_become_a_table():
    rows = [("Tea", "Price"), ("Longjing", "128"), ("Pu-erh", "86")]
    page = "".join(pdf_line(a, n) + pdf_line(b, n, left=300) for n, (a, b) in enumerate(rows))
    assert "| Longjing | 128 |" in read(pdf(page), ".pdf").text


def one_by_one(text, left, top, step):
    """Each character drawn by itself, `step` from the one before."""
    # Outlined, since PDFium drops a lone glyph without width where no font has Chinese.
    return "2 Tr " + "".join(
        f"BT /Han 12 Tf {left + step[0] * n} {top + step[1] * n} Td "
        f"<{character.encode('utf-16-be').hex()}> Tj ET\n"
        for n, character in enumerate(text)
    )


def test_vertical_text_is_read_in_whole_sentences():
    columns = ["本馆每位读者最多可以借阅十二册图", "书，借期为二十八天。"]
    page = "".join(one_by_one(text, 500 - 20 * n, 700, (0, -12)) for n, text in enumerate(columns))
    assert read(pdf(page), ".pdf").text == "".join(columns) + "\n"


def test_arabic_is_in_the_order_in_which_it_is_read():
    document = read_saved("reported/museum-ar.pdf")
    assert document.title == "دليل زيارة المتحف"
    assert "يفتح المتحف أبوابه من الساعة 9 صباحا حتى الساعة 17 مساء." in document.text


def test_letters_that_are_drawn_one_by_one_are_words():
    assert "| Sycamore | 118 | 37 | 382 |" in read_saved("reported/saplings.pdf").text


def test_a_slanted_double_f_keeps_both_letters():
    places = {"e": 72, "f": 76.9, "f ": 79.8, "ect": 82.9}
    page = "".join(f"BT /Slanted 11 Tf {x} 700 Td ({s.strip()}) Tj ET " for s, x in places.items())
    assert read(pdf(page), ".pdf").text == "effect\n"


def test_a_form_gives_each_value_at_its_label():
    def box(name, state, left, bottom):
        return (
            f"/FT /Btn /T ({name}) /V /{state} /AS /{state} /AP << /N << /Yes 4 0 R >> >> "
            f"/Rect [{left} {bottom} {left + 12} {bottom + 12}]"
        )

    page = pdf_line("Plot name: ________", 0) + pdf_line("Soil", 2)
    page += pdf_line("A shed", 4, left=90) + pdf_line("Bees", 4, left=220) + pdf_line("Remarks", 8)
    widgets = [
        "/FT /Tx /T (a) /V (Quince Corner) /Rect [130 716 400 732]",
        "/FT /Ch /Ff 131072 /T (b) /Opt [[(1) (Loam)] [(2) (Clay)]] /V (2) /Rect [130 688 400 704]",
        box("c", "Yes", 72, 662),
        box("d", "Off", 202, 662),
        "/FT /Tx /T (e) /V (None so far) /Rect [72 560 400 602]",
        "/FT /Tx /T (f) /TU (Phone) /V (555) /Rect [72 100 400 116]",
        "/FT /Tx /F 2 /T (g) /V (Hidden) /Rect [72 200 400 216]",
    ]
    assert read(pdf(page, widgets=widgets), ".pdf").text.strip().split("\n\n") == [
        "Plot name: Quince Corner",
        "Soil: Clay",
        "- [x] A shed",
        "- [ ] Bees",
        "Remarks: None so far",
        "Phone: 555",
    ]


def test_a_form_is_named_by_its_entry_and_not_by_its_letterhead():
    page = pdf_line("OFFICE OF COMPANIES", 0, size=22) + pdf_line("Northmill Ltd.", 4, size=16)
    page += pdf_lines("(Name of the company)", row=5) + pdf_lines(
        "Leeds", "(Town of its seat)", row=8
    )
    page += pdf_lines("555 0100", "(Telephone number)", row=12) + pdf_lines(FULL_LINE, row=16)
    document = read(pdf(page), ".pdf")
    assert document.title == "Northmill Ltd."
    assert document.text.startswith("OFFICE OF COMPANIES\n\n# Northmill Ltd.\n")


@pytest.mark.parametrize(("size", "left"), [(22, 300), (16, 72)])
def test_a_remark_near_the_letterhead_does_not_make_it_an_entry(size, left):
    page = pdf_line("FORM 7", 0, size=size, left=left) + pdf_line("(Tick one box)", 2)
    page += pdf_line("Northmill Ltd.", 4, size=16) + pdf_line("(Name of the company)", 5)
    page += pdf_lines("Leeds", "(Town of its seat)", row=8) + pdf_lines(FULL_LINE, row=16)
    assert read(pdf(page), ".pdf").title == "Northmill Ltd."


def test_small_print_above_a_table_is_no_footnote():
    page = pdf_lines(*[FULL_LINE] * 3) + pdf_line("(in tonnes)", 5, size=8)
    rows = [("Crop", "2023", "2024"), ("Rye", "12", "14"), ("Oats", "7", "9"), ("Hay", "3", "5")]
    for number, row in enumerate(rows, 7):
        page += "".join(pdf_line(cell, number, 8, 72 + 150 * at) for at, cell in enumerate(row))
    text = read(pdf(page), ".pdf").text
    assert text.index("(in tonnes)") < text.index("| Rye | 12 | 14 |")


def test_a_unit_below_each_page_s_heading_is_no_running_header():
    body = pdf_lines(FULL_LINE, FULL_LINE, "That is all.", row=5)
    pages = (pdf_lines(crop, "(in tonnes)") + body for crop in ("Rye", "Oats", "Hay"))
    assert read(pdf(*pages), ".pdf").text.count("(in tonnes)") == 3


def test_a_numbered_heading_may_end_in_a_stop():
    page = pdf_line("Item 2. Mills.", 0, size=14) + pdf_lines(FULL_LINE, FULL_LINE, row=2)
    assert read(pdf(page), ".pdf").text.startswith("# Item 2. Mills.\n")


def test_large_print_in_the_middle_of_the_text_is_no_title():
    page = pdf_lines(*[FULL_LINE] * 12) + pdf_line("Packed by hand", 15, size=20)
    assert read(pdf(page), ".pdf").title == ""


def test_a_pdf_that_cannot_be_read_says_why():
    key = "ab" * 32
    lock = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    assert refusal(pdf(pdf_lines("Tea"), trailer=lock), ".pdf").code == "password_protected"
    assert refusal(pdf(pdf_lines("Tea"))[:-60], ".pdf").code == "truncated"
    assert refusal("<html>Not found</html>", ".pdf").code == "damaged"


@pytest.mark.parametrize(("data", "suffix"), [(pdf(SCANNED_PAGE), ".pdf"), (b"\x89PNG", ".png")])
def test_without_ocr_a_scan_fails_with_the_install_command(without_ocr, data, suffix):
    error = refusal(data, suffix)
    assert error.code == "dependency_missing"
    assert "pip install" in error.message


def test_without_ocr_a_cover_picture_does_not_cost_the_text(without_ocr):
    data = pdf(SCANNED_PAGE, pdf_lines(*[FULL_LINE] * 5))
    assert FULL_LINE in read(data, ".pdf").text and read(data, ".pdf").unread_pages == 1


@needs_ocr
@pytest.mark.parametrize("kind", ["pdf", "png"])
def test_with_ocr_a_scan_is_read(kind):
    page = pypdfium2.PdfDocument(pdf(pdf_line("Invoice number 2041", 0, size=24)))[0]
    page.render(scale=2, crop=(50, 500, 290, 20)).to_pil().save(scan := io.BytesIO(), kind)
    assert "Invoice number 2041" in read(scan.getvalue(), f".{kind}").text


@needs_ocr
def test_a_damaged_picture_is_named_as_such():
    assert refusal("Not found", ".jpg").code == "damaged"

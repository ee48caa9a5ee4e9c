"""PDFs, scans and pictures."""

import io
import sys

import pypdfium2
import pytest

from rawikid.sources.extract import ocr
from tests.sources.samples import SCANNED_PAGE, pdf, pdf_line, pdf_lines, read, refusal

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
    assert FULL_LINE in read(data, ".pdf").text


@needs_ocr
@pytest.mark.parametrize("kind", ["pdf", "png"])
def test_with_ocr_a_scan_is_read(kind):
    page = pypdfium2.PdfDocument(pdf(pdf_line("Invoice number 2041", 0, size=24)))[0]
    page.render(scale=2, crop=(50, 500, 290, 20)).to_pil().save(scan := io.BytesIO(), kind)
    assert "Invoice number 2041" in read(scan.getvalue(), f".{kind}").text


@needs_ocr
def test_a_damaged_picture_is_named_as_such():
    assert refusal("Not found", ".jpg").code == "damaged"

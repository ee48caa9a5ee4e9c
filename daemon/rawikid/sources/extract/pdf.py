"""PDFs, page by page. A page that is only a picture goes to OCR."""

import re
from typing import Any

import msgspec
import pypdfium2
import pypdfium2.raw as pdfium

from rawikid.settings import Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import ocr
from rawikid.sources.extract.layout.lines import Page, weight
from rawikid.sources.extract.layout.reflow import reflow
from rawikid.sources.extract.metadata import title_from
from rawikid.sources.extract.pdf_forms import with_annotations
from rawikid.sources.extract.pdf_lines import page_lines
from rawikid.sources.extract.pdf_rules import drawn_rules
from rawikid.sources.extract.refusals import check_size, cut_off, password_protected

_HEADER_REACH = 1024
# A scanner's stamp or a page number is shorter than this, on a picture with this share of the page.
_LONGEST_STAMP = 50
_SCAN_COVER = 0.5
# Text that was turned into outlines has a path for each word or letter; a blank form has fewer.
_FEWEST_OUTLINES = 200
# With fewer characters for each page, what is not scanned is a cover sheet.
_THIN_TEXT = 100
_NO_REAL_TITLE = re.compile(
    r"\.\w{2,4}$|^microsoft |^untitled|^powerpoint|^slide \d|^[\W\d]*$", re.I
)


def extract(data: bytes, limits: Limits) -> Document:
    with _open(data) as pdf:
        pdf.init_forms()
        pages, rules, scanned, length = [], [], [], 0
        for number in range(len(pdf)):
            page = pdf[number]
            lines, ruled = page_lines(page, list(drawn_rules(page)))
            rules.append(ruled)
            if _is_scan(page, _length(lines)):
                scanned.append(number)
            pages.append(with_annotations(lines, page))
            length += _length(lines)
            check_size("The text", length, "text_mb", limits)
            page.close()
        is_mostly_scans = len(scanned) * 2 >= len(pages) and length < _THIN_TEXT * len(pages)
        if is_mostly_scans or ocr.is_installed():
            for number in scanned:
                pages[number] = max(pages[number], _recognised(pdf[number]), key=_length)
            scanned = []
        stated = title_from(pdf.get_metadata_value("Title"))
    document = msgspec.structs.replace(reflow(pages, rules), unread_pages=len(scanned))
    if document.title or _NO_REAL_TITLE.search(stated):
        return document
    return msgspec.structs.replace(document, title=stated)


def _open(data: bytes) -> Any:
    if b"%PDF-" not in data[:_HEADER_REACH]:
        raise SourceError("damaged", "The file is no PDF, whatever its extension says.")
    # PDFium reads what it can of a cut-off file, and the lost pages would go unnoticed.
    end = data.rfind(b"%%EOF")
    if end < 0 or b" obj" in data[end:]:
        raise cut_off()
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise password_protected() from None
        raise SourceError("damaged", "The PDF is damaged. Copy or export it again.") from None


def _length(lines: Page) -> int:
    return sum(map(weight, lines))


def _is_scan(page: Any, characters: int) -> bool:
    if characters > _LONGEST_STAMP:
        return False
    objects = list(page.get_objects())
    pictures = [one.get_bounds() for one in objects if one.type == pdfium.FPDF_PAGEOBJ_IMAGE]
    if not characters:
        return bool(pictures) or len(objects) >= _FEWEST_OUTLINES
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return bool(covered >= _SCAN_COVER * page.get_width() * page.get_height())


def _recognised(page: Any) -> Page:
    ocr.require()
    longest = max(page.get_size())
    scale = ocr.LONGEST_SIDE / longest
    return ocr.picture_lines(page.render(scale=scale).to_pil(), scale)

"""Word documents of before 2007."""

import office_oxide

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks, compound, docx
from rawikid.sources.extract.html_blocks import fragment_blocks
from rawikid.sources.extract.refusals import damaged, password_protected


def extract(data: bytes, limits: Limits) -> Document:
    if data.startswith(b"PK"):
        return docx.extract(data, limits)
    if document := compound.in_disguise(data, limits):
        return document
    try:
        page = office_oxide.Document.from_bytes(data, "doc").to_html()
    except office_oxide.OfficeOxideError as error:
        raise password_protected() if "encrypt" in str(error).lower() else damaged() from None
    return blocks.as_document(fragment_blocks(page, limits))

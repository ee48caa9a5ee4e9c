"""The container of Office files from before 2007, and the other files that bear their names."""

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import html, mail, rtf, xml_sheets
from rawikid.sources.extract.package import COMPOUND_FILE
from rawikid.sources.extract.refusals import cut_off, misnamed

_SECTOR_BYTES = 512
_HEAD_BYTES = 2048


def in_disguise(data: bytes, limits: Limits) -> Document | None:
    """None for a whole container. Many programs export a web page or RTF as .xls or .doc."""
    if data.startswith(COMPOUND_FILE):
        if len(data) % _SECTOR_BYTES:
            raise cut_off()
        return None
    head = data[:_HEAD_BYTES].lower()
    if head.startswith(b"{\\rtf"):
        return rtf.extract(data, limits)
    if b"multipart/related" in head:
        return mail.saved_page(data, limits)
    if b"<html" not in head and xml_sheets.NAMESPACE in head:
        return xml_sheets.extract(data, limits)
    if b"<html" in head or b"<table" in head:
        return html.extract(data, limits)
    raise misnamed()

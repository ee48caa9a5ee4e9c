"""EPUB books: the chapters in reading order."""

from rawikid.settings import Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import blocks
from rawikid.sources.extract.html_blocks import fragment_blocks
from rawikid.sources.extract.metadata import date_from, title_from
from rawikid.sources.extract.package import Package, resolve
from rawikid.sources.text import decode

_ENCRYPTION = "META-INF/encryption.xml"


def extract(data: bytes, limits: Limits) -> Document:
    package = Package(data, limits)
    [main, *_] = (
        root.get("full-path", "")
        for root in package.xml("META-INF/container.xml").iter("{*}rootfile")
    )
    book = package.xml(main)
    parts = {
        item.get("id"): resolve(main, item.get("href", ""))
        for item in book.iter("{*}item")
        if "nav" not in item.get("properties", "").split()
    }
    order = (parts.get(reference.get("idref")) for reference in book.iter("{*}itemref"))
    chapters = [part for part in dict.fromkeys(order) if part]
    if _encrypted(package).intersection(chapters):
        raise SourceError("password_protected", "The book is locked by DRM. Use a copy without it.")
    found = []
    sheets = [
        package.read(part).decode(errors="replace")
        for part in dict.fromkeys(parts.values())
        if part.lower().endswith(".css") and part in package
    ]
    for chapter in chapters:
        found += fragment_blocks(decode(package.read(chapter)), limits, sheets)
    title = title_from(book.findtext(".//{*}title"))
    return blocks.as_document(found, title, date_from(book.findtext(".//{*}date")))


def _encrypted(package: Package) -> set[str]:
    """Books with no DRM have this list too, for their fonts."""
    if _ENCRYPTION not in package:
        return set()
    references = package.xml(_ENCRYPTION).iter("{*}CipherReference")
    return {resolve("", reference.get("URI", "")) for reference in references}

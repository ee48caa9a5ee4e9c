"""The file name of a download."""

import mimetypes
from urllib.parse import unquote, urlsplit

from rawikid.sources.extract import suffix_of, unsupported

_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "application/epub+zip": ".epub",
    "application/x-ndjson": ".jsonl",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/rtf": ".rtf",
    "text/rtf": ".rtf",
    "application/vnd.oasis.opendocument.text": ".odt",
    "application/vnd.oasis.opendocument.spreadsheet": ".ods",
    "application/vnd.oasis.opendocument.presentation": ".odp",
    "image/webp": ".webp",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
}
_PAGE_SUFFIXES = frozenset({".php", ".asp", ".aspx", ".jsp", ".shtml", ".cgi"})


def download_name(url: str, media_type: str, suggested: str, data: bytes) -> str:
    """The server's or the URL's name for a download, with an extension that fits its content."""
    parts = urlsplit(url)
    name = suggested or unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.hostname or ""
    suffix = ".pdf" if data.startswith(b"%PDF-") else _SUFFIXES.get(media_type)
    if suffix is None:
        # Servers call all that they do not know text/plain or octet-stream.
        if media_type.endswith(("/json", "+json")):
            kept = {".jsonl": ".jsonl", ".ndjson": ".jsonl", ".ipynb": ".ipynb"}
            suffix = kept.get(suffix_of(name), ".json")
        elif not unsupported(name):
            return name
        elif media_type.endswith(("/xml", "+xml")) and not media_type.startswith("image/"):
            suffix = ".xml"
        elif not media_type and b"<html" in data[:1024].lower():
            suffix = ".html"
        elif media_type.startswith("text/"):
            suffix = ".txt"
        else:
            return name if suffix_of(name) else name + (mimetypes.guess_extension(media_type) or "")
    is_extension = suffix_of(name) in _PAGE_SUFFIXES or not unsupported(name)
    return (name.rpartition(".")[0] if is_extension else name) + suffix

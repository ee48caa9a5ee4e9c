"""Saving a page or a file under `raw/<topic>/`, as it came, with its origin beside it."""

import datetime
import hashlib
import mimetypes
import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from rawiki.errors import InvalidRequest
from rawiki.protocol.sources import Ingested, Origin
from rawikid.bases.layout import RAW, Layout
from rawikid.settings import Limits
from rawikid.sources.adding import add_source
from rawikid.sources.addresses import is_public
from rawikid.sources.document import SourceError
from rawikid.sources.extract import is_light, read_bytes, suffix_of, unsupported
from rawikid.sources.extract.refusals import check_size
from rawikid.sources.names import file_name

DEFAULT_TOPIC = "imported"
_SKIPPED_CODES = frozenset({"unsupported", "empty"})
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]{0,30}://")
_CREDENTIALS = re.compile(r"\A([^/?#]*//)[^/?#]*@")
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
    "image/webp": ".webp",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
}
_PAGE_SUFFIXES = frozenset({".php", ".asp", ".aspx", ".jsp", ".shtml", ".cgi"})

# Gives the path of a source for each sha256, always in the same dict: what is saved is added to it.
Stored = Callable[[], dict[str, str]]


def ingest(
    layout: Layout,
    target: str,
    *,
    topic: str | None,
    public_only: bool,
    limits: Limits,
    stored: Stored,
) -> Ingested:
    """Save a URL or a local file. What goes wrong with the target itself is in the result."""
    folder = _folder(topic)
    shown = _CREDENTIALS.sub(r"\1", target)
    try:
        if _URL.match(target) and not target.lower().startswith("file:"):
            from rawikid.sources.fetch import fetch

            page = fetch(target, limits, is_public if public_only else None)
            data, name = page.data, download_name(page.url, page.media_type, page.name, page.data)
            origin = Origin("web", shown, date=_today())
        elif public_only:
            raise SourceError("not_public", "Only a public http(s) URL may be ingested here.")
        else:
            name, data = _local_file(target, limits)
            origin = Origin("file", date=_today())
        path, created = _save(layout, folder, name, data, origin, limits, stored)
    except SourceError as error:
        return _refused(shown, error)
    return _saved(shown, path, created)


def upload(
    layout: Layout, name: str, data: bytes, *, topic: str | None, limits: Limits, stored: Stored
) -> Ingested:
    folder, origin = _folder(topic), Origin("file", date=_today())
    try:
        path, created = _save(layout, folder, name, data, origin, limits, stored)
    except SourceError as error:
        return _refused(name, error)
    return _saved(name, path, created)


def download_name(url: str, media_type: str, suggested: str, data: bytes) -> str:
    """The server's or the URL's name for a download, with an extension that fits its content."""
    parts = urlsplit(url)
    name = suggested or unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.hostname or ""
    suffix = ".pdf" if data.startswith(b"%PDF-") else _SUFFIXES.get(media_type)
    if suffix is None:
        # Servers call all that they do not know text/plain or octet-stream.
        if media_type.endswith(("/json", "+json")):
            suffix = ".jsonl" if suffix_of(name) in (".jsonl", ".ndjson") else ".json"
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


def _today() -> str:
    return datetime.date.today().isoformat()


def _folder(topic: str | None) -> str:
    names = [name.strip() for name in (topic or "").split("/") if name.strip()]
    if any(name.startswith(".") for name in names) or (topic or "").startswith("/"):
        raise InvalidRequest(f"The topic {topic!r} is no name for a visible folder in raw/.")
    return "/".join([RAW, *map(file_name, names or [DEFAULT_TOPIC])])


def _local_file(target: str, limits: Limits) -> tuple[str, bytes]:
    file = Path(unquote(target.partition("//")[2]) if _URL.match(target) else target)
    if not file.is_absolute() or "\0" in str(file):
        raise SourceError("missing", "This is neither an http(s) URL nor an absolute path.")
    if os.path.isdir(file):
        raise SourceError("unsupported", "This is a folder. Name its files, or use `init --raw`.")
    if not os.path.exists(file):
        raise SourceError("missing", "There is no such file. A URL starts with https://.")
    if reason := unsupported(file.name):
        raise SourceError("unsupported", reason)
    return file.name, read_bytes(file, limits)


def _save(
    layout: Layout,
    folder: str,
    name: str,
    data: bytes,
    origin: Origin,
    limits: Limits,
    stored: Stored,
) -> tuple[str, bool]:
    name = re.split(r"[/\\]", name)[-1]
    if reason := unsupported(name):
        raise SourceError("unsupported", reason)
    if not data:
        raise SourceError("empty", "There is nothing in it.")
    check_size("The file", len(data), "file_mb", limits)
    if is_light(name):
        check_size("The text", len(data), "text_mb", limits)

    def is_same(file: Path) -> bool:
        try:
            return file.stat().st_size == len(data) and read_bytes(file, limits) == data
        except (OSError, SourceError):
            return False

    paths, sha256 = stored(), hashlib.sha256(data).hexdigest()
    if sha256 in paths and is_same(layout.absolute(paths[sha256])):
        return paths[sha256], False
    wanted = f"{folder}/{file_name(name.rpartition('.')[0])}{suffix_of(name)}"
    paths[sha256], created = add_source(layout, wanted, data, is_same, origin)
    return paths[sha256], created


def _saved(target: str, path: str, created: bool) -> Ingested:
    if created:
        return Ingested(target, "saved", path)
    return Ingested(target, "duplicate", path, message=f"The base already holds this, as {path}.")


def _refused(target: str, error: SourceError) -> Ingested:
    outcome = "skipped" if error.code in _SKIPPED_CODES else "failed"
    return Ingested(target, outcome, code=error.code, message=error.message)

"""A file's bytes to a `Document`. Each format is a module here, imported when first needed."""

import os
import re
import stat
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

from rawikid.settings import MEGABYTE, Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import ocr
from rawikid.sources.extract.refusals import check_size

# Raise it when any format's text changes: sources are then extracted again.
EXTRACTOR_VERSION = 3

# Each module has `extract(data, limits) -> Document`. The light ones only decode text.
_LIGHT = {
    "markdown": ".md .markdown .mdown .mkd .mdx .qmd .rmd",
    "plain": ".txt .text .textile .wiki .tex",
    "asciidoc": ".adoc .asciidoc",
    "org": ".org",
    "rst": ".rst",
    "records": ".csv .tsv .log .yaml .yml .toml .ini .xml .bib",
    "json": ".json .jsonl .ndjson",
}
_HEAVY = {
    "pdf": ".pdf",
    "html": ".html .htm .xhtml",
    "docx": ".docx .docm .dotx",
    "xlsx": ".xlsx .xlsm",
    "pptx": ".pptx .pptm .ppsx",
    "doc": ".doc .dot",
    "xls": ".xls",
    "opendocument": ".odt .ott .ods .odp",
    "rtf": ".rtf",
    "mail": ".eml .mbox",
    "mhtml": ".mhtml .mht",
    "evernote": ".enex",
    "subtitles": ".srt .vtt",
    "notebook": ".ipynb",
    "epub": ".epub",
    "image": ".png .jpg .jpeg .webp .bmp .tif .tiff",
}
_CODE_SUFFIXES = """.py .pyi .js .mjs .cjs .jsx .ts .tsx .vue .svelte .java .kt .scala .go .rs .c .h
    .cc .cpp .cxx .hpp .cs .swift .m .rb .php .pl .lua .r .jl .dart .hs .ex .exs .erl .clj .el .zig
    .sh .bash .zsh .ps1 .bat .sql .css .scss .proto .tf .sol"""
_CODE = frozenset(_CODE_SUFFIXES.split())
_FORMATS = dict.fromkeys(_CODE, "records") | {
    suffix: module for module, suffixes in (_LIGHT | _HEAVY).items() for suffix in suffixes.split()
}
_SAVE_AS = {
    ".pages": ".docx", ".wps": ".docx", ".numbers": ".xlsx", ".xlsb": ".xlsx", ".ppt": ".pptx",
    ".key": ".pptx", ".mobi": ".epub", ".heic": ".jpg", ".msg": ".eml",
}  # fmt: skip
_HTML_NOTE = re.compile(rb'"contentType"\s*:\s*"[^"]{0,40}html', re.IGNORECASE)


def suffix_of(path: str) -> str:
    """A path's extension in lower case, with its dot; "" if it has none."""
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return dot and dot + extension.lower()


def is_code(path: str) -> bool:
    """Source code is searched only on request, and never compiled."""
    return suffix_of(path) in _CODE


def unsupported(path: str) -> str | None:
    """Why a file of this name is not read unasked; None if it is."""
    suffix = suffix_of(path)
    if suffix in _CODE:
        return f"Source code is left out. To search it, add !*{suffix} to raw/.rawikiignore."
    if suffix in _FORMATS:
        return None
    if not suffix:
        return "The name has no extension. If this is text, add .txt or .md."
    advice = f" Save it as {_SAVE_AS[suffix]}." if suffix in _SAVE_AS else ""
    return f"{suffix} files are not supported.{advice}"


def is_light(path: str) -> bool:
    return _FORMATS.get(suffix_of(path)) in _LIGHT


def needs_worker(data: bytes, path: str) -> bool:
    """Whether a real parser has to see the file, as it must a JSON note that holds HTML."""
    module = _FORMATS.get(suffix_of(path))
    return module not in _LIGHT or (module == "json" and bool(_HTML_NOTE.search(data)))


def extract(data: bytes, suffix: str, limits: Limits) -> Document:
    """Raises `SourceError`. Only a light format is safe outside a worker."""
    module = _FORMATS.get(suffix_of(suffix))
    if module is None:
        raise SourceError("unsupported", unsupported(suffix) or "")
    if module in _LIGHT:
        check_size("The text", len(data), "text_mb", limits)
        return _extractor(module)(data, limits)
    if not data:
        return Document("", own_lines=False)
    if module == "image":
        ocr.require()  # The module itself imports what that extra brings.
    document = _extractor(module)(data, limits)
    check_size("The text", len(document.text.encode()), "text_mb", limits)
    return document


@cache
def _extractor(module: str) -> Callable[[bytes, Limits], Document]:
    found: Callable[[bytes, Limits], Document] = import_module(f"{__name__}.{module}").extract
    return found


def read_bytes(file: Path | str, limits: Limits) -> bytes:
    """The content of a regular file. Raises `SourceError`."""
    try:
        # Without O_NONBLOCK, opening a pipe waits for a writer.
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
        try:
            return _read_open(descriptor, limits)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        raise SourceError("missing", "The file does not exist.") from None
    except OSError as error:
        raise SourceError("unreadable", f"The file cannot be read: {error.strerror}.") from None


def _read_open(descriptor: int, limits: Limits) -> bytes:
    found = os.fstat(descriptor)
    if not stat.S_ISREG(found.st_mode):
        raise SourceError("unreadable", "This is not a regular file.")
    check_size("The file", found.st_size, "file_mb", limits)
    data = os.read(descriptor, found.st_size + 1)
    if len(data) == found.st_size:
        return data
    # It is being written, or its file system hands it over in parts.
    with open(descriptor, "rb", closefd=False) as rest:
        data += rest.read(limits.file_mb * MEGABYTE)
    check_size("The file", len(data), "file_mb", limits)
    return data

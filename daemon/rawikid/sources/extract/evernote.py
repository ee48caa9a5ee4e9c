"""Evernote's export: each note under its title."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract import blocks
from rawikid.sources.extract.html_blocks import fragment_blocks
from rawikid.sources.extract.metadata import date_from, tags_from
from rawikid.sources.extract.package import Element, parse_xml

_ENCRYPTED = re.compile(r"<en-crypt\b[^<]*+")


def extract(data: bytes, limits: Limits) -> Document:
    notes = parse_xml(data, limits).findall("note")
    level = 1 if len(notes) == 1 else 2
    found = (block for note in notes for block in _blocks(note, level, limits))
    tags = tags_from([tag.text for note in notes for tag in note.findall("tag")])
    document = blocks.as_document(found, date=_day(notes[0]) if level == 1 else None)
    return replace(document, tags=tags, title=document.title if level == 1 else "")


def _day(note: Element) -> str | None:
    stamp = (note.findtext("created") or "").strip()
    return date_from(f"{stamp[:4]}-{stamp[4:6]}-{stamp[6:8]}")


def _blocks(note: Element, level: int, limits: Limits) -> Iterator[str]:
    yield blocks.heading(note.findtext("title") or "(no title)", level)
    if day := _day(note):
        yield f"Date: {day}"
    page = _ENCRYPTED.sub("", note.findtext("content") or "")
    # A note's own headings stand below its title.
    page = re.sub(r"(</?h)([1-6])\b", lambda tag: f"{tag[1]}{min(int(tag[2]) + level, 6)}", page)
    yield from fragment_blocks(page.replace("<en-todo", '<input type="checkbox"'), limits)

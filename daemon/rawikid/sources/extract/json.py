"""JSON: a note by its title and content, and anything else as its values under their keys."""

import json
import re
from typing import Any

from msgspec.structs import replace

from rawiki.protocol.sources import Origin
from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract.json_values import outline
from rawikid.sources.extract.metadata import date_from, tags_from, title_from
from rawikid.sources.extract.refusals import check_nesting, too_deep
from rawikid.sources.text import decoded
from rawikid.text.plain import unix_lines, well_formed

ORIGIN_KEY = "x-kb-source"
_NOTE_KEYS = ("title", "contentType", "createTime")

_ALL_BUT_BRACKETS = re.compile(r'(?:"(?:[^"\\\n]++|\\.)*+"?|[^"\[\]{}]++)++')
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1}
_ESCAPES = re.compile(r"\\\\|\\[/nrt]|(?:\\u[0-9a-fA-F]{4})++")


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    if text.count("[") + text.count("{") > limits.nesting:
        check_nesting(map(_STEP.__getitem__, _ALL_BUT_BRACKETS.sub("", text)), limits)
    if note := parse_note(text, limits):
        return replace(_note_document(note, limits), encoding=encoding)
    try:
        values = outline(text)
    except RecursionError:
        raise too_deep(limits) from None
    if values is None:
        return Document(_ESCAPES.sub(_unescape, text), tabular=True, encoding=encoding)
    return Document(values, markdown=True, tabular=True, own_lines=False, encoding=encoding)


def parse_note(text: str, limits: Limits) -> dict[str, Any] | None:
    if '"content"' not in text:
        return None
    try:
        value = json.loads(text, strict=False)
    except ValueError:
        return None
    except RecursionError:
        raise too_deep(limits) from None
    is_note = (
        isinstance(value, dict)
        and isinstance(value.get("content"), str)
        and any(key in value for key in _NOTE_KEYS)
    )
    return value if is_note else None


def _unescape(found: re.Match[str]) -> str:
    """Many programs write 合同 as two escapes, which no query would find."""
    if found[0] == "\\\\":
        return found[0]
    characters = well_formed(json.loads(f'"{found[0]}"'))
    return "".join(c if c.isprintable() else " " for c in characters)


def _note_document(note: dict[str, Any], limits: Limits) -> Document:
    text = unix_lines(well_formed(note["content"]))
    kind = (_string(note.get("contentType")) or "text/markdown").lower()
    if "html" in kind:
        from rawikid.sources.extract.html import page_document

        text = page_document(text, limits).text
    source = note.get(ORIGIN_KEY)
    source = source if isinstance(source, dict) else {}
    date = date_from(note.get("createTime"))
    origin = Origin(
        _string(source.get("type")) or "manual",
        _string(source.get("url")),
        _string(source.get("pinId")),
        date,
    )
    return Document(
        text,
        title_from(_string(note.get("title"))),
        markdown="markdown" in kind or "html" in kind,
        tabular="json" in kind or "csv" in kind,
        own_lines=False,
        tags=tuple(map(well_formed, tags_from(note.get("tags"), source.get("tags")))),
        date=date,
        origin=origin if source else None,
    )


def _string(value: object) -> str | None:
    return well_formed(value) if isinstance(value, str) and value else None

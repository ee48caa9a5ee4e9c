"""The notes that bots and `rawiki add` save: SimpleNote JSON files, named by their content."""

import hashlib
import json
import os
import time
from pathlib import Path

from rawiki.errors import Forbidden, InvalidRequest, LimitExceeded, NotFound
from rawiki.protocol.sources import Add
from rawikid.bases.layout import INBOX, Layout
from rawikid.settings import Limits
from rawikid.sources.adding import add_source
from rawikid.sources.document import SourceError
from rawikid.sources.extract import read_bytes
from rawikid.sources.extract.json import ORIGIN_KEY, parse_note
from rawikid.sources.extract.refusals import check_size
from rawikid.sources.names import slug
from rawikid.sources.text import decode

MOST_TAGS = 20
LONGEST = {"title": 1000, "url": 500, "pinId": 128, "sourceType": 64, "tag": 200}
_HASH_DIGITS = 8
_USUAL_LIMITS = Limits()


def save_note(layout: Layout, request: Add, limits: Limits = _USUAL_LIMITS) -> tuple[str, bool]:
    """Gives the note's path, and whether it is new."""
    _check(request)
    data = note_bytes(request, time.time_ns() // 1_000_000)
    try:
        check_size("The note", len(data), "text_mb", limits)
        check_size("The note", len(data), "file_mb", limits)
    except SourceError as error:
        raise LimitExceeded(error.message) from None

    def is_same(file: Path) -> bool:
        try:
            note = parse_note(decode(read_bytes(file, limits)), limits)
        except SourceError:
            return False
        return note is not None and note["content"] == request.content

    digest = hashlib.sha256(request.content.encode()).hexdigest()[:_HASH_DIGITS]
    return add_source(layout, f"{INBOX}/{slug(request.title)}-{digest}.json", data, is_same)


def _check(request: Add) -> None:
    if not request.title.strip():
        raise InvalidRequest("`title` is empty. Give the document a short name.")
    if not request.content.strip():
        raise InvalidRequest("`content` is empty. Give the text that is to be saved.")
    if len(request.tags) > MOST_TAGS:
        raise LimitExceeded(f"There are {len(request.tags)} tags, and the limit is {MOST_TAGS}.")
    values = {
        "title": request.title,
        "url": request.url,
        "pinId": request.pin_id,
        "sourceType": request.source_type,
        "tag": max(request.tags, key=len, default=None),
    }
    for name, value in values.items():
        if value and len(value) > LONGEST[name]:
            raise LimitExceeded(
                f"The {name} has {len(value)} characters, and the limit is {LONGEST[name]}."
            )


def note_bytes(request: Add, created_ms: int) -> bytes:
    tags = list(dict.fromkeys(filter(None, map(str.strip, request.tags))))
    usual_type = "metaweb" if request.pin_id else "web" if request.url else "manual"
    origin = {
        "type": request.source_type or usual_type,
        "url": request.url,
        "pinId": request.pin_id,
    }
    note = {
        "title": request.title,
        "contentType": "text/markdown",
        "content": request.content,
        "createTime": created_ms,
        "tags": tags,
        ORIGIN_KEY: {key: value for key, value in origin.items() if value} | {"tags": tags},
    }
    return json.dumps(note, ensure_ascii=False, indent=2).encode() + b"\n"


def forget_note(layout: Layout, path: str) -> None:
    """Move a note to the trash. No other source may be removed."""
    from send2trash import send2trash

    file = layout.resolve(path)
    folder, _, name = path.rpartition("/")
    leads_elsewhere = file.is_symlink() or file.parent.is_symlink()
    if folder != INBOX or not name.endswith(".json") or leads_elsewhere:
        raise Forbidden(f"Only a saved note, in {INBOX}/, can be forgotten. {path} is none.")
    if not file.is_file():
        raise NotFound(f"There is no note {path}.")
    send2trash(os.fspath(file))

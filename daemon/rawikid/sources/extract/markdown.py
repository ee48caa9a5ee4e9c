"""Markdown, kept as it is. Front matter or the first heading gives the title."""

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract.metadata import date_from, tags_from, title_from
from rawikid.sources.text import decoded
from rawikid.text.markdown.front_matter import split_front_matter
from rawikid.text.markdown.landmarks import landmarks

# A heading further down than this names a part of the text, not the whole.
_TITLE_REACH = 2000


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    values, body = split_front_matter(text)
    if not values:
        return Document(text, first_heading(text, body), markdown=True, encoding=encoding)
    values = {key.lower(): value for key, value in values.items()}
    return Document(
        text,
        title_from(values.get("title")) or first_heading(text, body),
        markdown=True,
        tags=tags_from(values.get("tags"), values.get("tag")),
        date=date_from(values.get("date") or values.get("created")),
        encoding=encoding,
    )


def first_heading(text: str, start: int = 0) -> str:
    """The first top-level heading that a reader sees."""
    found = landmarks(text, start, start + _TITLE_REACH)
    return next((title_from(one.words) for one in found if one.level == 1), "")

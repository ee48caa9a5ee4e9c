"""Markdown, kept in place. Front matter or the first heading gives the title."""

import re

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract.metadata import date_from, tags_from, title_from
from rawikid.sources.text import decoded
from rawikid.text.markdown.front_matter import split_front_matter, strings_in
from rawikid.text.markdown.landmarks import landmarks
from rawikid.text.plain import blanked

# A heading further down than this names a part of the text, not the whole.
_TITLE_REACH = 2000
_PAGE_PROPERTIES = re.compile(r"(?:(?:- |  )?[\w-]++:: .*+\n?)*+")
_STATED = re.compile(r"(?<![\w-])(title|tags|alias):: (.*)", re.IGNORECASE)
# What Logseq keeps for itself. Other properties are shown, and stay.
_BOOKKEEPING = re.compile(
    r"^[ \t]*+(?:(?:id:: [\da-f-]{36}[ \t]*+|(?:collapsed|heading|background-color|ls-type"
    r"|(?:card|hl|query)-[\w-]+|logseq\.[\w.-]+|(?:cre|upd)ated-at):: .*)$"
    r"|:LOGBOOK:[ \t]*+\n(?:[ \t]*+(?:CLOCK:|\* State).*\n)*+[ \t]*+:END:)",
    re.MULTILINE,
)


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    values, body = split_front_matter(text)
    values = {key.lower(): value for key, value in values.items()}
    if opening := next(_PAGE_PROPERTIES.finditer(text))[0]:
        for key, value in _STATED.findall(opening.replace("[[", "").replace("]]", "")):
            values[key.lower()] = value if key.lower() == "title" else list(tags_from(value))
        text = _STATED.sub(lambda found: blanked(found[0]), opening) + text[len(opening) :]
    if ":: " in text or ":LOGBOOK:" in text:
        text = _BOOKKEEPING.sub(lambda found: blanked(found[0]), text)
    return Document(
        text,
        title_from(values.get("title")) or first_heading(text, body),
        markdown=True,
        tags=tags_from(values.get("tags"), values.get("tag")),
        aliases=tuple(strings_in(values.get("aliases") or values.get("alias"))),
        date=date_from(values.get("date") or values.get("created")),
        encoding=encoding,
    )


def first_heading(text: str, start: int = 0) -> str:
    """The first top-level heading that a reader sees."""
    found = landmarks(text, start, start + _TITLE_REACH)
    return next((title_from(one.words) for one in found if one.level == 1), "")

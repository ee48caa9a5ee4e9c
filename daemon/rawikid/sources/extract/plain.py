"""Prose in a plain-text file, kept as it is."""

import re

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract.metadata import title_from
from rawikid.sources.text import decoded

_TITLE_REACH = 1000
_TITLE = re.compile(
    r"^#\+title:(?P<org>.+)"
    r"|\A\s*+= (?P<asciidoc>.+)"
    r"|\A\s*+(?:[=#*]{3,}+\n)?(?P<underlined>.+)\n[=#*]{3,}+$",
    re.IGNORECASE | re.MULTILINE,
)


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    found = _TITLE.search(text, 0, _TITLE_REACH)
    return Document(text, title_from(found and found[found.lastindex or 0]), encoding=encoding)

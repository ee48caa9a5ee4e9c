"""Prose in a plain-text file, kept as it is."""

import re

from rawikid.settings import Limits
from rawikid.sources.document import Document
from rawikid.sources.extract.metadata import title_from
from rawikid.sources.text import decoded

_TITLE_REACH = 1000
_TITLE = re.compile(r"\s*+(?:[=#*]{3,}+\n)?(.+)\n[=#*]{3,}+$", re.MULTILINE)


def extract(data: bytes, limits: Limits) -> Document:
    text, encoding = decoded(data)
    found = _TITLE.match(text, 0, _TITLE_REACH)
    return Document(text, title_from(found and found[1]), encoding=encoding)

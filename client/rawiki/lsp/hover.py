"""What the editor shows for a citation or a link. A source's words stay text in it."""

import re

from rawiki.protocol.sources import Shown
from rawiki.protocol.wiki import Citation

PREVIEW_CHARACTERS = 600
_MARKUP = re.compile(r"[\\`*_\[\]<>&!#|~$]")


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def citation_card(citation: Citation) -> str:
    where = _plain(citation.path)
    if citation.page or citation.line:
        where += f", page {citation.page}" if citation.page else f", line {citation.line}"
    quote = _plain(citation.quote).strip()
    if not citation.found:
        return f"{where}\n\nThe source does not hold this quotation now:\n\n> {quote}"
    passage = f"{_plain(citation.before).lstrip()}**{quote}**{_plain(citation.after).rstrip()}"
    return f"{where}\n\n> {passage}"


def link_card(shown: Shown) -> str:
    lines = filter(None, (_plain(line).strip() for line in shown.text.split("\n")))
    prose = (line for line in lines if not line.startswith(("\\#", "\\>", "\\[^", "---")))
    return f"**{_plain(shown.title)}** ({_plain(shown.path)})\n\n> {' '.join(prose)}"

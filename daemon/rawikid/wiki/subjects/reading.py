"""One source as the compiler reads it: its passages, its title, and whether it is a periodical."""

import re
from functools import cached_property

from rawikid.sources.document import Source
from rawikid.text import lexicon
from rawikid.text.dates import date_in_name, find_dates
from rawikid.text.wording import is_unspaced, length
from rawikid.wiki.format import places
from rawikid.wiki.subjects.passages import Run, passages
from rawikid.wiki.subjects.selection import key_passages
from rawikid.wiki.subjects.statements import is_error_page, statements
from rawikid.wiki.subjects.titles import Title, subject_key, title_of

_PERIODICAL = lexicon.pattern("periodical")
_ISSUE = re.compile(r"(?<![A-Za-z])#\s?\d|\b(?:no\.|issue|vol\.) ?\d|第 ?\d+ ?期", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


class Reading:
    def __init__(self, source: Source) -> None:
        self.source = source
        document = source.document
        self.is_error_page = is_error_page(document)
        self.passages = [] if self.is_error_page else passages(statements(document))
        self.chinese = is_unspaced(" ".join(one.text for one in self.passages[:20]))
        self.title, self.is_issue = self._titled(title_of(source, self.passages))

    @cached_property
    def key_passages(self) -> list[Run]:
        """The most telling first."""
        return key_passages(self.passages, self.title.text)

    @property
    def is_periodical(self) -> bool:
        """Whether its title is that of a newsletter, minutes, a diary or their like."""
        return self.is_issue or _PERIODICAL.search(self.title.text) is not None

    @property
    def key(self) -> str:
        """That of the name that it gives itself, if any."""
        return subject_key(self.title.text) if self.title.given else ""

    @property
    def date(self) -> str:
        """A PDF or an Office file is dated when it is saved, which seldom dates what it says."""
        document = self.source.document
        written = document.own_lines or self.is_periodical or date_in_name(self.source.path)
        return document.date or "" if written else ""

    def _titled(self, title: Title) -> tuple[Title, bool]:
        """With whether it is one issue of a periodical, and so about many things."""
        path = self.source.path
        if title.given and not _is_a_day(title.text):
            numbered = _PERIODICAL.search(title.text) and re.search(r"\d", title.text)
            return title, bool(numbered or _ISSUE.search(title.text))
        if day := date_in_name(path) or (title.given and self.source.document.date):
            return Title(f"{day} 的记录" if self.chinese else f"Notes of {day}", True), True
        name = re.sub(r"[-_]+", " ", places.stem_of(path))
        if (year := _YEAR.search(name)) and any(map(_PERIODICAL.search, name.split())):
            return Title(f"{title.text} ({year[0]})", True), True
        return title, title.given


def _is_a_day(title: str) -> bool:
    """Such as "Monday, 2 March 2026"."""
    dates = find_dates(title)
    rest = title[: dates[0].start] + title[dates[-1].end :] if dates else title
    return bool(dates) and length(re.sub(r"[\W_]+", " ", rest)) < 2 and bool(dates[0].day)

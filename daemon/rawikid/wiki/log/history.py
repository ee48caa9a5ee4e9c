"""The log's changes, grouped by article and put in plain words."""

import datetime
import re
from collections.abc import Iterator

from rawiki.errors import InvalidRequest
from rawiki.protocol.curation import ArticleChange
from rawikid.wiki.article import log_entry
from rawikid.wiki.article.log_entry import Field, LogRecord
from rawikid.wiki.log.differences import COUNTED

_SPAN = re.compile(r"(\d{1,4}) ?([dw])(?:ays?|eeks?)?(?: ago)?")
_STARTS = ("Article", *log_entry.GONE)
# For each field of the log, the kind of change and how it is told.
_TOLD = {
    "Started": ("created", "started {}"),
    "Added": ("added", "added “{}”"),
    COUNTED: ("added", "added {} claims"),
    "Was": ("removed", "removed “{}”"),
    "Disputed": ("disputed", "disputed by “{}”"),
    "Outdated": ("outdated", "marked “{}” as outdated"),
    "Restored": ("restored", "“{}” stands again"),
    "Fixed": ("fixed", "fixed {}"),
    "Decided": ("decided", "{}"),
    "Merged": ("merged", "took in {}"),
    "Renamed": ("renamed", "renamed from {}"),
    "Moved from": ("renamed", "moved from {}"),
    "Removed article": ("deleted", "the article was removed"),
    "Deleted article": ("deleted", "the article was deleted"),
}
# The first release wrote only these, and all of them after the last article.
_FIRST_FIELDS = ("Was", "Outdated", "Restored")


def day_meant(since: str, today: datetime.date) -> str:
    typed = {"today": "0d", "yesterday": "1d"}.get(since.strip().lower(), since.strip().lower())
    try:
        if span := _SPAN.fullmatch(typed):
            days = int(span[1]) * (7 if span[2] == "w" else 1)
            return (today - datetime.timedelta(days)).isoformat()
        return datetime.date.fromisoformat(typed).isoformat()
    except ValueError:
        raise InvalidRequest(
            f"{since[:40]!r} is no day. Give one such as 2026-03-02, yesterday, 7d or 2w."
        ) from None


def changes_since(log: str, since: str) -> Iterator[tuple[str, ArticleChange]]:
    """The changes from a day on, the oldest first, each with its article."""
    for heading in log_entry.HEADING.finditer(log):
        if heading["date"] >= since:
            entry = log_entry.read_entry(heading)
            source = log_entry.read_version(entry.value("Raw"))[0] or None
            for path, fields in _by_article(entry).items():
                for kind, text in list(_told(fields)) or _unsaid(entry):
                    yield path, ArticleChange(heading["date"], kind, text, source)


def _by_article(entry: LogRecord) -> dict[str, list[Field]]:
    articles: dict[str, list[Field]] = {}
    fields: list[Field] = []
    for key, value in entry.fields:
        fields = articles.setdefault(value, []) if key in _STARTS else fields
        fields += [(key, value)] * (key in _TOLD or key == "Now")
    *others, last = articles.values() or [[]]
    if others and not any(others) and all(key in _FIRST_FIELDS for key, _ in last):
        return {path: [] for path in articles}
    return articles


def _told(fields: list[Field]) -> Iterator[tuple[str, str]]:
    replaced = {value for key, value in fields if key == "Was"}
    for place, (key, value) in enumerate(fields):
        if key == "Now":
            old = next((text for name, text in fields[place::-1] if name == "Was"), "")
            yield (
                ("revised", f"revised “{old}” to “{value}”")
                if old
                else ("added", f"added “{value}”")
            )
        elif key == "Was" and [name for name, _ in fields[place + 1 : place + 2]] == ["Now"]:
            continue
        elif key != "Outdated" or value not in replaced:
            kind, form = _TOLD[key]
            yield kind, form.format(value)


def _unsaid(entry: LogRecord) -> list[tuple[str, str]]:
    if entry.value("Change") == "renamed":
        return [("cited", f"its citations followed the source from {entry.value('From')}")]
    if entry.value("Change") == "excluded":
        return [("removed", "lost the claims of a source that is kept out of the wiki")]
    return [("changed", "changed")] * bool(entry.value("Disposition"))

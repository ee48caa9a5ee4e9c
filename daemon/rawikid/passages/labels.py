"""What stands before a line's words: a field's label, or who speaks and at what time."""

import re
from collections import Counter
from collections.abc import Iterable

import msgspec

from rawikid.text.dates import find_dates
from rawikid.text.sentences import is_ended
from rawikid.text.words import length

_NAME_WORDS = 7
# Speech that has no stop, as in a chat, has at least this many words.
_SPOKEN_WORDS = 4

_TIME = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?[AaPp][Mm]\b)?"
_DAY = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_STAMP = rf"(?:(?P<day>{_DAY}),?[ T])?(?P<time>{_TIME})"
_NAME = r"(?P<name>[^\W\d_](?:[^\n:：*`<>|=\[\]{}!?。，！？；;\"“]){0,69}?)"
_COLON = r"\**(?::\**(?=\s|$)|：\**)"
_FORMS = [
    re.compile(rf"\s*{form}\s*")
    for form in (
        rf"\\?[\[(]?{_STAMP}\\?[\])]?(?: [-–])?\s+\**{_NAME}{_COLON}",
        rf"(?:\\?\[?{_STAMP}\\?\]?\s+)<[@+ ]?(?P<name>[^\s<>]{{1,30}})>",
        rf"\\?\[{_STAMP}\\?\](?!\()",
        rf"\**{_NAME}\**\s+\\?[\[(]{_STAMP}\\?[\])](?:{_COLON}|\**[ \t]*(?=\n|$))",
        rf"\**{_NAME}\**(?:  +|\t| (?={_DAY})){_STAMP}[ \t]*(?=\n|$)",
        rf"\**{_NAME} ?{_COLON}",
        rf"\**{_NAME} \([^\n:：]{{20,160}}\){_COLON}",  # with a long office
    )
]
_ANY_TIME = re.compile(r"\d:\d\d")
_REACH = 240
# A line that opens as one of the forms may, or with a tag or struck text.
_OPEN_LINE = re.compile(r"\n[^\S\n]*+([\w\\\[(*<~].*)")


class Label(msgspec.Struct, frozen=True, gc=False):
    """The line's own words begin at `end`."""

    name: str
    time: str
    date: str | None
    end: int


def opening_label(text: str) -> Label | None:
    head = text[:_REACH]
    if ":" not in head and "：" not in head:
        return None
    for form in _FORMS if _ANY_TIME.search(head) else _FORMS[-2:]:
        if found := form.match(text):
            parts = found.groupdict("")
            name = parts.get("name", "").strip(" _\\")
            days = [one.iso for one in find_dates(parts.get("day", "")) if one.is_whole]
            if length(name.partition("(")[0]) <= _NAME_WORDS:
                return Label(name, parts.get("time", ""), next(iter(days), None), found.end())
    return None


def may_have_speakers(text: str) -> bool:
    """A quick test that never misses one. A tag or struck text may stand before a name."""
    return any(line[0] in "<~" or opening_label(line) for line in _OPEN_LINE.findall(f"\n{text}"))


def speakers_among(lines: Iterable[tuple[Label | None, str]]) -> set[str]:
    """The names that take turns, in a stretch of prose. Other labels are of fields.

    A name with a time speaks. So do those in a row of labelled sentences in which one comes back.
    """
    speakers: set[str] = set()
    row: list[tuple[str, bool]] = []
    unlabelled = 0
    for label, text in (*lines, (None, ""), (None, ""), (None, "")):
        if label and label.name:
            words = text[label.end :]
            if label.time:
                speakers.add(label.name)
            is_spoken = is_ended(words) or length(words[:200]) >= _SPOKEN_WORDS
            row.append((label.name, is_spoken or not words))
            unlabelled = 0
        elif (unlabelled := unlabelled + 1) > 2 and row:
            turns = Counter(name for name, _ in row)
            spoken = sum(is_spoken for _, is_spoken in row)
            if 1 < len(turns) <= 0.75 * len(row) and spoken >= 0.6 * len(row):
                speakers.update(turns)
            row = []
    return speakers

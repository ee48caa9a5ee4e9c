"""Which sources are about one thing, and what they call it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

import msgspec

from rawikid.passages import Passage
from rawikid.sources.document import Source
from rawikid.text.amounts import is_weekday
from rawikid.text.dates import date_in_name, find_dates
from rawikid.text.terms import terms
from rawikid.text.words import length
from rawikid.wiki.plan.matcher import Matcher
from rawikid.wiki.plan.subject import Subject
from rawikid.wiki.plan.words import CAPITAL, NUMBER, SMALL, key_of, words_in

# In words. A note is about what its title says. A longer source must show it, by using its title.
_NOTE = 700
_WORDS_PER_USE = 600
_LONGEST_TITLE = 12
# A number that places a source in a longer work.
ORDINAL = re.compile(
    r"^\d+(?:\.\d+)*[.)、] ?\D|^[^\W\d]+\s\d+\.\s\D"
    r"|第[\d〇零一二三四五六七八九十百千]+[章回节期卷集篇讲课周天次]"
    r"|\b(?i:chapter|part|issue|vol(?:ume)?|episode|week|day)\W{1,3}(?:\d+|[IVXLC]+)\b"
)
# What programs put around a title.
_WRAPPING = re.compile(
    r"^(?:(?i:re|fwd?|回复|转发)[:：] ?)+|^Microsoft \w+ - "
    r"|\s+\|\s.*|\s+[–—-]\s+(?:Wikipedia|维基百科.*|\S+\.\w+)$"
)
_QUALIFIER = re.compile(r" ?[(（][^()（）]*[)）]$")


class SourceTitle(msgspec.Struct, frozen=True):
    """A source's title, and whether it `fits`: seen alone, the source is about what that names."""

    title: str
    aliases: tuple[str, ...]
    dated: bool
    fits: bool
    is_note: bool


def source_title(source: Source, passages: Sequence[Passage], texts: Sequence[str]) -> SourceTitle:
    title, document = _title(source, passages), source.document
    body = [text for one, text in zip(passages, texts, strict=True) if one.kind != "heading"]
    speakers = {one.context.speaker for one in passages} - {""}
    fits = bool(body) and len(speakers) < 2 and _names_a_thing(title)
    if any(one.opens_letter for one in passages[:2]):  # A subject line is often "Hello".
        fits = fits and not set(terms(title)).isdisjoint(terms(" ".join(body)))
    size = sum(map(length, body))
    is_note = size <= _NOTE or document.tabular
    if fits and not is_note:
        matcher = Matcher({without_qualifier(title).lower(): True})
        fits = sum(len(matcher.find(text)) for text in body) >= max(2, size / _WORDS_PER_USE)
    # Site generators keep a page's old addresses under the same key.
    aliases = tuple(one for one in document.aliases if not one.startswith("/"))
    return SourceTitle(title, aliases, bool(document.date), fits, is_note)


def without_qualifier(title: str) -> str:
    return _QUALIFIER.sub("", title) or title


def facet_of(title: str) -> Iterator[str]:
    """What a title may add to: "Returns: terms for 2026", "Green tea at home", 龙井茶的炒制."""
    yield re.split(": |：", title)[0]
    words = words_in(title)
    for at, word in enumerate(words):
        main = "".join(one.gap + one.written for one in words[:at])
        names_more = any(one.shape & (CAPITAL | NUMBER) for one in words[at:])
        if word.shape & SMALL and word.key != "and" and length(main) >= 2 and not names_more:
            yield main


def _names_a_thing(title: str) -> bool:
    is_day = date_in_name(title) or is_weekday(title) or any(date.day for date in find_dates(title))
    return 0 < length(title) <= _LONGEST_TITLE and not is_day and not ORDINAL.search(title)


def _title(source: Source, passages: Sequence[Passage]) -> str:
    stated = source.document.title
    if not stated and passages and passages[0].kind == "heading":
        first = passages[0].text
        # In Markdown, a lower heading names a section even if it is the only one.
        is_top = not source.document.text.startswith("##", passages[0].start)
        if is_top and all(
            first in one.context.headings for one in passages if one.kind != "heading"
        ):
            stated = first
    stated = " ".join(_WRAPPING.sub("", stated[:500]).replace("`", "").split())
    if any(map(str.isalpha, stated)):
        return stated
    name = unicodedata.normalize("NFC", PurePosixPath(source.path).stem)
    # A name with digits is a label for sorting, unless it is typed as a title is.
    if re.search(r"\d", name) and not re.fullmatch(r"[^\W\d_][^_]* [^_]*", name):
        return ""
    name = " ".join(re.split(r"[_\s]+" if " " in name else r"[-_]+", name)).strip()
    return name[:1].upper() + name[1:] if any(map(str.isalpha, name)) else ""


def titled_subjects(
    titles: Mapping[str, SourceTitle], established: Collection[str]
) -> Iterator[Subject]:
    """A subject for each title. `titles` are by path, the oldest first; `established` are keys."""
    # Dated sources whose titles differ at most in a number are issues, or meetings.
    series: defaultdict[str, set[str]] = defaultdict(set)
    titled: defaultdict[str, list[str]] = defaultdict(list)
    for path, one in titles.items():
        if one.fits:
            titled[key_of(one.title)].append(path)
        if one.dated:
            series[re.sub(r"\d+", "", key_of(one.title))].add(path)
    issues = {path for paths in series.values() if len(paths) > 2 for path in paths}
    for key, paths in titled.items():
        paths = [path for path in paths if path not in issues]
        # One file name in several folders is a convention, such as README, and each has its own.
        if len({PurePosixPath(path).name for path in paths}) == len(paths):
            groups = [(titles[paths[0]].title, paths)] if paths else []
        else:
            own = zip(paths, _folders(paths), strict=True)
            groups = [(f"{titles[path].title} ({folder})", [path]) for path, folder in own]
            if key in established and key_of(groups[0][0]) not in established:
                groups[0] = titles[paths[0]].title, paths[:1]
        for title, group in groups:
            aliases = dict.fromkeys(alias for path in group for alias in titles[path].aliases)
            yield Subject(title, tuple(aliases), main_sources=tuple(sorted(group)))


def _folders(paths: Sequence[str]) -> list[str]:
    """Of each path, the parts that the others do not all have."""
    parts = [PurePosixPath(path).with_suffix("").parts for path in paths]
    shared = set(parts[0]).intersection(*parts)
    labels = [", ".join(part for part in own if part not in shared) for own in parts]
    counts = Counter(labels)
    return [
        label if label and counts[label] == 1 else path
        for label, path in zip(labels, paths, strict=True)
    ]

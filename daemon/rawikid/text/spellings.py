"""Things that are written in several ways, each under one key: dates, articles, versions, ids."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

import msgspec

from rawikid.text.dates import find_dates
from rawikid.text.numerals import whole_number

Kind = Literal["date", "division", "version", "identifier"]

_DIVISIONS = {"条": "article", "條": "article", "章": "chapter", "节": "section", "節": "section"}
_DIVISIONS |= {"a": "article", "c": "chapter", "s": "section", "§": "section"}
# A pattern is quick that opens with a set of characters, so each looks behind only after its first.
_HAN_DIVISION = re.compile(r"第 ?(\d{1,5}|[〇零一二三四五六七八九十百千]{1,9}) ?([条條章节節])")
_DIVISION = re.compile(
    r"([AaCcSs§])(?:(?<=§)|(?<![A-Za-z].)"
    r"(?ai:(?<=a)rt(?:icle)?|(?<=c)h(?:apter)?|(?<=s)ec(?:tion)?)\.?)\s{0,9}(\d{1,5})(?!\d|\.\d)"
)
_VERSION = re.compile(r"\d(?<![\d.]\d)\d{0,8}(?:\.\d{1,9}){1,5}(?!\d|\.\d)")
# A space joins letters to a number only after capitals or before a #, or "on 12" would be an id.
_IDENTIFIER, _LOOSE_IDENTIFIER = (
    re.compile(
        rf"([A-Za-z](?<![A-Za-z\d].)[A-Za-z]{{0,11}}+)(?:{joint})(\d{{1,12}}+)(?![A-Za-z]|\.\d)"
    )
    for joint in ("[-_]?|(?<=[A-Z]{2}) | ?#", "[-_ ]?| ?#")
)
_HUMPED = re.compile(
    r"[A-Za-z](?<![A-Za-z].)[A-Za-z]*?(?:[A-Z](?<=[a-z].)|[A-Z](?<=[A-Z].)[a-z]{2})[A-Za-z]*+"
)
_HUMP = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+")
_VERSION_MARK = re.compile(r"(?<![A-Za-z\d])[vV]$")


class Spelled(msgspec.Struct, frozen=True, gc=False):
    """`key` is the same for each way to write the thing. `wider` are keys that it is a case of."""

    kind: Kind
    start: int
    end: int
    key: str
    wider: tuple[str, ...] = ()


def spelled_things(text: str, *, loosely: bool = False) -> list[Spelled]:
    """In order, and none within another. `loosely`, "bip 431" is an identifier too."""
    things: list[Spelled] = []
    taken = bytearray(len(text))
    identifiers = _LOOSE_IDENTIFIER if loosely else _IDENTIFIER
    for thing in (*_dates(text), *_divisions(text), *_versions(text), *_ids(text, identifiers)):
        if not any(taken[thing.start : thing.end]):
            taken[thing.start : thing.end] = b"\1" * (thing.end - thing.start)
            things.append(thing)
    return sorted(things, key=lambda thing: thing.start)


def humps(text: str) -> Iterator[tuple[int, int]]:
    """The ranges of the words within names such as refreshInvoiceCache. TiDB and mRNA have none."""
    for name in _HUMPED.finditer(text):
        at = name.start()
        yield from ((at + start, at + end) for start, end in _humps_of(name[0]))


@lru_cache(maxsize=1024)
def _humps_of(name: str) -> list[tuple[int, int]]:
    spans = [found.span() for found in _HUMP.finditer(name)]
    sizes = sorted(end - start for start, end in spans)
    is_humped = len(sizes) > 1 and (sizes[-1] >= 4 or sizes[-2] >= 3)
    return [(start, end) for start, end in spans if is_humped and end - start > 1]


def _narrow(digits: str) -> str:
    return unicodedata.normalize("NFKC", digits)


def _dates(text: str) -> Iterator[Spelled]:
    for date in find_dates(text):
        wider = (date.iso[:7], f"-{date.iso[4:]}") if date.is_whole else ()
        year = (str(date.year),) if date.year else ()
        yield Spelled("date", date.start, date.end, date.iso, (*wider, *year))


def _divisions(text: str) -> Iterator[Spelled]:
    for found in _HAN_DIVISION.finditer(text):
        key = f"{_DIVISIONS[found[2]]}:{whole_number(found[1])}"
        yield Spelled("division", *found.span(), key)
    for found in _DIVISION.finditer(text):
        yield Spelled("division", *found.span(), f"{_DIVISIONS[found[1].lower()]}:{int(found[2])}")


def _versions(text: str) -> Iterator[Spelled]:
    """A decimal fraction is among them, since nothing tells it from a version."""
    for found in _VERSION.finditer(text):
        start, parts = found.start(), _narrow(found[0]).split(".")
        start -= bool(_VERSION_MARK.search(text, max(0, start - 1), start))
        wider = tuple(".".join(parts[:count]) for count in range(2, len(parts)))
        yield Spelled("version", start, found.end(), ".".join(parts), wider)


def _ids(text: str, pattern: re.Pattern[str]) -> Iterator[Spelled]:
    for found in pattern.finditer(text):
        letters, digits = found[1].lower(), _narrow(found[2])
        # ADR-0054 is also asked for as 54, and BIP431 as BIP or as 431.
        wider = tuple(dict.fromkeys((letters, digits, str(int(digits)))))
        yield Spelled("identifier", *found.span(), f"{letters}:{int(digits)}", wider)

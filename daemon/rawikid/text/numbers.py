"""The numbers and dates in a text, in one spelling, so that a claim's can be sought in quotes."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from rawikid.text.dates import MONTH, MONTHS, find_dates, month_number
from rawikid.text.markdown.reading import as_read
from rawikid.text.markdown.struck import without_struck
from rawikid.text.numerals import HAN_NUMERALS, NUMBER_WORDS, value_of, whole_number

_WORD = f"(?ai:{NUMBER_WORDS})"
_NUMBER = re.compile(
    r"(?!零下)(?:(?P<version>\d++(?:\.\d++){2,}+)"
    # This is 1½ in NFKC.
    r"|(?P<whole>\d{0,9}?) ?(?P<above>\d)⁄(?P<below>[1-9]\d?)(?!\d)"
    r"|(?P<digits>\d{1,3}(?:,\d{3})++(?!\d)(?:\.\d++)?|\d++(?:\.\d++)?)"
    r"(?: ?(?P<scale>(?:hundred|thousand|[mb]illion|trillion)\b|[百千万萬亿億]{1,2}))?"
    rf"|\b(?P<words>{_WORD}\b(?:(?:-|(?<=hundred) and | ){_WORD}\b){{0,12}})"
    rf"|(?P<han>[{HAN_NUMERALS}]{{1,24}})|\b(?P<month>{MONTH})\b)"
)
# What stands before a negative number. A dash after a word joins, and one after an amount spans.
_SIGN = re.compile(
    r"(?:(?<![-A-Za-z0-9_)\]/.])[-−–]|−|\b[Mm]inus |零下 ?|(?<![正胜勝])[负負])[$€£¥]?$"
)
# NFKC would make 103 of 10³.
_SHIFTED = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹₀-₉])")
_RANGE_START = re.compile(r"[\d\0](?: ?[^\s\d,;:，、(（为是至到~]{1,2})? ?$")
_CONNECTIVE = re.compile(r"(?:to|or|[和与或]) ?$")
# Chinese numerals also stand in words such as 十分 and 一般. Before one of these they count.
_MEASURE = re.compile(r"[年月日天周岁歲倍元个個次人位种種条條项項%]|小时|小時|分钟|分鐘|秒")


class Number(msgspec.Struct, frozen=True):
    """A number in a text.

    `parts` may stand for it too. One that is not `sure` may be an ordinary word.
    """

    start: int
    written: str
    value: str
    parts: tuple[str, ...] = ()
    sure: bool = True

    @property
    def is_date(self) -> bool:
        return self.value.count("-") == 2


def numbers_in(text: str) -> set[str]:
    return {number.value for number in find_numbers(text) if number.sure}


def unsupported_numbers(text: str, quotes: Sequence[str]) -> list[str]:
    """The numbers and dates of a claim, as it writes them, that none of its quotations holds."""
    # A claim gives a quotation as it reads, or as it is written.
    standing = map(without_struck, quotes)
    readings = {form for one in standing for form in (html.unescape(one), as_read(one, True))}
    quoted = [number for reading in readings for number in find_numbers(reading)]
    held = {value for number in quoted for value in (number.value, *number.parts)}
    # Where a quotation has a whole date, a claim cannot make another date of its parts.
    loose = {number.value for number in quoted}
    missing = (
        number.written
        for number in find_numbers(html.unescape(text))
        if number.sure
        and number.value not in held
        and not (number.is_date and loose.issuperset(number.parts))
    )
    return list(dict.fromkeys(missing))


def find_numbers(text: str) -> Iterator[Number]:
    """Offsets count in the text's NFKC form, with single spaces."""
    text = " ".join(unicodedata.normalize("NFKC", _SHIFTED.sub("^", text)).split())
    pieces, done = [], 0
    for date in find_dates(text):
        if date.is_whole:
            parts = (str(date.year), str(date.month), str(date.day))
            written = text[date.start : date.end].rstrip("日号號 ")
            yield Number(date.start, written, "-".join(parts), parts)
            pieces += [text[done : date.start], "\0" * len(written)]
            done = date.start + len(written)
    text = "".join(pieces) + text[done:]
    for found in _NUMBER.finditer(text):
        number = _number(found)
        yield number if found["version"] or found["month"] else _signed(number, text)


def _signed(number: Number, text: str) -> Number:
    sign = _SIGN.search(text, max(0, number.start - 8), number.start)
    if not sign or number.value == "0":
        return number
    before = text[max(0, sign.start() - 6) : sign.start()]
    if sign[0][0] in "-–" and _RANGE_START.search(before) and not _CONNECTIVE.search(before):
        return number
    return replace(
        number,
        start=sign.start(),
        written=sign[0] + number.written,
        value=f"-{number.value}",
        parts=tuple(f"-{part}" for part in number.parts),
        sure=number.sure or sign[0][0] not in "-–负負",
    )


def _number(found: re.Match[str]) -> Number:
    start, written, text = found.start(), found[0], found.string
    if found["version"]:
        pieces = written.split(".")
        return Number(start, written, written, (".".join(pieces[:2]), *map(_spelled, pieces)))
    if found["above"]:
        amount = int(found["whole"] or 0) + Decimal(found["above"]) / Decimal(found["below"])
        blank = len(written) - len(written.lstrip())
        parts = tuple(_spelled(part) for part in found.group("whole", "above", "below") if part)
        return Number(start + blank, written[blank:], _spelled(f"{amount:.3f}"), parts)
    if found["digits"]:
        value = _spelled(found["digits"].replace(",", ""))
        if not found["scale"]:
            return Number(start, written, value)
        scaled = Decimal(value[:99]) * value_of(re.findall(r"[a-z]+|.", found["scale"]))
        return Number(start, written, _spelled(f"{scaled:f}"), (value,))
    if found["month"]:
        around = text[max(0, found.start() - 3) : found.end() + 3]
        sure = (written in MONTHS and written != "May") or any(map(str.isdigit, around))
        return Number(start, written, str(month_number(written)), sure=sure)
    if found["words"]:
        count = value_of([word for word in re.split("[- ]", written.lower()) if word != "and"])
        return Number(start, written, str(count), sure=count != 1)
    count = whole_number(written)
    sure = count != 1 and bool(_MEASURE.match(text, found.end()))
    return Number(start, written, str(count), sure=sure)


def _spelled(digits: str) -> str:
    if not digits.isascii():
        digits = "".join(str(unicodedata.decimal(digit, ".")) for digit in digits)
    whole, _, fraction = digits.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")

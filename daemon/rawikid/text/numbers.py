"""The numbers and dates in a text, in one spelling, so that a claim's can be sought in quotes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal

import msgspec

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_UNITS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_DIGITS = (
    {word: value for value, word in enumerate(_UNITS)}
    | {word: value * 10 for value, word in enumerate(_TENS, 2)}
    | {digit: value for value, digit in enumerate("零一二三四五六七八九")}
    | {"〇": 0, "两": 2, "兩": 2}
)
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"trillion": 10**12, "十": 10, "百": 100, "千": 10**3}
_SCALES |= {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN = "".join(word for word in (*_DIGITS, *_SCALES) if len(word) == 1)
_WORD = "|".join(word for word in (*_DIGITS, *_SCALES) if len(word) > 1)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + "|Sept"
_DAY = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th)?"

_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<![\d.])(?P<y>[12]\d{3}) ?[-/.年] ?(?P<m>[01]?\d) ?[-/.月] ?(?P<d>[0-3]?\d)(?!\d)",
        rf"\b(?P<m>{_MONTH})\.? {_DAY},? (?P<y>\d{{4}})\b",
        rf"\b{_DAY} (?:of )?(?P<m>{_MONTH})\.?,? (?P<y>\d{{4}})\b",
    )
]
_NUMBER = re.compile(
    r"(?P<version>\d++(?:\.\d++){2,}+)"
    r"|(?P<digits>\d{1,3}(?:,\d{3})++(?!\d)(?:\.\d++)?|\d++(?:\.\d++)?)"
    r"(?: ?(?P<scale>(?:hundred|thousand|[mb]illion|trillion)\b|[百千万萬亿億]{1,2}))?"
    rf"|\b(?P<words>(?i:(?:{_WORD})\b(?:(?:-|(?<=hundred) and | )(?:{_WORD})\b){{0,12}}))"
    rf"|(?P<han>[{_HAN}]{{1,24}})|\b(?P<month>{_MONTH})\b"
)
# Chinese numerals also stand in words such as 十分 and 一般. Before one of these they count.
_MEASURE = re.compile(r"[年月日天周岁歲倍元个個次人位种種条條项項%]|小时|小時|分钟|分鐘|秒")


class Number(msgspec.Struct, frozen=True):
    """`parts` may stand for it too. One that is not `sure` may be an ordinary word."""

    start: int
    written: str
    value: str
    parts: tuple[str, ...] = ()
    sure: bool = True


def numbers_in(text: str) -> set[str]:
    return {number.value for number in find_numbers(text) if number.sure}


def unsupported_numbers(text: str, quotes: Sequence[str]) -> list[str]:
    """The numbers and dates of a claim, as it writes them, that none of its quotations holds."""
    quoted = [number for quote in quotes for number in find_numbers(quote)]
    held = {value for number in quoted for value in (number.value, *number.parts)}
    # Where a quotation has a whole date, a claim cannot make another date of its parts.
    loose = {number.value for number in quoted}
    missing = (
        number.written
        for number in find_numbers(text)
        if number.sure
        and number.value not in held
        and not ("-" in number.value and loose.issuperset(number.parts))
    )
    return list(dict.fromkeys(missing))


def find_numbers(text: str) -> Iterator[Number]:
    """Offsets count in the text's NFKC form, with single spaces."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    for pattern in _DATES:
        for date in pattern.finditer(text):
            month = _MONTH_NUMBERS.get(date["m"][:3]) or int(date["m"])
            parts = (str(int(date["y"])), str(month), str(int(date["d"])))
            yield Number(date.start(), date[0], "-".join(parts), parts)
        text = pattern.sub(lambda date: "\0" * len(date[0]), text)
    for found in _NUMBER.finditer(text):
        yield _number(found)


def _number(found: re.Match[str]) -> Number:
    start, written, text = found.start(), found[0], found.string
    if found["version"]:
        pieces = written.split(".")
        return Number(start, written, written, (".".join(pieces[:2]), *map(_spelled, pieces)))
    if found["digits"]:
        value = _spelled(found["digits"].replace(",", ""))
        if not found["scale"]:
            return Number(start, written, value)
        scaled = Decimal(value[:99]) * _value(re.findall(r"[a-z]+|.", found["scale"]))
        return Number(start, written, _spelled(f"{scaled:f}"), (value,))
    if found["month"]:
        around = text[max(0, found.start() - 3) : found.end() + 3]
        sure = (written in _MONTHS and written != "May") or any(map(str.isdigit, around))
        return Number(start, written, str(_MONTH_NUMBERS[written[:3]]), sure=sure)
    if found["words"]:
        amount = _value([word for word in re.split("[- ]", written.lower()) if word != "and"])
        return Number(start, written, str(amount), sure=amount != 1)
    if all(digit in _DIGITS for digit in written):
        amount = int("".join(str(_DIGITS[digit]) for digit in written))
    else:
        amount = _value(list(written))
    return Number(
        start, written, str(amount), sure=amount != 1 and bool(_MEASURE.match(text, found.end()))
    )


def _spelled(digits: str) -> str:
    if not digits.isascii():
        digits = "".join(str(unicodedata.decimal(digit, ".")) for digit in digits)
    whole, _, fraction = digits.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")


def _value(words: list[str]) -> int:
    """Each scale multiplies the smaller amounts before it, in English and in Chinese alike."""
    amounts: list[int] = []
    for word in words:
        if (scale := _SCALES.get(word)) is None:
            amounts.append(_DIGITS.get(word, 0))
            continue
        smaller = 0
        while amounts and amounts[-1] < scale:
            smaller += amounts.pop()
        amounts.append((smaller or 1) * scale)
    return sum(amounts)

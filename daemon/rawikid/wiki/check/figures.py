"""A claim's figures against its evidence: their value, sign, scale, unit and direction."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal

import msgspec
from msgspec.structs import replace

from rawikid.text import lexicon
from rawikid.text.amounts import amounts_in
from rawikid.text.markdown.reading import as_read
from rawikid.text.markdown.struck import without_struck
from rawikid.text.numbers import Number, find_numbers
from rawikid.text.numerals import value_of
from rawikid.wiki.check.grounds import Ground
from rawikid.wiki.errors import Refusal

_UNITS = {key.split()[0] for key in lexicon.table("units").values()}
# A bare "degrees" or "times" may stand for several things.
_LOOSE_UNITS = {"celsius", "times"}
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds", "¥": "yuan"}
_MIXED_FRACTION = re.compile(r"(?<=\d)[ -]([1-9])/([2-9]|16|32)(?![\d/])")
_SCALE = re.compile(r"(?<=\d) ?([a-z]{7,8}|[百千万萬亿億]+)$")
_SHORT_SCALE = re.compile(r"([$€£¥]\d[\d.,]*) ?(k|m|bn?)\b", re.IGNORECASE)
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion"}
_RANGE = re.compile(r" ?(?:[-–~至到]|to|and|or) ?[$€£¥]?")
_HEDGE = r"(?:(?:about|around|over|nearly|just|only|some|约) ?)?[$€£¥]? ?$"
_END = re.compile(rf"(?:(?P<from>\bfrom |[从由從])|(?P<to>\bto |[到至])){_HEDGE}", re.IGNORECASE)
_BOUND = re.compile(
    r"(?:(?P<above>\b(?:over|more than|above|at least|after)|超过|多于|至少)"
    r"|(?P<below>\b(?:under|less than|fewer than|below|before)|不到|少于|不足)"
    r"|(?P<near>\b(?:about|around|roughly|nearly|almost|approximately)|约|近)) ?[$€£¥]?$",
    re.IGNORECASE,
)
_PERIOD = re.compile(
    r"(?P<decade>(?<=0)(?:['’]?s\b|年代))|(?P<century>(?:st|nd|rd|th)[ -]century|世纪)"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINAL_VALUES = {word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)}
# "About 100" is within this share of the figure, and "over 100" within this factor.
_NEAR = Decimal("0.1")
_LOOSEST = 4
# So many things can be counted in a list, which the model is left to do.
_COUNTABLE = 9
# "$20 million" would stand for anything from 15 to 25.
_FEWEST_DIGITS = 2


class Figure(msgspec.Struct, frozen=True):
    """A number in a text, with its unit.

    `scale` is what its word multiplies by, and `end` whether it is a change's "from" or "to".

    It may be `loose`: a bound "above", "below" or "near", a "decade" or a "century".
    """

    number: Number
    unit: str = ""
    size: float = 1
    scale: int = 1
    end: str = ""
    loose: str = ""

    @property
    def value(self) -> Decimal | None:
        """None for a date or a version."""
        plain = re.fullmatch(r"-?\d{1,40}(?:\.\d{1,40})?", self.number.value)
        return Decimal(self.number.value) if plain else None


def figures_in(text: str) -> list[Figure]:
    """Offsets count in `spelled(text)`."""
    text = spelled(text)
    amounts = [amount for amount in amounts_in(text) if amount.kind in _UNITS]
    figures: list[Figure] = []
    for number in sorted(find_numbers(text), key=lambda one: -one.start):
        figure, stop = Figure(number), number.start + len(number.written)
        if amount := next((one for one in amounts if one.start < stop <= one.end), None):
            figure = replace(figure, unit=amount.kind, size=amount.size)
        if scale := _SCALE.search(number.written):
            figure = replace(figure, scale=_times(scale[1]))
        if end := _END.search(text, max(0, number.start - 16), number.start):
            figure = replace(figure, end=end.lastgroup or "")
        lead = max(0, number.start - 16)
        if loose := _PERIOD.match(text, stop) or _BOUND.search(text, lead, number.start):
            figure = replace(figure, loose=loose.lastgroup or "")
        if figures and _RANGE.fullmatch(text, stop, figures[-1].number.start):
            # In "4 to 6 million", the word serves both.
            figures += [_scaled(figure, figures[-1].scale)] * (
                figures[-1].scale > figure.scale == 1
            )
        figures.append(figure)
    return figures[::-1]


def spelled(text: str) -> str:
    text = _MIXED_FRACTION.sub(r" \1⁄\2", html.unescape(text))
    text = _SHORT_SCALE.sub(lambda found: f"{found[1]} {_SHORT_SCALES[found[2][0].lower()]}", text)
    text = re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹₀-₉])", "^", re.sub(r"\bper cent\b", "percent", text))
    return " ".join(unicodedata.normalize("NFKC", text).split())


def with_sources_figures(text: str, grounds: Sequence[Ground]) -> str:
    """The claim with each rounded or converted figure as its source writes it, since an
    entailment model cannot calculate. Raises `Refusal` for one that the evidence lacks."""
    held = [figure for ground in grounds for figure in _held(ground)]
    around = [figure for ground in grounds for figure in _around(ground)]
    signs = {sign for ground in grounds for sign in _CURRENCIES if sign in ground.text}
    matches: dict[int, tuple[Figure, list[Figure]]] = {}
    for figure in (one for one in figures_in(text) if one.number.sure):
        same = [other for other in held if _agrees(figure, other, signs)]
        same = same or [other for other in around if _is_setting(figure, other)]
        if not same and (_is_countable(figure) or any(_takes_in(figure, one) for one in held)):
            matches.pop(figure.number.start, None)
        elif same or figure.number.start not in matches:
            matches[figure.number.start] = figure, same
    if missing := [one for one, same in matches.values() if not same and not _is_made(one, held)]:
        raise _lacking(missing, held)
    _require_direction([*matches.values()])
    text = spelled(text)
    for start, (figure, same) in sorted(matches.items(), reverse=True):
        written = figure.number.written
        if figure.value and same and all(_is_reworded(figure, other) for other in same):
            text = text[:start] + same[0].number.written + text[start + len(written) :]
    return text


def _held(ground: Ground) -> Iterator[Figure]:
    """Those of the quotation, each as its whole sentence gives it."""
    standing = without_struck(ground.quote)
    readings = (standing, as_read(standing, markdown=True))
    numbers = [number for one in readings for number in find_numbers(spelled(one))]
    quoted = {value for number in numbers for value in (number.value, *number.parts)}
    whole = figures_in(" ".join(sentence.text for sentence in ground.sentences))
    for figure in whole:
        if not quoted.isdisjoint((figure.number.value, *figure.number.parts)):
            yield figure
            if ground.scale and figure.scale == 1 and figure.unit != "share":
                yield _scaled(figure, _times(ground.scale))
    for word in re.findall("[a-z]+", standing.lower()):
        if word in _ORDINAL_VALUES:
            yield Figure(Number(0, word, _ORDINAL_VALUES[word]))
    # Such as those in a link's address, which the sentence as it reads does not show.
    seen = {value for one in whole for value in (one.number.value, *one.number.parts)}
    yield from (Figure(one) for one in numbers if one.value not in seen and one.start)


def _around(ground: Ground) -> Iterator[Figure]:
    """Those of the source's title and date, of the headings and of a table's columns."""
    names = (cell.rpartition(": ")[0] for one in ground.sentences for cell in one.named.split("; "))
    yield from figures_in("; ".join((ground.setting, *names)))
    if date := ground.context.date:
        yield from figures_in(date)


def _agrees(claimed: Figure, held: Figure, signs: set[str]) -> bool:
    value, other = claimed.value, held.value
    if value is None or other is None:
        return claimed.number.value in (held.number.value, *held.number.parts)
    if claimed.unit and claimed.unit == held.unit:
        other *= Decimal(str(held.size)) / Decimal(str(claimed.size))
    elif _units_differ(claimed, held, signs):
        return False
    if claimed.scale == 1:
        return value == other
    shown = (value / claimed.scale).normalize()
    step = Decimal(1).scaleb(min(0, int(shown.as_tuple().exponent)))
    rounded = (other / claimed.scale / step).to_integral_value(ROUND_HALF_UP) * step
    return value == other or (rounded == shown and abs(shown / step) >= 10 ** (_FEWEST_DIGITS - 1))


def _takes_in(claimed: Figure, held: Figure) -> bool:
    """Whether a bound or a period is true of a figure."""
    value = claimed.value
    other = Decimal(held.number.parts[0]) if held.number.is_date else held.value
    if value is None or other is None:
        return False
    if claimed.loose == "century":
        return (other - 1) // 100 + 1 == value
    if claimed.loose == "decade":
        span = 100 if value % 100 == 0 else 10
        return 0 <= (other if value >= 100 else other % 100) - value < span
    if (claimed.unit, claimed.size) != (held.unit, held.size) and claimed.unit and held.unit:
        return False
    if _is_year(claimed) != _is_year(held):
        return False
    if claimed.loose == "near":
        return abs(other - value) <= _NEAR * abs(other) and not _is_year(held)
    if claimed.loose == "above":
        return held.loose != "below" and value < other <= _LOOSEST * value
    return claimed.loose == "below" and held.loose != "above" and other < value <= _LOOSEST * other


def _is_year(figure: Figure) -> bool:
    number = figure.number
    return number.is_date or bool(re.fullmatch(r"1\d{3}|20\d\d", number.written))


def _is_countable(claimed: Figure) -> bool:
    in_words = claimed.number.written.isalpha() and not claimed.number.written.istitle()
    return in_words and not claimed.unit and 0 < (claimed.value or 0) <= _COUNTABLE


def _units_differ(claimed: Figure, held: Figure, signs: set[str]) -> bool:
    if claimed.unit and held.unit:
        return not _LOOSE_UNITS.intersection((claimed.unit, held.unit)) or held.unit == "share"
    # In a column of figures, only the first has its sign.
    named = {_CURRENCIES[sign] for sign in signs}
    return bool(named) and claimed.unit in _CURRENCIES.values() and claimed.unit not in named


def _is_setting(claimed: Figure, other: Figure) -> bool:
    number = other.number
    if number.is_date:
        is_month = claimed.number.written.isalpha() or claimed.size > 1
        parts = number.parts[: 1 + is_month]
        return claimed.number.value in (number.value, *parts)
    return claimed.number.value in (number.value, *number.parts) and claimed.unit == other.unit


def _is_made(date: Figure, held: list[Figure]) -> bool:
    """Whether a date's parts all stand loose. A whole date lends none to another."""
    loose = {figure.number.value for figure in held}
    return date.number.is_date and loose.issuperset(date.number.parts)


def _is_reworded(claimed: Figure, held: Figure) -> bool:
    in_digits = claimed.number.written[0].isdigit() and held.number.written[0].isdigit()
    return in_digits and held.value is not None and claimed.size == held.size


def _require_direction(matches: list[tuple[Figure, list[Figure]]]) -> None:
    turned = {
        figure.end: figure.number.written
        for figure, same in matches
        if figure.end and same and all(other.end not in ("", figure.end) for other in same)
    }
    if len(turned) == 2:
        raise Refusal(
            "number",
            f"The claim goes from {turned['from']} to {turned['to']}, and its source the other "
            "way. Give the change as the source does.",
        )


def _lacking(missing: list[Figure], held: list[Figure]) -> Refusal:
    written = ", ".join(dict.fromkeys(figure.number.written for figure in missing))
    digits = {value for one in held for value in (one.number.value, *one.number.parts)}
    alike = all(not digits.isdisjoint((one.number.value, *one.number.parts)) for one in missing)
    if alike and not any(figure.number.is_date for figure in missing):
        message = f"The claim gives {written} with another unit, currency or scale than its source."
        return Refusal("number", f"{message} Give them as the source's whole sentence does.")
    return Refusal(
        "number",
        f"The claim has {written}, which none of its quotations holds. Give numbers and dates as "
        "the source does, and quote the words that hold them.",
    )


def _scaled(figure: Figure, scale: int) -> Figure:
    if figure.value is None:
        return figure
    number = figure.number
    value = f"{(figure.value * scale).normalize():f}"
    return replace(figure, number=replace(number, value=value, parts=(number.value,)), scale=scale)


def _times(words: str) -> int:
    return value_of(re.findall(r"[a-z]+|.", words)) or 1

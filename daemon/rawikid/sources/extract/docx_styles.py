"""What a Word paragraph's style makes of it: a heading, a numbered item, struck text."""

import re
from collections.abc import Iterator

from rawikid.sources.extract.package import Element, attribute, name_of
from rawikid.sources.extract.runs import SHIFTS, Look

_LEVELS = 9
_OFF = ("0", "false", "off")
# In half points. Text is nudged by less to line it up with a picture or a formula.
_LEAST_SHIFT = 5
_USUAL_SIZE = 24
_SMALLER = 0.85
_HEADING_NAME = re.compile(r"heading ?([1-9])", re.IGNORECASE)
_CHINESE_DIGITS = "零一二三四五六七八九"
_ROMAN_ONES = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]


def _value(element: Element | None, path: str) -> str | None:
    return attribute(element.find(path), "val") if element is not None else None


def _by_id(root: Element | None, tag: str, key: str) -> dict[str | None, Element]:
    found = root.findall("{*}" + tag) if root is not None else []
    return {attribute(element, key): element for element in found}


def _half_points(value: str | None, usual: int) -> int:
    return int(value) if value and re.fullmatch(r"-?[0-9]{1,4}", value) else usual


class Styles:
    """A Word file's styles and list numbering.

    `marker` counts, so it is to be asked once for each paragraph, in their order.
    """

    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = _by_id(styles, "style", "styleId")
        self._lists = _by_id(numbering, "num", "numId")
        self._schemes = _by_id(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str | None, int]] = set()

    def _lineage(self, element: Element, style: str = "{*}pPr/{*}pStyle") -> Iterator[Element]:
        yield element
        name, seen = _value(element, style), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = _value(self._styles[name], "{*}basedOn")

    def _inherited(self, paragraph: Element, path: str) -> str | None:
        return next(filter(None, (_value(one, path) for one in self._lineage(paragraph))), None)

    def look(self, run: Element, paragraph: Element) -> Look:
        """From the run's own properties, its style and its paragraph's style, in that order."""
        values = self._settings(run, paragraph)

        def is_on(name: str) -> bool:
            return values.get(name, "off") not in _OFF

        shift = SHIFTS.get(values.get("vertAlign"), "")
        if not shift and (position := _half_points(values.get("position"), 0)):
            before = next(run.itersiblings("{*}r", preceding=True), run)
            sizes = (self._settings(one, paragraph).get("sz") for one in (run, before))
            size, size_before = (_half_points(one, _USUAL_SIZE) for one in sizes)
            if position >= _LEAST_SHIFT or size < size_before * _SMALLER:
                shift = "raised" if position > 0 else "lowered"
        is_white = values.get("color", "").upper() == "FFFFFF"
        return Look(is_on("strike") or is_on("dstrike"), is_on("vanish"), shift, is_white)

    def _settings(self, run: Element, paragraph: Element) -> dict[str, str]:
        holders = [*self._lineage(run, "{*}rPr/{*}rStyle"), *self._lineage(paragraph)]
        return {
            name_of(setting): attribute(setting, "val") or "on"
            for holder in reversed(holders)
            for setting in holder.findall("{*}rPr/*")
        }

    def is_title(self, paragraph: Element) -> bool:
        return (self._name(paragraph) or "").lower() == "title"

    def _name(self, paragraph: Element) -> str | None:
        return self._inherited(paragraph, "{*}name") or _value(paragraph, "{*}pPr/{*}pStyle")

    def heading_level(self, paragraph: Element) -> int | None:
        if self.is_title(paragraph):
            return 1
        if named := _HEADING_NAME.fullmatch(self._name(paragraph) or ""):
            return int(named[1])
        outline = int(self._inherited(paragraph, "{*}pPr/{*}outlineLvl") or _LEVELS)
        return outline + 1 if outline < _LEVELS else None

    def marker(self, paragraph: Element) -> str:
        """The number that Word shows before the paragraph, `-` for a bullet, or nothing."""
        list_id = self._inherited(paragraph, "{*}pPr/{*}numPr/{*}numId")
        scheme = _value(self._lists.get(list_id), "{*}abstractNumId")
        depth = int(self._inherited(paragraph, "{*}pPr/{*}numPr/{*}ilvl") or 0)
        levels = _by_id(self._schemes.get(scheme), "lvl", "ilvl")
        if (level := levels.get(str(depth))) is None:
            return ""
        if _value(level, "{*}numFmt") == "bullet":
            return "-"
        counts = {d: n for d, n in self._counts.get(scheme, {}).items() if d <= depth}
        first = int(_value(level, "{*}start") or 1)
        counts[depth] = self._restart(list_id, depth) or counts.get(depth, first - 1) + 1
        self._counts[scheme] = counts

        def number(found: re.Match[str]) -> str:
            place = int(found[1]) - 1
            return spelled(counts.get(place, 1), _value(levels.get(str(place)), "{*}numFmt") or "")

        return re.sub(r"%([1-9])", number, _value(level, "{*}lvlText") or "")

    def _restart(self, list_id: str | None, depth: int) -> int:
        if (list_id, depth) in self._begun:
            return 0
        self._begun.add((list_id, depth))
        override = _by_id(self._lists[list_id], "lvlOverride", "ilvl").get(str(depth))
        return int(_value(override, "{*}startOverride") or 0)


def spelled(number: int, form: str) -> str:
    tens, ones = divmod(number, 10)
    if form.endswith("Letter") and 1 <= number <= 26:
        letters = chr(ord("a") + number - 1)
    elif form.endswith("Roman") and 1 <= number < 40:
        letters = "x" * tens + _ROMAN_ONES[ones]
    elif "Counting" in form and 1 <= number < 100:
        upper = (_CHINESE_DIGITS[tens] if tens > 1 else "") + ("十" if tens else "")
        return upper + (_CHINESE_DIGITS[ones] if ones else "")
    else:
        return "" if form == "none" else str(number)
    return letters.upper() if form.startswith("upper") else letters

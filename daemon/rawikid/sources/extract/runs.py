"""Text with the formatting that carries meaning, written so that no part fuses with the next."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal

import msgspec

from rawikid.text.scripts import WIDE
from rawikid.text.wrapping import LOWERED, RAISED

Shift = Literal["", "raised", "lowered"]

_FIGURES = re.compile(r"[-−+]?[0-9]+[-−+]?|[-−+]")
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ère|e|ème|nde|o|a|de|ste", re.IGNORECASE)
_SET_OFF = re.compile(r"\W+|\[.*\]|\(.*\)")
# More than this is small print, and no power or index.
_LONGEST_SHIFTED = 40
_STRUCK_LINE = re.compile(r"\S(?:.*\S)?")


class Look(msgspec.Struct, frozen=True):
    struck: bool = False
    hidden: bool = False
    shift: Shift = ""
    white: bool = False  # unseen on most pages, though not on a dark one


PLAIN = Look()
# As Word and Excel name them.
SHIFTS: dict[str | None, Shift] = {"superscript": "raised", "subscript": "lowered"}
Run = tuple[str, Look]
# Stands where something that is no text, such as a note's mark or a box's edge, parts two runs.
APART = "\uffff"
_PARTED = re.compile(rf"(?<=[^\W{WIDE}]){APART}+(?=[^\W{WIDE}])")


def written(runs: Iterable[Run]) -> str:
    """`~~struck~~`, `10³`, `H₂O` and `x^(n+1)`. What is hidden is left out."""
    shown = (run for run in runs if run[0] and not run[1].hidden)
    pieces: list[str] = []
    after_struck = False
    for struck, group in groupby(shown, key=lambda run: run[1].struck):
        text = _shifted(group)
        if not text.strip(APART):
            continue
        if struck:
            text = _parted(text)
            text = _STRUCK_LINE.sub(r"~~\g<0>~~", re.sub(r"(?<!\\)~", r"\\~", text))
        if pieces and (_touches(text[0]) if after_struck else _touches(pieces[-1][-1])):
            pieces.append(" " * (not pieces[-1][-1].isspace() and not text[0].isspace()))
        pieces.append(text)
        after_struck = struck
    return _parted("".join(pieces))


def _parted(text: str) -> str:
    return _PARTED.sub(" ", text).replace(APART, "") if APART in text else text


def _touches(character: str) -> bool:
    return character.isalnum() or character in "~\\$€£¥"


def _shifted(runs: Iterable[Run]) -> str:
    groups = [
        (shift, _joined(group).replace("~~", "\\~\\~"))
        for shift, group in groupby(runs, key=lambda run: run[1].shift)
    ]
    texts = ["", *(text for _, text in groups), ""]
    return "".join(
        shifted(_parted(text), shift, texts[place][-1:], texts[place + 2][:1]) if shift else text
        for place, (shift, text) in enumerate(groups)
    )


def _joined(runs: Iterable[Run]) -> str:
    colours = groupby(runs, key=lambda run: run[1].white)
    return APART.join("".join(text for text, _ in group) for _, group in colours)


def shifted(text: str, shift: Shift, before: str = "x", after: str = "") -> str:
    """Raised or lowered text, between these two characters."""
    core = text.strip()
    if _FIGURES.fullmatch(core):
        return text.translate(RAISED if shift == "raised" else LOWERED)
    is_ordinal = shift == "raised" and before.isdigit() and _ORDINAL.fullmatch(core)
    if not core or is_ordinal or _SET_OFF.fullmatch(core):
        return text
    if len(core) > _LONGEST_SHIFTED or not before.strip():
        return f" {text} "
    is_single = len(core) == 1 and not (text == core and after.isalnum())
    mark = "^" if shift == "raised" else "_"
    return text.replace(core, mark + (core if is_single else f"({core})"))

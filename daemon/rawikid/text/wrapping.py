"""Typeset text as plain text: lines that were broken to fit a width, and shifted digits."""

import re

from rawikid.text.scripts import WIDE

_IS_UNSPACED = re.compile(f"[{WIDE}]")
RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
LOWERED = str.maketrans("0123456789-−+", "₀₁₂₃₄₅₆₇₈₉₋₋₊")


def is_wide(character: str) -> bool:
    return bool(_IS_UNSPACED.match(character))


def _separator(before: str, after: str) -> str:
    return "" if is_wide(before[-1:]) and is_wide(after[:1]) else " "


def unwrap(text: str) -> str:
    pieces: list[str] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        pieces += [_separator(pieces[-1], line), line] if pieces else [line]
    return "".join(pieces)

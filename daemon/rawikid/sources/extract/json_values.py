"""JSON as an outline of its values under their keys, with no brackets, quotes or escapes."""

import json
from collections.abc import Iterator
from contextlib import suppress

from rawikid.sources.extract import blocks
from rawikid.text.plain import unix_lines, well_formed

# Deeper levels are not indented further, so that the text grows no faster than the file.
_DEEPEST_INDENT = 6


class _Members(list[tuple[str, object]]):
    """An object, with every key that it repeats."""


# Numbers stay as they are written.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_Members, parse_float=str, parse_int=str, parse_constant=str, strict=False
)


def outline(text: str) -> str | None:
    """Of one value or of several, as JSON Lines has. None if the text is not JSON."""
    values, place, text = [], 0, text.strip()
    while place < len(text):
        try:
            value, place = _DECODER.raw_decode(text, place)
        except ValueError:
            return None
        values.append(value)
        while text[place : place + 1].isspace():
            place += 1
    lines = _lines(values[0] if len(values) == 1 else values, 0)
    return well_formed("".join(f"{line}\n" for line in lines))


def _lines(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, _Members):
        members = [(key, _opened(inner)) for key, inner in value]
        # A plain member stands with the others of its object, ahead of the nested ones.
        for key, inner in sorted(members, key=lambda member: _is_nested(member[1])):
            name = blocks.visible_line(key)
            if _is_nested(inner):
                inside = _item if isinstance(inner, _Members) else _lines
                if lines := list(inside(inner, depth)):
                    yield from [blocks.paragraph(f"{name}:"), *lines]
            elif plain := _plain(inner):
                yield from blocks.paragraph(f"{name}: {plain}").split("\n")
    elif isinstance(value, list):
        for inner in value:
            yield from _item(inner, depth)
    elif plain := blocks.paragraph(_plain(value)):
        yield from plain.split("\n")


def _opened(value: object) -> object:
    """Exports often hold JSON as a string, whose own escapes would stay in the text."""
    if isinstance(value, str) and value.startswith(('{"', '[{"')):
        with suppress(ValueError):
            return _DECODER.decode(value)
    return value


def _item(value: object, depth: int) -> list[str]:
    lines = list(_lines(value, depth + 1))
    if depth >= _DEEPEST_INDENT:
        return lines
    return [("  " if place else "- ") + line for place, line in enumerate(lines)]


def _is_nested(value: object) -> bool:
    return isinstance(value, list) and any(
        isinstance(inner, list | tuple) or (isinstance(inner, str) and " " in inner)
        for inner in value
    )


def _plain(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_plain, value)))
    if isinstance(value, bool):
        return str(value).lower()
    return unix_lines(value).strip() if isinstance(value, str) else ""

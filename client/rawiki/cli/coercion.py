"""Turning typed words into values with msgspec.

typer would import pydantic for this, which takes longer than all the rest of a search.
"""

from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

import msgspec
import typer


def coerce_with_msgspec(params: Iterable[Any]) -> None:
    for param in params:
        param.get_runtime_param = _Coercion


class _Coercion:
    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        kind = param.type_descriptor.annotation
        try:
            if get_origin(kind) is list:
                return [_convert(each, get_args(kind)[0], param) for each in value or ()]
            return None if value is None else _convert(value, kind, param)
        except ValueError as error:
            raise typer.BadParameter(str(error), ctx=ctx, param=param) from None


def _convert(word: Any, kind: Any, param: Any) -> Any:
    if kind is str:
        if any("\ud800" <= character <= "\udfff" for character in word):
            raise ValueError("it is not UTF-8. Check the terminal's encoding.")
        return word
    try:
        # Python's own parsers take ".5" and "08", which msgspec's JSON rules refuse.
        value = kind(word) if kind in (int, float) else msgspec.convert(word, kind, strict=False)
    except (ValueError, msgspec.ValidationError):
        raise ValueError(f"{word!r} is not {_expected(kind, param)}.") from None
    if kind in (int, float) and not param.min <= value <= (param.max or 2**31):
        raise ValueError(f"{word!r} is not {_expected(kind, param)}.")
    return value


def _expected(kind: Any, param: Any) -> str:
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(get_args(kind))
    number = "a whole number" if kind is int else "a number"
    return f"{number} from {param.min} " + (f"to {param.max}" if param.max else "up")

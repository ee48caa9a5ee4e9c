"""Tools declared as structs: the name, the description and the arguments come from the class."""

import hashlib
import inspect
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from rawiki.protocol.compile import Tool


class Arguments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The arguments of one tool. A subclass's `tag` is the tool's name."""


class BadCall(Exception):
    """A call that cannot be carried out. The message tells the model how to mend it."""


A = TypeVar("A", bound=Arguments)


def name_of(kind: type[Arguments]) -> str:
    return str(kind.__struct_config__.tag)


def describe(kinds: Sequence[type[Arguments]]) -> tuple[Tool, ...]:
    tools = []
    for kind in kinds:
        (schema,), parts = msgspec.json.schema_components([kind], ref_template="{name}")
        parameters = _plain(schema, parts)
        del parameters["properties"]["type"]
        parameters["required"].remove("type")
        tools.append(
            Tool(name_of(kind), " ".join((inspect.getdoc(kind) or "").split()), parameters)
        )
    return tuple(tools)


def _plain(schema: dict[str, Any], parts: dict[str, Any]) -> dict[str, Any]:
    """A schema without references or unions, which many servers' chat templates cannot render."""
    if "$ref" in schema:
        schema = {
            k: v for k, v in parts[schema["$ref"]].items() if k not in ("title", "description")
        }
    if "anyOf" in schema:  # the first choice is the one to teach; the others are only tolerated
        return _plain(max(schema["anyOf"], key=lambda choice: "$ref" in choice), parts)
    plain = {k: v for k, v in schema.items() if k not in ("default", "additionalProperties")}
    if "enum" in plain:
        plain["type"] = "string"
    if "items" in plain:
        plain["items"] = _plain(plain["items"], parts)
    if "properties" in plain:
        plain["properties"] = {k: _plain(v, parts) for k, v in plain["properties"].items()}
    return plain


def parse(kinds: Sequence[type[A]], name: str, arguments: dict[str, Any]) -> A:
    kind = next((kind for kind in kinds if name_of(kind) == name), None)
    if kind is None:
        raise BadCall(f"There is no such tool. The tools are: {', '.join(map(name_of, kinds))}.")
    lists = {
        f.name for f in msgspec.structs.fields(kind) if getattr(f.type, "__origin__", 0) is list
    }
    given = {
        key: _as_list(value) if key in lists else value
        for key, value in _without_nulls(arguments).items()
    }
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        names = ", ".join(kind.__struct_fields__) or "none"
        raise BadCall(f"{str(error)[:300]}. The arguments of {name} are: {names}.") from None


def _as_list(value: object) -> object:
    """Models often send a list as JSON text, or its one item bare."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(msgspec.DecodeError, RecursionError):
            return _without_nulls(msgspec.json.decode(value))
    return value if isinstance(value, list) else [value]


def _without_nulls(value: Any, depth: int = 5) -> Any:
    if depth and isinstance(value, dict):
        return {k: _without_nulls(v, depth - 1) for k, v in value.items() if v is not None}
    if depth and isinstance(value, list):
        return [_without_nulls(item, depth - 1) for item in value]
    return value


def as_data(text: str) -> str:
    """Text between tags that it cannot close, since they hold its own hash."""
    tag = "data-" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]
    return f"<{tag}>\n{text}\n</{tag}>"

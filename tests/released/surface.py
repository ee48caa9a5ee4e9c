"""The public surface as lines. `python -m tests.released.surface` prints today's."""

import inspect

import msgspec

from rawiki import AsyncClient, Client, errors, evaluation
from rawiki.cli.app import root_command
from rawiki.protocol.events import Event
from rawikid.server.handlers import ROUTES
from rawikid.settings import Settings


def _messages():
    requests = [route.request for route in ROUTES.values()]
    results = [request.result_type() for request in requests]
    _, schemas = msgspec.json.schema_components([*requests, *results, Event, Settings])
    for name, schema in schemas.items():
        for field, value in schema["properties"].items():
            kinds = [
                each.get("type") or each.get("$ref", "enum") for each in value.get("anyOf", [value])
            ]
            yield f"field {name}.{field}: {' '.join(kind.split('/')[-1] for kind in kinds)}"
    for request in requests:
        fields = msgspec.structs.fields(request)
        yield f"requires {request.operation()}: {' '.join(f.name for f in fields if f.required)}"
        yield from (f"argument {request.operation()} {n} {f.name}" for n, f in enumerate(fields))


def _python():
    for owner in (Client, AsyncClient):
        yield from (f"method {owner.__name__}.{name}" for name in dir(owner) if name[0] != "_")
    for function in (Client, Client.events, evaluation.evaluate):
        yield from (
            f"parameter {function.__name__} {p}" for p in inspect.signature(function).parameters
        )
    yield from (f"error {e.__name__} {e.code}" for e in errors.RawikiError.__subclasses__())


def _commands(command, name):
    yield f"command {name}"
    for parameter in command.params:
        yield from (f"flag {name} {flag}" for flag in parameter.opts if flag.startswith("-"))
    for word in command.list_commands(None) if hasattr(command, "commands") else ():
        yield from _commands(command.get_command(None, word), f"{name} {word}")


def surface():
    lines = {*_messages(), *_python(), *_commands(root_command(), "rawiki")}
    return sorted(line.strip() for line in lines)


if __name__ == "__main__":
    print("\n".join(surface()))

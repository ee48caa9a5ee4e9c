"""The compiler's prompts, from the files in prompts/."""

from importlib.resources import files
from string import Template

import msgspec

from rawikid.models.chat.size import head
from rawikid.wiki.log.changes import Change

_CUT = "\n[The rest of SCHEMA.md is left out for its length.]"


def _filled(name: str, **values: str) -> str:
    text = files(__package__).joinpath("prompts", f"{name}.md").read_text("utf-8")
    return Template(text).substitute(values).strip()


def instructions(assistant: bool) -> str:
    return "\n\n".join(map(_filled, ["instructions", *["assistant"] * assistant]))


def task(change: Change) -> str:
    """The kind of change and the path, as a JSON string, since a file's name is anybody's text."""
    kind = change.kind if change.kind in ("revised", "redo") else "added"
    return _filled(kind, path=msgspec.json.encode(change.path).decode())


def rules(schema: str, tokens: int) -> str:
    if not (schema := schema.strip()):
        return ""
    start = head(schema, tokens)
    return _filled("rules", schema=start if start == schema else start + _CUT)

"""The YAML at the top of a Markdown file."""

import re

# Far above any real front matter. Past it, the first line is a horizontal rule.
_LONGEST_FRONT_MATTER = 100_000
# libyaml recurses on the C stack, once for each level that these characters can open.
_MOST_YAML_OPENERS = 2000
_FRONT_MATTER = re.compile(
    r"\ufeff?---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*+(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE
)
_KEY = re.compile(r"^(\w[\w .-]{0,80}):(?=\s)", re.MULTILINE)


def split_front_matter(text: str) -> tuple[dict[str, object], int]:
    """The YAML front matter's values, scalars as strings, and the offset of the body."""
    found = _FRONT_MATTER.match(text, 0, _LONGEST_FRONT_MATTER)
    if not found:
        return {}, 0
    block = found[1]
    values = _load_yaml(block) or _load_each_key(block)
    # Prose between two horizontal rules is part of the body.
    return (values, found.end()) if values or not block.strip() else ({}, 0)


def body_start(text: str) -> int:
    """The offset that `split_front_matter` gives, mostly without reading the YAML."""
    found = _FRONT_MATTER.match(text, 0, _LONGEST_FRONT_MATTER)
    return found.end() if found and _KEY.search(found[1]) else split_front_matter(text)[1]


def _load_yaml(block: str) -> dict[str, object]:
    import yaml

    if sum(map(block.count, "[{-?")) > _MOST_YAML_OPENERS:
        return {}
    try:
        values = yaml.load(block, yaml.CBaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def _load_each_key(block: str) -> dict[str, object]:
    """People write `title: KB: Something`, which is no YAML and must not cost the other keys."""
    values: dict[str, object] = {}
    parts = _KEY.split(block)
    for key, value in zip(parts[1::2], parts[2::2], strict=True):
        values |= _load_yaml(f"{key}:{value}") or {key: value.strip()}
    return values


def strings_in(value: object) -> list[str]:
    """A front matter value as a list. YAML reads an unquoted `[[name]]` as nested lists."""
    if isinstance(value, list):
        inner = (one if isinstance(one, list) else [one] for one in value)
        flat = (one[0] if isinstance(one, list) and one else one for row in inner for one in row)
        return [one for one in flat if one and isinstance(one, str)]
    return [value] if value and isinstance(value, str) else []

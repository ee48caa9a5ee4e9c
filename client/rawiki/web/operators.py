"""The search box's operators: "a phrase", -word, tag:name, path:folder and speaker:name."""

import re

import msgspec

_QUOTED = r'["“](?P<{}>[^"“”]*+)["”]'
_OPERATOR = re.compile(
    rf"(?<!\S)(?P<name>tag:|path:|speaker:|-)(?:{_QUOTED.format('spaced')}|(?P<word>[^\s\"“-]\S*+))"
    rf"|{_QUOTED.format('phrase')}"
)


class SearchBox(msgspec.Struct, frozen=True):
    query: str
    phrases: list[str] = []
    exclude: list[str] = []
    tags: list[str] = []
    paths: list[str] = []
    speakers: list[str] = []


def read_box(text: str) -> SearchBox:
    """An unclosed quotation, --flag and -18 are plain text."""
    names = (None, "-", "tag:", "path:", "speaker:")
    found: dict[str | None, list[str]] = {name: [] for name in names}

    def take(operator: re.Match[str]) -> str:
        name, value = operator["name"], operator["spaced"] or operator["word"] or operator["phrase"]
        if not any(map(str.isalnum, value or "")) or (name == "-" and value[0].isdigit()):
            return operator[0]
        found[name].append(value)
        return " " if name else f" {value} "

    return SearchBox(" ".join(_OPERATOR.sub(take, text).split()), *found.values())

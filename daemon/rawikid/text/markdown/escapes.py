"""Making any text stay text in Markdown, and reading it back."""

import re
from collections.abc import Iterator
from urllib.parse import quote

_CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
_BLANKS = re.compile(rf"[\s{_CONTROLS}]+")
_CONTROL = re.compile(rf"[{_CONTROLS}]|(?<!\S)\s|\s\Z")
_BACKTICKS = re.compile(r"`+")
# Only what could be read as markup, in CommonMark, on GitHub or in Obsidian.
_MARKUP = re.compile(
    r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|<(?!\s)|&(?=#?\w{1,32};)|(?<!\S)#(?=\w)"
    r"|=(?==)|%(?=%)|\^\Z"
)
# These are markup only in pairs.
_PAIRED = ("$", "~")
_OPENS_BLOCK = re.compile(r"[#>|]|[-+](?=\s|\Z|-)|\d{1,9}(?=[.)](?:\s|\Z))")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#(\d{1,6});")
# Obsidian does not decode %26, so an ampersand stays unless it would be read as an entity.
_UNSAFE_IN_TARGET = re.compile(rf"[\s{_CONTROLS}%#?()<>\[\]\\\"'`|^:*$]|&(?=#?\w+;)")


def one_line(text: str) -> str:
    return " ".join(text.split()) if text.isprintable() else _BLANKS.sub(" ", text).strip()


def code_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where inline code stands, its backticks included."""
    runs = [run.span() for run in _BACKTICKS.finditer(text)]
    waiting: dict[int, list[int]] = {}
    for index in reversed(range(len(runs))):
        waiting.setdefault(runs[index][1] - runs[index][0], []).append(index)
    index = 0
    while index < len(runs):
        start, end = runs[index]
        start += _is_escaped(text, start)
        closers = waiting.get(end - start, [])
        while closers and closers[-1] <= index:
            closers.pop()
        if closers:
            index = closers[-1]
            yield start, runs[index][1]
        index += 1


def _is_escaped(text: str, offset: int) -> bool:
    start = offset
    while start and text[start - 1] == "\\":
        start -= 1
    return (offset - start) % 2 == 1


def fence_for(code: str) -> str:
    """A fence that is longer than any run of backticks in the code."""
    return "`" * max(3, 1 + max(map(len, _BACKTICKS.findall(code)), default=0))


def literal(text: str) -> str:
    """Markdown of one line from which `unescape` gives back exactly this text."""
    escaped = _escape(text, [mark for mark in _PAIRED if text.count(mark) > 1])
    return _CONTROL.sub(lambda found: f"&#{ord(found[0])};", escaped)


def inline(text: str) -> str:
    """Markdown that reads as this text, on one line, with its inline code kept as code."""
    text = one_line(text)
    paired = [mark for mark in _PAIRED if text.count(mark) > 1]
    parts, done = [], 0
    for start, end in code_spans(text):
        # Half of a run of backticks, escaped beside the other half, reads differently by parser.
        if text[start - 1 : start] != "`":
            parts += [_escape(text[done:start], paired), text[start:end]]
            done = end
    return "".join(parts) + _escape(text[done:], paired)


def paragraph(markdown: str) -> str:
    """Inline Markdown, made safe to stand at the start of a line."""
    found = _OPENS_BLOCK.match(markdown)
    if not found:
        return markdown
    cut = found.end() if found[0].isdigit() else 0
    return f"{markdown[:cut]}\\{markdown[cut:]}"


def heading(level: int, text: str) -> str:
    markdown = inline(text)
    if markdown.endswith("#") and not markdown.rstrip("#")[-1:].strip():
        markdown = markdown[:-1] + "\\#"
    return f"{'#' * level} {markdown}"


def _escape(text: str, paired: list[str]) -> str:
    text = _MARKUP.sub(r"\\\g<0>", text)
    for mark in paired:
        text = text.replace(mark, "\\" + mark)
    return text


def unescape(markdown: str) -> str:
    """The text of inline Markdown, its escapes undone. Inline code keeps its backticks."""
    if "\\" not in markdown and "&#" not in markdown:
        return markdown
    parts, done = [], 0
    for start, end in code_spans(markdown):
        parts += [_ESCAPE.sub(_unescaped, markdown[done:start]), markdown[start:end]]
        done = end
    return "".join(parts) + _ESCAPE.sub(_unescaped, markdown[done:])


def _unescaped(found: re.Match[str]) -> str:
    if found[1]:
        return found[1]
    return found[0] if 0xD800 <= int(found[2]) <= 0xDFFF else chr(int(found[2]))


def link_target(path: str) -> str:
    """A relative path, percent-encoded only where Markdown or a URL needs it."""
    return _UNSAFE_IN_TARGET.sub(lambda found: quote(found[0], safe=""), path)


def link(label: str, target: str) -> str:
    return f"[{literal(one_line(label))}]({target})"

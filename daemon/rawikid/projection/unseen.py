"""What a source holds and no reader sees: hidden comments, and data in base64."""

import re
import string
from collections.abc import Iterator

from msgspec.structs import replace

from rawikid.projection.chunking import HIDDEN
from rawikid.sources.document import Document
from rawikid.text.markdown.landmarks import landmarks

# Mail and PEM wrap base64 at 64 or 76 characters. A key or a hash that someone may look up is
# shorter than two such lines.
_LINE, _SHORTEST = 60, 120
_ALPHABET = f"{string.ascii_letters}{string.digits}+/".encode()
_AS_RUNS = bytes(byte in _ALPHABET for byte in range(256))
_BASE64 = re.compile(
    rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_LINE},}}+"
    rf"(?:\s{{1,9}}+[A-Za-z0-9+/]{{{_LINE},}}+)*+(?:\n[A-Za-z0-9+/]*+(?==))?=*+"
)
# Random letters change case at every sixth step. Paths, hashes and genes do not.
_CASE_CHANGE = re.compile("[a-z][A-Z]")
_LEAST_CHANGES = 0.06


def without_unseen(document: Document) -> Document:
    """The same offsets and lines, with `HIDDEN` for each unseen character."""
    text = document.text
    for spans in (_comments, _base64)[not document.markdown :]:
        parts, done = [], 0
        for start, end in spans(text):
            parts += [text[done:start], _hidden(text[start:end])]
            done = end
        text = "".join([*parts, text[done:]])
    return document if text == document.text else replace(document, text=text)


def _hidden(text: str) -> str:
    return "\n".join(HIDDEN * len(line) for line in text.split("\n"))


def _comments(text: str) -> Iterator[tuple[int, int]]:
    if "<!--" in text or "%%" in text:
        yield from ((one.start, one.end) for one in landmarks(text) if one.kind == "comment")


def _base64(text: str) -> Iterator[tuple[int, int]]:
    if b"\1" * _LINE in text.encode("ascii", "replace").translate(_AS_RUNS):
        for run in _BASE64.finditer(text):
            sample = run[0][:1000]
            changes = len(_CASE_CHANGE.findall(sample)) / len(sample)
            if len(sample) >= _SHORTEST and changes >= _LEAST_CHANGES:
                yield run.span()

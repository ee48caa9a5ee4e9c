"""The corpora that the plan is fitted on, each of a kind, and the subjects that people listed."""

import json
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rawikid.settings import Limits
from rawikid.sources.document import Source
from rawikid.sources.extract import extract

KINDS = {
    "history": "textbook",
    "python-en": "manual",
    "python-zh": "manual",
    "follow-ups": "help pages",
    "novel": "fiction",
    "sanguo": "fiction",
    "fairytales": "fiction",
    "optech-en": "newsletter",
    "optech-zh": "newsletter",
    "filings": "filing",
    "meetings": "meeting",
    "stard": "statute",
    "scifact": "abstract",
    "clapnq": "encyclopedia",
    "cmrc2018": "encyclopedia",
    "notes-en": "notes",
    "notes-zh": "notes",
}
_HERE = Path(__file__).parent
_ABSTRACTS, _LAWS = 800, 40
# The editors' topics count from so many issues on.
_LISTED = 8


def sources_of(data: Path, name: str) -> list[Source]:
    return [
        Source(path, "", extract(content, Path(path).suffix, Limits()))
        for path, content in sorted(_files(data, name))
    ]


def listed_in(data: Path, name: str) -> list[dict[str, Any]]:
    """Each has a `title` and `aliases`, and some a `kind`."""
    if name.startswith("optech"):
        topics = _lines((data / "subjects/optech-topics.jsonl").read_bytes())
        return [
            one | {"aliases": [*one["aliases"], *one["names_en"], *one["names_zh"]]}
            for one in topics
            if len(one["sources"]) >= _LISTED
        ]
    if not (file := data / "wikis" / f"{name}.tar.xz").exists():
        return []
    [listed] = [content for path, content in _members(file) if path.endswith("subjects.jsonl")]
    return [{"aliases": []} | one for one in _lines(listed)]


def _files(data: Path, name: str) -> Iterator[tuple[str, bytes]]:
    if name == "filings":
        yield from ((file.name, file.read_bytes()) for file in (data / name).glob("*.pdf"))
    elif name.startswith("notes"):
        pieces = re.split(r"(?m)^=== (.*)\n", (_HERE / f"{name}.txt").read_text())
        yield from zip(pieces[1::2], map(str.encode, pieces[2::2]), strict=True)
    elif (file := data / "retrieval" / name / "corpus.jsonl").exists():
        yield from _documents(name, _lines(file.read_bytes()))
    else:
        [file] = data.glob(f"*/{name}.tar.xz")
        for path, content in _members(file):
            if not path.endswith(".jsonl"):
                yield path.partition("/")[2].removeprefix("raw/"), content


def _documents(name: str, rows: list[dict[str, Any]]) -> Iterator[tuple[str, bytes]]:
    if name != "stard":
        for row in rows[:_ABSTRACTS]:
            yield f"{row['_id']}.md", f"# {row['title']}\n\n{row['text']}\n".encode()
        return
    laws = defaultdict(list)
    for row in rows:
        if found := re.fullmatch("(.+?)(第[^第]+条.*)", row["title"]):
            laws[found[1]].append(f"{found[2]} {row['text']}")
    for number, law in enumerate(sorted(laws, key=lambda law: -len(laws[law]))[5 : 5 + _LAWS]):
        yield f"{number}.md", "\n\n".join([f"# {law}", *laws[law]]).encode()


def _members(file: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(file) as archive:
        for member in archive:
            if opened := archive.extractfile(member):
                yield member.name, opened.read()


def _lines(content: bytes) -> list[dict[str, Any]]:
    return [json.loads(line) for line in content.splitlines()]

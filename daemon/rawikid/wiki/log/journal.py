"""What an unfinished compile has done, written before each edit so that a crash loses none."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from rawikid.bases.layout import Layout
from rawikid.files import replace_file
from rawikid.wiki.article.log_entry import GONE, Field
from rawikid.wiki.log.changes import Change
from rawikid.wiki.log.differences import COUNTED
from rawikid.wiki.store.records import OWN_FOLDER, key_of, require_known

FORMAT_VERSION = 1
FOLDER = f"{OWN_FOLDER}/open"


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    """One write to an article, whose fingerprint was `before`. `fields` are for the log.

    The first half of a link or a move names the `other` article, and the claims `moved`.
    The log gets no wording from a `quiet` one.
    """

    article: str
    before: str = ""
    verdict: str = ""
    fields: tuple[Field, ...] = ()
    other: str = ""
    moved: tuple[str, ...] = ()
    quiet: bool = False


class _JournalVersion(msgspec.Struct):
    version: int


class Journal(msgspec.Struct, frozen=True):
    """It is void once the log's state's serial for the source is past `serial`."""

    change: Change
    serial: int
    compiler: str = ""
    steps: list[Step] = []
    version: int = FORMAT_VERSION


def _file(layout: Layout, path: str) -> Path:
    return layout.resolve(f"{FOLDER}/{key_of(path)}.jsonl")


def read_journals(layout: Layout) -> dict[str, Journal]:
    found = map(_read, layout.resolve(FOLDER).glob("*.jsonl"))
    return {journal.change.path: journal for journal in found if journal}


def read_journal(layout: Layout, path: str) -> Journal | None:
    return _read(_file(layout, path))


def _read(file: Path) -> Journal | None:
    try:
        first, *lines = file.read_bytes().split(b"\n")
        version = msgspec.json.decode(first, type=_JournalVersion).version
        require_known(str(file), version, FORMAT_VERSION)
        journal = msgspec.json.decode(first, type=Journal)
    except (FileNotFoundError, msgspec.MsgspecError, UnicodeError):
        return None
    for line in lines:
        # A line that a crash cut short announced an edit that was never made.
        with suppress(msgspec.MsgspecError, UnicodeError):
            journal.steps.append(msgspec.json.decode(line, type=Step))
    return journal


def write_journal(layout: Layout, journal: Journal) -> None:
    replace_file(_file(layout, journal.change.path), msgspec.json.encode(journal), sync=False)


def append_step(layout: Layout, path: str, step: Step) -> None:
    with _file(layout, path).open("ab") as stream:
        stream.write(b"\n" + msgspec.json.encode(step))


def remove_journal(layout: Layout, path: str) -> None:
    _file(layout, path).unlink(missing_ok=True)


def step_fields(steps: Iterable[Step]) -> list[Field]:
    """The log's lines for some steps: each article, and below it what became of it."""
    said: dict[str, list[Field]] = {"": []}
    for step in steps:
        said.setdefault(step.article, []).extend(step.fields)
    fields: list[Field] = []
    for path, every in said.items():
        lines = list(dict.fromkeys(field for field in every if field[0] != COUNTED))
        counted = sum(int(number) for key, number in every if key == COUNTED)
        lines += [(COUNTED, str(counted))] if counted else []
        gone = [field for field in lines if field[0] in GONE and field[1] == path]
        fields += [
            *(gone or [("Article", path)] * bool(path)),
            *(one for one in lines if one not in gone),
        ]
    return fields

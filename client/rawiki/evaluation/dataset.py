"""A data set in BEIR layout, and its documents as the sources of a base."""

import csv
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import msgspec

from rawiki.errors import InvalidRequest, NotFound

# A file's name is searchable, so it must hold nothing that a query could, such as a number.
_AS_LETTERS = str.maketrans("0123456789", "ghjkmnpqrt")


class DatasetLine(msgspec.Struct, frozen=True):
    """A line of corpus.jsonl or of queries.jsonl."""

    id: str | int = msgspec.field(name="_id")
    text: str
    title: str | None = None


class GradedQuery(msgspec.Struct, frozen=True):
    """A test query.

    `grades` maps the id of each relevant document to its grade, which is above zero.
    """

    id: str
    text: str
    grades: dict[str, int]


@contextmanager
def _opened(file: Path) -> Iterator[TextIO]:
    try:
        with file.open(encoding="utf-8-sig") as stream:
            yield stream
    except (FileNotFoundError, NotADirectoryError):
        layout = "corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv"
        raise NotFound(f"{file} is missing. A folder in BEIR layout holds {layout}.") from None
    except UnicodeDecodeError:
        raise InvalidRequest(f"{file} is not UTF-8. Save it as that.") from None
    except (OSError, csv.Error) as error:
        raise InvalidRequest(f"{file} cannot be read: {error}") from None


def read_records(file: Path) -> Iterator[DatasetLine]:
    decoder = msgspec.json.Decoder(DatasetLine)
    with _opened(file) as stream:
        for number, line in enumerate(stream, 1):
            try:
                if line.strip():
                    yield decoder.decode(line)
            except msgspec.DecodeError as error:
                raise InvalidRequest(f"{file}, line {number}: {error}.") from None


def read_questions(folder: Path, split: str) -> list[GradedQuery]:
    """The queries for which the split names a relevant document, in its order."""
    texts = {str(query.id): query.text for query in read_records(folder / "queries.jsonl")}
    file = folder / "qrels" / f"{split}.tsv"
    grades: dict[str, dict[str, int]] = {}
    with _opened(file) as stream:
        for number, row in enumerate(csv.reader(stream, delimiter="\t"), 1):
            try:
                query, document, score = row
                grade = int(float(score))
            except (ValueError, OverflowError):
                if not "".join(row).strip() or (number == 1 and len(row) == 3):
                    continue
                expected = "a query's id, a document's id and a grade, with tabs between them"
                raise InvalidRequest(f"{file}, line {number}: expected {expected}.") from None
            if not texts.get(query, "").strip():
                raise InvalidRequest(f"{file}, line {number}: queries.jsonl has no query {query}.")
            if grade > 0:
                grades.setdefault(query, {})[document] = grade
    if not grades:
        raise InvalidRequest(f"{file} names no relevant document.")
    return [GradedQuery(query, texts[query], relevant) for query, relevant in grades.items()]


def source_text(record: DatasetLine) -> str:
    if title := " ".join((record.title or "").split()):
        return f"# {title}\n\n{record.text}\n"
    # At the very top, three dashes would open front matter.
    return f"\n{record.text}\n" if record.text.startswith("---") else f"{record.text}\n"


def write_sources(folder: Path, raw: Path) -> dict[str, str]:
    """Make `raw` hold the corpus and nothing else. Gives the id of each source's path."""
    raw.mkdir(parents=True, exist_ok=True)
    stale = set(raw.iterdir())
    ids: dict[str, str] = {}
    corpus = folder / "corpus.jsonl"
    for record in read_records(corpus):
        name = hashlib.sha256(str(record.id).encode()).hexdigest()[:20].translate(_AS_LETTERS)
        file, data = raw / f"{name}.md", source_text(record).encode()
        if f"raw/{file.name}" in ids:
            raise InvalidRequest(f"{corpus} holds the id {record.id} twice.")
        ids[f"raw/{file.name}"] = str(record.id)
        if file not in stale or file.read_bytes() != data:
            file.write_bytes(data)
        stale.discard(file)
    if not ids:
        raise InvalidRequest(f"{corpus} holds no document.")
    for file in stale:
        file.unlink()
    return ids

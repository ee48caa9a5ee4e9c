"""Requests that bring sources in, learn them and read them."""

from typing import Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from rawiki.protocol.envelope import Done, Message, Request, absolute


class FileProblem(Message, frozen=True):
    """Why a file was left out. A `parked` one is not tried again until it changes."""

    path: str
    code: str
    message: str
    parked: bool = False


class Origin(Message, frozen=True):
    """Where a saved or fetched source came from."""

    type: str
    url: str | None = None
    pin_id: str | None = None
    date: str | None = None


class Encoding(Message, frozen=True):
    """The encoding that was guessed for a text that is not UTF-8."""

    name: str
    sure: bool

    @property
    def notice(self) -> str:
        doubt = "" if self.sure else " The guess is unsure: check its letters, or save it as UTF-8."
        return f"It was read as {self.name}.{doubt}"


class LearnReport(Message, frozen=True):
    """The counts are of sources; `docs` and `chunks` are the base's totals afterwards."""

    kb: str
    kb_id: str
    added: int
    updated: int
    removed: int
    unchanged: int
    docs: int
    chunks: int
    failed: list[FileProblem]
    skipped: list[FileProblem]
    error: str | None = None  # why the base as a whole could not be learned


class LearnResult(Message, frozen=True):
    bases: list[LearnReport]


class Learn(Request[LearnResult], frozen=True):
    """Bring search in line with the files. Returns when keyword search is current."""

    kb: str | None = None
    full: bool = False


class Saved(Message, frozen=True):
    """`created` is false when the base already held this document."""

    kb: str
    kb_id: str
    path: str
    absolute_path: str
    created: bool


class Add(Request[Saved], frozen=True):
    """Save a text as a note in the base's inbox. It is searchable when the call returns."""

    title: str
    content: str
    kb: str | None = None
    source_type: str | None = None
    url: str | None = None
    pin_id: str | None = None
    tags: list[str] = []


class Forget(Request[Done], frozen=True):
    """Trash a note that `add` saved."""

    path: str
    kb: str | None = None


class Trash(Request[Done], frozen=True):
    """Move any one file under `raw/` to the trash. Only the person may."""

    path: str
    kb: str | None = None


class Ingested(Message, frozen=True):
    """`outcome` is saved, duplicate, skipped or failed. The last two have a `code`.

    So has a file that is in the base, but that search cannot read.
    """

    target: str
    outcome: str
    path: str | None = None
    code: str | None = None
    message: str = ""


class IngestResult(Message, frozen=True):
    kb: str
    kb_id: str
    items: list[Ingested]


class Ingest(Request[IngestResult], frozen=True):
    """Save URLs, local files and folders under `raw/<topic>/`, and learn them.

    With `public_only`, which always holds for a bot, only public http(s) addresses are reached.
    """

    targets: list[str]
    kb: str | None = None
    topic: str | None = None
    public_only: bool = False

    def anchored(self) -> Self:
        targets = [t if "://" in str(t) else absolute(t) for t in self.targets]
        return self if self.public_only else replace(self, targets=targets)


class Upload(Request[IngestResult], frozen=True):
    """Save bytes as the file `name`, under the rules of `ingest`.

    It takes the place of the source that it `replaces`, which is trashed only once it is saved.
    """

    name: str
    data: bytes
    kb: str | None = None
    topic: str | None = None
    replaces: str | None = None


class UploadedFile(Message, frozen=True):
    """`path` is the file's name, after the folders that it is to lie in, if any."""

    path: str
    data: bytes


class UploadFiles(Request[IngestResult], frozen=True):
    """Save many files, each in its folders, and learn them together. Ignored ones are skipped."""

    files: list[UploadedFile]
    kb: str | None = None
    topic: str | None = None


class Entry(Message, frozen=True):
    """A file or folder. A file's `state` is learned, pending, failed or skipped."""

    name: str
    path: str
    folder: bool
    size: int = 0
    modified: str | None = None
    state: str | None = None
    reason: str = ""
    verdicts: list[str] = []


class Listing(Message, frozen=True):
    kb: str
    path: str
    entries: list[Entry]
    total: int


class Tree(Request[Listing], frozen=True):
    """List one folder of a base, folders first, or one file. The top, "", holds raw and wiki.

    With `name`, the entries at any depth whose name has all those words.
    """

    path: str = ""
    kb: str | None = None
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=5000)] = 500
    name: str = ""


class Shown(Message, frozen=True):
    """A stretch of a file's text, which starts at character `offset` and on line `line`.

    `pages` has the offset at which each page begins. `markdown` says that the text is Markdown,
    as the extracted text of web pages and Office files is. A source that is `kept_out` is not in
    the wiki, by the decision `excluded_by` or else by its own front matter.
    """

    kb: str
    kb_id: str
    path: str
    absolute_path: str
    title: str
    entry: Entry
    text: str
    offset: int
    line: int
    total_chars: int
    pages: list[int]
    markdown: bool
    tags: list[str]
    origin: Origin | None
    own_lines: bool = True  # whether a line of the text is the same line of the file
    encoding: Encoding | None = None
    kept_out: bool = False
    excluded_by: str | None = None
    speakers: list[str] = []


class Show(Request[Shown], frozen=True):
    """Read the text of a source or an article, from `offset`, or from a `line` or `page`.

    Text that is `published` has dots for its passwords and keys. `speakers` asks who speaks in it.
    """

    path: str
    kb: str | None = None
    line: Annotated[int, Meta(ge=1)] | None = None
    page: Annotated[int, Meta(ge=1)] | None = None
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=2_000_000)] = 200_000
    published: bool = False
    speakers: bool = False


class FilePart(Message, frozen=True):
    data: bytes
    size: int


class ReadFile(Request[FilePart], frozen=True):
    """Read the bytes of a file under `raw/` or `wiki/`."""

    path: str
    kb: str | None = None
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=4_000_000)] = 4_000_000


class Located(Message, frozen=True):
    kb: str
    kb_id: str
    path: str


class Locate(Request[Located], frozen=True):
    """Find the base that holds an absolute path."""

    absolute_path: str


class Exported(Message, frozen=True):
    files: list[str]
    chunks: int
    vectors: int


class Export(Request[Exported], frozen=True):
    """Write a base's chunks and vectors into `folder`, as Parquet."""

    folder: str
    kb: str | None = None

    def anchored(self) -> Self:
        return replace(self, folder=absolute(self.folder))

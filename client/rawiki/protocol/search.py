"""The search request and its hits."""

from typing import Annotated, Literal

from msgspec import Meta

from rawiki.protocol.envelope import Message, Request
from rawiki.protocol.sources import Origin

DEFAULT_TOP_K = 8
MAX_TOP_K = 50
DEFAULT_MIN_SCORE = 0.18

Mode = Literal["hybrid", "keyword", "semantic"]
Area = Literal["raw", "wiki"]
Phrases = Annotated[list[str], Meta(max_length=50)]
Earlier = Annotated[list[str], Meta(max_length=50)]


class Context(Message, frozen=True):
    """What a passage leaves unsaid. Anything that the source does not tell is empty.

    `title` and `name` say whose document it is, and of what period: the first is the title that
    it states, and the second its folders and file name. `date` (YYYY-MM-DD) is that of the entry,
    message or section, or else the file's. `time` is as written, such as 00:01:23. `lead_in`
    opens a list or a block of code, or is a table's caption with its unit.
    """

    title: str = ""
    name: str = ""
    date: str | None = None
    headings: tuple[str, ...] = ()
    speaker: str = ""
    time: str = ""
    lead_in: str = ""


class Hit(Message, frozen=True):
    """A passage. `kind` is source or article.

    `snippet` is verbatim, and starts at character `offset` of the text that `show` gives.
    `highlights` are [start, end) ranges in it, counted in code points. `line` is that of the
    match, and null in a file that has pages. `text`, the whole passage, comes on request.
    `excerpt` is the snippet as it reads: without markup, and a row with its columns' names.
    `context` is that of the match, and `label` its short form. `span` is the range of the whole
    chunk in the file's text. A `stale` hit is of a file that has changed since it was learned.
    """

    kb: str
    kb_id: str
    title: str
    path: str
    absolute_path: str
    kind: str
    score: float
    snippet: str
    line: int | None
    page: int | None
    offset: int = 0
    heading: str = ""
    highlights: list[tuple[int, int]] = []
    tags: list[str] = []
    origin: Origin | None = None
    text: str | None = None
    explain: dict[str, float] | None = None
    excerpt: str = ""
    excerpt_highlights: list[tuple[int, int]] = []
    date: str | None = None
    stale: bool = False
    context: Context = Context()
    label: str = ""
    span: tuple[int, int] = (0, 0)


class SearchResult(Message, frozen=True):
    """`degraded` says what search had to do without. With no hit, `message` says so.

    `respelled` has each word of the query that is in no file, with those searched in its place.
    """

    hits: list[Hit]
    degraded: list[str] = []
    message: str = ""
    respelled: dict[str, list[str]] = {}

    @property
    def respellings(self) -> list[str]:
        """`respelled`, in sentences."""
        return [
            f"No file has “{word}”, so this is for “{'”, “'.join(others)}”."
            for word, others in self.respelled.items()
        ]


class Search(Request[SearchResult], frozen=True):
    """Search one base, or all that the caller can read.

    `paths` (folders or globs), `tags`, `since` and `until` (YYYY-MM-DD) filter before the cut.
    So do `phrases`, which a passage must hold, and `exclude`, which its file must not.
    `sources` are files or folders by their exact paths, and narrow `paths`. A passage must be the
    words of one of `speakers`. `related` is the path of a file whose like is sought. With one of
    these, `query` may be empty. `earlier` has the questions before this one, the oldest first.
    """

    query: str
    kb: str | None = None
    top_k: Annotated[int, Meta(ge=1, le=MAX_TOP_K)] = DEFAULT_TOP_K
    min_score: Annotated[float, Meta(ge=0, le=1)] = DEFAULT_MIN_SCORE
    mode: Mode = "hybrid"
    deep: bool = False
    only: Area | None = None
    paths: list[str] = []
    tags: list[str] = []
    since: str | None = None
    until: str | None = None
    explain: bool = False
    with_text: bool = False
    phrases: Phrases = []
    exclude: Phrases = []
    related: str | None = None
    sources: list[str] = []
    speakers: Phrases = []
    earlier: Earlier = []

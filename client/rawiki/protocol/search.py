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


class Hit(Message, frozen=True):
    """A passage. `kind` is source or article.

    `snippet` is verbatim, and starts at character `offset` of the text that `show` gives.
    `highlights` are [start, end) ranges in it, counted in code points. `line` is that of the
    match, and null in a file that has pages. `text`, the whole passage, comes on request.
    `excerpt` is the snippet as it reads: without markup, and a row with its columns' names.
    A `stale` hit is of a file that has changed since it was learned.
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


class SearchResult(Message, frozen=True):
    """`degraded` says what search had to do without. With no hit, `message` says so."""

    hits: list[Hit]
    degraded: list[str] = []
    message: str = ""


class Search(Request[SearchResult], frozen=True):
    """Search one base, or all that the caller can read.

    `paths` (folders or globs), `tags`, `since` and `until` (YYYY-MM-DD) filter before the cut.
    So do `phrases`, which a passage must hold, and `exclude`, which its file must not.
    `related` is the path of a file whose like is sought. With one of these, `query` may be empty.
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

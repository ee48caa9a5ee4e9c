"""Requests that read and check the wiki. Lines count from 1, and columns in code points from 0."""

from typing import Annotated

from msgspec import Meta

from rawiki.protocol.envelope import Done, Message, Request


class ArticleSummary(Message, frozen=True):
    """`kind` is subject, digest or series, or empty. `more_sources` name it, and are not cited."""

    path: str
    title: str
    topic: str
    summary: str
    updated: str | None
    sources: int
    disputed: int
    outdated: int
    unverified: int = 0
    kind: str = ""
    aliases: list[str] = []
    more_sources: int = 0
    claims: int = 0


class ArticleList(Message, frozen=True):
    """`revision` changes whenever an article does."""

    kb: str
    articles: list[ArticleSummary]
    revision: str = ""


class ListArticles(Request[ArticleList], frozen=True):
    """List a base's articles. While their revision is still the `known` one, none is sent.

    What is `published` has only what a present, unexcluded source still says, or a person wrote.
    """

    kb: str | None = None
    known: str | None = None
    published: bool = False


class Citation(Message, frozen=True):
    """A footnote, defined on `article_line`, and where its quotation now stands in the source.

    `before` and `after` are the source's text around it. Where it is not `found`, `line` and
    `page` are those that the footnote gives.
    """

    label: str
    article_line: int
    path: str
    absolute_path: str
    quote: str
    found: bool
    line: int | None = None
    page: int | None = None
    offset: int | None = None
    end: int | None = None
    before: str = ""
    after: str = ""


class Link(Message, frozen=True):
    """A link or wikilink, written as `target`. `path` is null if it leads out, or nowhere."""

    line: int
    start: int
    end: int
    target: str
    path: str | None
    absolute_path: str | None
    anchor: str = ""
    target_line: int | None = None


class Mention(Message, frozen=True):
    """A place in an article that cites or links to a file, with the claim or line as `text`."""

    path: str
    absolute_path: str
    title: str
    line: int
    text: str
    quote: str = ""
    source_line: int | None = None


class Claim(Message, frozen=True):
    """A cited block. `status` is current, disputed, outdated or unverified.

    `against` is the `id` of the claim that it disputes, and `date` the day that it begins with.
    """

    line: int
    end_line: int
    text: str
    status: str
    labels: list[str]
    by_person: bool
    id: str = ""
    against: str | None = None
    date: str = ""
    unverified: bool = False


class ArticleView(Message, frozen=True):
    kb: str
    path: str
    absolute_path: str
    title: str
    text: str
    updated: str | None
    sources: list[str]
    claims: list[Claim]
    citations: list[Citation]
    links: list[Link]
    backlinks: list[Mention]


class ReadArticle(Request[ArticleView], frozen=True):
    """Read an article with its citations and links resolved. `text` stands in for the file."""

    path: str
    kb: str | None = None
    text: str | None = None
    published: bool = False


class MentionList(Message, frozen=True):
    mentions: list[Mention]


class Citing(Request[MentionList], frozen=True):
    """Find the claims that cite a source, or the lines that link to an article."""

    path: str
    kb: str | None = None


class Node(Message, frozen=True):
    path: str
    title: str
    kind: str  # source or article
    topic: str = ""


class LinkGraph(Message, frozen=True):
    """`edges` are pairs of places in `nodes`, from an article to what it cites or links to."""

    nodes: list[Node]
    edges: list[tuple[int, int]]


class Resolved(Message, frozen=True):
    """The file that each target opens, or null if it leads out, or nowhere."""

    paths: list[str | None]


class Resolve(Request[Resolved], frozen=True):
    """Follow links of the file `path`. A target is written as `a.md#part` or as `[[name]]`."""

    path: str
    targets: list[str]
    kb: str | None = None


class Graph(Request[LinkGraph], frozen=True):
    """Get how the articles and sources of a base link."""

    kb: str | None = None


class LogEntry(Message, frozen=True):
    """`operation` and `action` are the word in its heading. `details` are its lines as written."""

    date: str
    operation: str
    title: str
    line: int
    verdicts: list[str]
    source: str | None
    articles: list[str]
    details: list[str]
    action: str


class LogPage(Message, frozen=True):
    kb: str
    entries: list[LogEntry]
    total: int


class Log(Request[LogPage], frozen=True):
    """Read the wiki's log, newest first."""

    kb: str | None = None
    limit: Annotated[int, Meta(ge=1, le=5000)] = 50
    offset: Annotated[int, Meta(ge=0)] = 0


class Replacement(Message, frozen=True):
    """The new text of one whole line."""

    line: int
    text: str


class Finding(Message, frozen=True):
    """`fix` says what `lint` with `fix` does about it, if anything.

    Lint never changes a person's text. A `replacement` is a mend that they may choose to make.
    `other` is the article with which this one might be merged.
    """

    rule: str
    path: str
    line: int | None
    message: str
    fixed: bool = False
    kb: str = ""
    absolute_path: str = ""
    fix: str = ""
    replacement: Replacement | None = None
    other: str | None = None


class LintResult(Message, frozen=True):
    findings: list[Finding]
    degraded: list[str] = []


class Lint(Request[LintResult], frozen=True):
    """Check the wiki of one base or all, and log the run.

    `fix` mends what is safe, `prune` removes the daemon's own outdated claims, and `model` adds
    the language model's review.
    """

    kb: str | None = None
    fix: bool = False
    prune: bool = False
    model: bool = False


class CheckWiki(Request[LintResult], frozen=True):
    """Get lint's findings, of a base or of one article, and write nothing, not even the log.

    `text` stands in for the file at `path`. Without `scan`, a file that has just been saved may
    be missed.
    """

    kb: str | None = None
    path: str | None = None
    text: str | None = None
    scan: bool = True


class Mend(Request[Done], frozen=True):
    """Make a `replacement` in the person's own text, if lint still offers it."""

    path: str
    replacement: Replacement
    kb: str | None = None

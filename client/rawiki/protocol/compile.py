"""Requests that compile sources and answer questions."""

from typing import Annotated, Any

from msgspec import Meta

from rawiki.protocol.envelope import Message, Request
from rawiki.protocol.search import Area, Context, Earlier, Hit, Phrases
from rawiki.protocol.sources import FileProblem


class Compiled(Message, frozen=True):
    """`change` is added, revised, renamed, removed or redo.

    `verdicts` hold new, update and disputed, or "no material".
    """

    path: str
    change: str
    verdicts: list[str]
    articles: list[str]


class CompileReport(Message, frozen=True):
    """`pending` are the sources that failed or were put off; `held` says why nothing ran."""

    kb: str
    kb_id: str
    compiled: list[Compiled]
    pending: list[FileProblem]
    held: str | None = None


class CompileResult(Message, frozen=True):
    bases: list[CompileReport]


class Compile(Request[CompileResult], frozen=True):
    """Compile what is pending, now, and return when done.

    `path` narrows it to a source or a folder. `redo` compiles afresh, and `compiler` overrides
    the base's own. `confirm` accepts that many sources have vanished at once.
    """

    kb: str | None = None
    path: str | None = None
    redo: bool = False
    compiler: str | None = None
    confirm: bool = False


class Written(Message, frozen=True):
    """`path` is the subject's article, or null if the sources hold too little for one.

    `sources` counts those that it cites.
    """

    kb: str
    path: str | None
    absolute_path: str | None = None
    title: str = ""
    sources: int = 0


class Write(Request[Written], frozen=True):
    """Make or refresh the article of a subject now, from the sources that are compiled.

    `compiler` overrides the base's own.
    """

    subject: str
    kb: str | None = None
    compiler: str | None = None


class Task(Message, frozen=True):
    """`text` is for an assistant to read. `articles` are those that were written."""

    kb: str
    text: str
    articles: list[str] = []


class PlanSubjects(Request[Task], frozen=True):
    """Keep an assistant's `reply` to the last batch of candidate names, and get the next batch."""

    reply: str = ""
    kb: str | None = None


class GetPassages(Request[Task], frozen=True):
    """Get the numbered passages from which to write these subjects, or else the next due."""

    subjects: Annotated[list[str], Meta(max_length=10)] = []
    kb: str | None = None


class Rewrite(Request[Task], frozen=True):
    """Check and write articles that cite the passages of `get_passages` by number."""

    text: Annotated[str, Meta(max_length=200_000)]
    kb: str | None = None


class Cost(Message, frozen=True):
    """A call that sends refusals back may follow each of the `calls`."""

    kb: str
    articles: int
    calls: int
    input_tokens: int
    output_tokens: int


class Costs(Message, frozen=True):
    bases: list[Cost]


class Estimate(Request[Costs], frozen=True):
    """Tell what the `writer` compiler would ask of the model. Nothing is sent or written."""

    kb: str | None = None


class Tool(Message, frozen=True):
    """A tool of the compiler. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]


class CompilerGuide(Message, frozen=True):
    """`read_only` names the tools that write nothing, and `destructive` those that take away."""

    instructions: str
    tools: list[Tool]
    read_only: list[str] = []
    destructive: list[str] = []


class DescribeCompiler(Request[CompilerGuide], frozen=True):
    """Get the instructions and tools with which an assistant compiles."""


class Assignment(Message, frozen=True):
    """A source that the caller now holds. `lease` is null when none is pending."""

    lease: str | None
    kb: str | None = None
    path: str | None = None
    change: str | None = None
    prompt: str = ""
    remaining: int = 0


class NextSource(Request[Assignment], frozen=True):
    """Take the next pending source of a base whose compiler is `external`."""

    kb: str | None = None


class ToolResult(Message, frozen=True):
    """A refusal has `ok` false, and its text says how to mend the call."""

    text: str
    ok: bool
    finished: bool = False


class UseTool(Request[ToolResult], frozen=True):
    """Call a tool of the compiler on the source held by `lease`.

    With an empty `lease`, the tools that need no source work on the wiki of `kb`.
    """

    lease: str
    tool: str
    arguments: dict[str, Any] = {}
    kb: str | None = None


class Evidence(Message, frozen=True):
    """A checked quotation, cited in an answer as [`number`]. `label` is its `context` in short."""

    number: int
    kb: str
    kb_id: str
    path: str
    absolute_path: str
    title: str
    quote: str
    line: int | None
    page: int | None
    offset: int = 0
    disputed: bool = False
    context: Context = Context()
    label: str = ""


class Statement(Message, frozen=True):
    """A paragraph of an answer, with the `numbers` of its citations.

    One that `objects` is another side of the one before. `table` has its rows under their header,
    and then `text` is their caption.
    """

    label: str
    text: str
    numbers: list[int]
    objects: bool = False
    table: list[list[str]] = []


class Answer(Message, frozen=True):
    """`saved` is the path of the article that holds the answer, if one was asked for.

    Where the evidence is insufficient, `closest` has the passages that came nearest.
    `statements` are the `answer` in parts.
    """

    answer: str
    sufficient: bool
    citations: list[Evidence]
    degraded: list[str] = []
    saved: str | None = None
    closest: list[Hit] = []
    statements: list[Statement] = []


class Ask(Request[Answer], frozen=True):
    """Answer a question from articles and sources. `save` files the answer as an article.

    The filters are those of `search`. `earlier` has the questions before this one, oldest first.
    """

    question: str
    kb: str | None = None
    save: bool = False
    only: Area | None = None
    paths: list[str] = []
    tags: list[str] = []
    since: str | None = None
    until: str | None = None
    phrases: Phrases = []
    exclude: Phrases = []
    sources: list[str] = []
    speakers: Phrases = []
    earlier: Earlier = []

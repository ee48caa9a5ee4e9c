"""The tools that the MCP server offers beside the four."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from rawiki.knowledge.calls import KNOWLEDGE_CALLS, AnyCall, QueryCall, ToolCall
from rawiki.knowledge.replies import Reply, one_line, place
from rawiki.mcp.keeping import KEEPING_CALLS
from rawiki.protocol.compile import Answer, Ask, Assignment, Evidence, NextSource, Write, Written
from rawiki.protocol.envelope import Done
from rawiki.protocol.search import Earlier, Hit, Phrases, Search
from rawiki.protocol.sources import Forget, Ingest, Ingested, IngestResult, Show, Shown
from rawiki.protocol.wiki import Finding, Lint, LintResult

# Hosts cut a longer reply, or refuse it.
_USUAL_PASSAGE = 8000
_LONGEST_PASSAGE = 50_000
_MOST_FINDINGS = 100

Positive = Annotated[int, Meta(ge=1)]


class SearchCall(QueryCall, frozen=True):
    """The bots' query, with more arguments."""

    speakers: Phrases = []
    earlier: Earlier = []

    def request(self) -> Search:
        return replace(super().request(), speakers=self.speakers, earlier=self.earlier)


class Passage(Reply, frozen=True):
    kb: str
    path: str
    title: str
    line: int
    offset: int
    next_offset: int | None


class ReadCall(ToolCall[Shown, Passage], frozen=True):
    tool = "read_document"
    path: str
    knowledgeBaseId: str = ""
    line: Positive | None = None
    page: Positive | None = None
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=_LONGEST_PASSAGE)] = _USUAL_PASSAGE

    def request(self) -> Show:
        kb = self.knowledgeBaseId or None
        return Show(self.path, kb, self.line, self.page, self.offset, self.limit)

    def reply(self, result: Shown) -> Passage:
        end = result.offset + len(result.text)
        following = end if end < result.total_chars else None
        more = f"\n\n[It goes on at offset {end}, of {result.total_chars}.]" if following else ""
        return Passage(
            result.text + more,
            result.kb,
            result.path,
            result.title,
            result.line,
            result.offset,
            following,
        )


class ForgetCall(ToolCall[Done, Reply], frozen=True):
    tool = "forget"
    path: str
    knowledgeBaseId: str = ""

    def request(self) -> Forget:
        return Forget(self.path, self.knowledgeBaseId or None)

    def reply(self, result: Done) -> Reply:
        return Reply(f"{self.path} is in the trash.")


class Answered(Reply, frozen=True):
    answer: str
    sufficient: bool
    citations: list[Evidence]
    degraded: list[str]
    saved: str | None
    closest: list[Hit]


class AskCall(ToolCall[Answer, Answered], frozen=True):
    tool = "ask"
    question: str
    knowledgeBaseId: str = ""
    save: bool = False
    earlier: Earlier = []

    def request(self) -> Ask:
        return Ask(self.question, self.knowledgeBaseId or None, self.save, earlier=self.earlier)

    def reply(self, result: Answer) -> Answered:
        lines = [result.answer, ""]
        lines += (
            f"[{one.number}] {one.kb}, {place(one.path, one.line, one.page)}: "
            f'"{one_line(one.quote)}"'
            for one in result.citations
        )
        lines += (
            f'Closest: {hit.kb}, {place(hit.path, hit.line, hit.page)}: "{one_line(hit.excerpt)}"'
            for hit in result.closest
        )
        lines += (f"Degraded: {reason}" for reason in result.degraded)
        if result.saved:
            lines.append(f"Saved as {result.saved}.")
        return Answered(
            "\n".join(lines).strip(),
            result.answer,
            result.sufficient,
            result.citations,
            result.degraded,
            result.saved,
            result.closest,
        )


class Brought(Reply, frozen=True):
    kb: str
    items: list[Ingested]


class IngestCall(ToolCall[IngestResult, Brought], frozen=True):
    tool = "ingest"
    urls: Annotated[list[str], Meta(min_length=1)]
    knowledgeBaseId: str = ""
    topic: str = ""

    def request(self) -> Ingest:
        # A model is asking, also when it acts for the person.
        return Ingest(self.urls, self.knowledgeBaseId or None, self.topic or None, public_only=True)

    def reply(self, result: IngestResult) -> Brought:
        lines = (f"{one.target}: {one.outcome}. {one.message or one.path}" for one in result.items)
        return Brought("\n".join(map(one_line, lines)), result.kb, result.items)


class Article(Reply, frozen=True):
    kb: str
    path: str | None
    sources: int


class WriteCall(ToolCall[Written, Article], frozen=True):
    tool = "write_article"
    subject: str
    knowledgeBaseId: str = ""

    def request(self) -> Write:
        return Write(self.subject, self.knowledgeBaseId or None)

    def reply(self, result: Written) -> Article:
        found = f"The article is {result.path}. Sources cited: {result.sources}."
        text = found if result.path else "The sources hold too little on that for an article."
        return Article(text, result.kb, result.path, result.sources)


class Findings(Reply, frozen=True):
    findings: list[Finding]
    total: int


class LintCall(ToolCall[LintResult, Findings], frozen=True):
    tool = "lint"
    knowledgeBaseId: str = ""
    fix: bool = False

    def request(self) -> Lint:
        return Lint(self.knowledgeBaseId or None, self.fix)

    def reply(self, result: LintResult) -> Findings:
        total = len(result.findings)
        told = sorted(result.findings, key=lambda finding: finding.fixed)[:_MOST_FINDINGS]
        lines = [
            f"- {one.rule}{' (fixed)' * one.fixed} in {one.kb}, "
            f"{place(one.path, one.line, None)}: {one_line(one.message)}"
            for one in told
        ]
        count = f"Findings: {total}" + (f", of which {len(told)} follow." * (total > len(told)))
        return Findings("\n".join([count, *lines, *result.degraded]), told, total)


class Taken(Reply, frozen=True):
    lease: str | None
    kb: str | None
    path: str | None
    change: str | None
    remaining: int


class NextCall(ToolCall[Assignment, Taken], frozen=True):
    tool = "next_source"
    knowledgeBaseId: str = ""

    def request(self) -> NextSource:
        return NextSource(self.knowledgeBaseId or None)

    def reply(self, result: Assignment) -> Taken:
        text = result.prompt or "No source is pending."
        if result.lease:
            text += f"\n\nYour lease is {result.lease}. Other pending sources: {result.remaining}."
        return Taken(text, result.lease, result.kb, result.path, result.change, result.remaining)


_MORE: list[type[AnyCall]] = [
    ReadCall,
    ForgetCall,
    AskCall,
    IngestCall,
    WriteCall,
    LintCall,
    NextCall,
    SearchCall,
    *KEEPING_CALLS,
]
CALLS = KNOWLEDGE_CALLS | {call.tool: call for call in _MORE}

"""The tools that the MCP server offers beside the four. Each replies with text alone."""

import re
from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from rawiki import AsyncClient
from rawiki.errors import InvalidRequest, RawikiError
from rawiki.knowledge.calls import QueryCall
from rawiki.knowledge.replies import one_line, place
from rawiki.protocol import curation
from rawiki.protocol.envelope import Request
from rawiki.protocol.search import Earlier, Phrases, Search

# Hosts cut a longer reply, or refuse it.
_USUAL_PASSAGE = 8000
_LONGEST_PASSAGE = 50_000
_MOST_LINES = 100

Positive = Annotated[int, Meta(ge=1)]


class SearchCall(QueryCall, frozen=True):
    """The bots' query, with more arguments."""

    speakers: Phrases = []
    earlier: Earlier = []

    def request(self) -> Search:
        return replace(super().request(), speakers=self.speakers, earlier=self.earlier)


class McpCall(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The arguments of one MCP tool.

    `effect` is what a host is told: reads, writes or destroys. tools.toml describes each.
    """

    tool: ClassVar[str]
    effect: ClassVar[str] = "writes"
    knowledgeBaseId: str = ""

    @property
    def kb(self) -> str | None:
        return self.knowledgeBaseId or None

    async def run(self, client: AsyncClient) -> str:
        raise NotImplementedError


def _listed(heading: str, lines: list[str]) -> str:
    more = [f"… and {len(lines) - _MOST_LINES} more."] * (len(lines) > _MOST_LINES)
    return "\n".join([heading, *(f"- {one_line(line)}" for line in lines[:_MOST_LINES]), *more])


class ReadCall(McpCall, frozen=True):
    tool, effect = "read_document", "reads"
    path: str
    line: Positive | None = None
    page: Positive | None = None
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=_LONGEST_PASSAGE)] = _USUAL_PASSAGE

    async def run(self, client: AsyncClient) -> str:
        shown = await client.show(self.path, self.kb, self.line, self.page, self.offset, self.limit)
        end = shown.offset + len(shown.text)
        more = f"\n\n[It goes on at offset {end}, of {shown.total_chars}.]"
        return shown.text + more * (end < shown.total_chars)


class ForgetCall(McpCall, frozen=True):
    tool, effect = "forget", "destroys"
    path: str

    async def run(self, client: AsyncClient) -> str:
        await client.forget(self.path, self.kb)
        return f"{self.path} is in the trash."


class AskCall(McpCall, frozen=True):
    tool = "ask"
    question: str
    save: bool = False
    earlier: Earlier = []

    async def run(self, client: AsyncClient) -> str:
        result = await client.ask(self.question, self.kb, self.save, earlier=self.earlier)
        lines = [result.answer, ""]
        for one in result.citations:
            quote = one_line(one.quote)
            told = "" if quote in one_line(result.answer) else f': "{quote}"'
            lines.append(f"[{one.number}] {one.kb}, {place(one.path, one.line, one.page)}{told}")
        lines += (
            f'Closest: {hit.kb}, {place(hit.path, hit.line, hit.page)}: "{one_line(hit.excerpt)}"'
            for hit in result.closest
        )
        lines += (f"Degraded: {reason}" for reason in result.degraded)
        if result.saved:
            lines.append(f"Saved as {result.saved}.")
        return "\n".join(lines).strip()


class IngestCall(McpCall, frozen=True):
    tool = "ingest"
    urls: Annotated[list[str], Meta(min_length=1)]
    topic: str = ""

    async def run(self, client: AsyncClient) -> str:
        # A model is asking, also when it acts for the person.
        result = await client.ingest(self.urls, self.kb, self.topic or None, public_only=True)
        lines = [f"{one.target}: {one.outcome}. {one.message or one.path}" for one in result.items]
        return _listed(f"In {result.kb}:", lines)


class PlanCall(McpCall, frozen=True):
    tool, effect = "plan_subjects", "destroys"
    reply: str = ""

    async def run(self, client: AsyncClient) -> str:
        return (await client.plan_subjects(self.reply, self.kb)).text


class PassagesCall(McpCall, frozen=True):
    tool, effect = "get_passages", "reads"
    subjects: list[str] = []

    async def run(self, client: AsyncClient) -> str:
        return (await client.get_passages(self.subjects, self.kb)).text


class WriteCall(McpCall, frozen=True):
    tool = "write_article"
    text: str = ""
    subject: str = ""

    async def run(self, client: AsyncClient) -> str:
        if self.text:
            has_title = re.search(r"(?m)^\s*# ", self.text) or not self.subject
            text = self.text if has_title else f"# {self.subject}\n{self.text}"
            return (await client.rewrite(text, self.kb)).text
        result = await client.write(self.subject, self.kb)
        found = f"The article is {result.path}. Sources cited: {result.sources}."
        return found if result.path else "The sources hold too little on that for an article."


class LintCall(McpCall, frozen=True):
    tool = "lint"
    fix: bool = False

    async def run(self, client: AsyncClient) -> str:
        result = await client.lint(self.kb, self.fix)
        lines = [
            f"{one.rule}{' (fixed)' * one.fixed} in {one.kb}, "
            f"{place(one.path, one.line, None)}: {one.message}"
            for one in sorted(result.findings, key=lambda finding: finding.fixed)
        ]
        return "\n".join([_listed(f"Findings: {len(lines)}", lines), *result.degraded])


class DecisionRequest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    decision: Literal[
        "merge", "rename", "move", "delete", "dismiss", "alias",
        "settle", "both", "reject", "confirm", "exclude", "undo",
    ]  # fmt: skip
    target: str
    to: str = ""
    claim: str = ""

    def request(self, kb: str | None) -> Request[curation.Decided]:
        target, to, claim = self.target, self.to, self.claim
        if not to and self.decision in ("merge", "rename", "move", "alias"):
            raise InvalidRequest("It needs `to`.")
        is_path = to.startswith("wiki/")
        requests: dict[str, Request[curation.Decided]] = {
            "merge": curation.Merge(target, to, kb),
            "rename": curation.Rename(target, to, kb),
            "move": curation.Rename(target, to * is_path, kb, to * (not is_path)),
            "delete": curation.Delete(target, kb),
            "dismiss": curation.Dismiss(target, kb),
            "alias": curation.Alias(target, to, kb),
            "settle": curation.Settle(target, claim, kb),
            "both": curation.Settle(target, claim, kb, both=True),
            "reject": curation.Reject(target, claim, kb),
            "confirm": curation.Confirm(target, claim, kb),
            "exclude": curation.Exclude(target, kb),
            "undo": curation.Undo(target, kb),
        }
        return requests[self.decision]


class DecideCall(McpCall, frozen=True):
    tool, effect = "decide", "destroys"
    decisions: Annotated[list[DecisionRequest], Meta(min_length=1, max_length=_MOST_LINES)]

    async def run(self, client: AsyncClient) -> str:
        lines, failed = [], 0
        for wish in self.decisions:
            try:
                done = await client.call(wish.request(self.kb))
                ids = [f"(id {one.id})" for one in done.decisions if wish.decision != "undo"]
                lines.append(" ".join([done.message, *done.notes, *ids]))
            except RawikiError as error:
                lines.append(f"NOT DONE, {wish.decision} {wish.target}: {error.message}")
                failed += 1
        told = _listed(f"Done: {len(lines) - failed} of {len(lines)}.", lines)
        if failed == len(lines):
            raise InvalidRequest(told)
        return told


class DecisionsCall(McpCall, frozen=True):
    tool, effect = "list_decisions", "reads"

    async def run(self, client: AsyncClient) -> str:
        found = (await client.list_decisions(self.kb)).decisions[::-1]
        return _listed(f"Decisions: {len(found)}", [f"{one.id}: {one.text}" for one in found])


class ChangesCall(McpCall, frozen=True):
    tool, effect = "wiki_changes", "reads"
    since: str = "7d"

    async def run(self, client: AsyncClient) -> str:
        result = await client.changes(self.since, self.kb)
        lines = [f"{a.path}, {one.date}: {one.text}" for a in result.articles for one in a.changes]
        return _listed(f"Articles changed since {result.since}: {len(result.articles)}", lines)


class NextCall(McpCall, frozen=True):
    tool = "next_source"
    instructed: bool = False


class WaitCall(McpCall, frozen=True):
    tool, effect = "wait", "reads"
    job: str


CALLS = (
    *(ReadCall, AskCall, ForgetCall, IngestCall, LintCall, PlanCall, PassagesCall, WriteCall),
    *(DecideCall, DecisionsCall, ChangesCall, WaitCall, NextCall),
)

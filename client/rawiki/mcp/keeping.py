"""The tools by which an assistant passes on what its user decides about the wiki."""

from typing import Literal

from rawiki.errors import InvalidRequest
from rawiki.knowledge.calls import AnyCall, ToolCall
from rawiki.knowledge.replies import Reply, one_line
from rawiki.protocol import keeping
from rawiki.protocol.envelope import Request
from rawiki.protocol.keeping import Decided, Decision, DecisionList, History

# Hosts cut a longer reply.
_MOST_LINES = 200


class Outcome(Reply, frozen=True):
    decisions: list[Decision]
    path: str | None = None


class _Deciding(ToolCall[Decided, Outcome], frozen=True):
    @classmethod
    def reply_type(cls) -> type[Reply]:
        return Outcome

    def reply(self, result: Decided) -> Outcome:
        ids = [f"Its id is {one.id}." for one in result.decisions]
        return Outcome(
            " ".join([result.message, *result.notes, *ids]), result.decisions, result.path
        )


class ClaimCall(_Deciding, frozen=True):
    tool = "decide_claim"
    decision: Literal["settle", "both", "reject", "confirm"]
    article: str
    claim: str
    knowledgeBaseId: str = ""

    def request(self) -> Request[Decided]:
        given = self.article, self.claim, self.knowledgeBaseId or None
        if self.decision in ("settle", "both"):
            return keeping.Settle(*given, both=self.decision == "both")
        return keeping.Reject(*given) if self.decision == "reject" else keeping.Confirm(*given)


class SubjectCall(_Deciding, frozen=True):
    tool = "decide_subject"
    decision: Literal["dismiss", "alias"]
    name: str
    other: str = ""
    knowledgeBaseId: str = ""

    def request(self) -> Request[Decided]:
        kb = self.knowledgeBaseId or None
        if self.decision == "alias":
            return keeping.Alias(self.name, self.other, kb)
        return keeping.Dismiss(self.name, kb)


class ArticleCall(_Deciding, frozen=True):
    tool = "decide_article"
    decision: Literal["merge", "rename", "delete"]
    article: str
    to: str = ""
    knowledgeBaseId: str = ""

    def request(self) -> Request[Decided]:
        kb = self.knowledgeBaseId or None
        if self.decision == "delete":
            return keeping.Delete(self.article, kb)
        if not self.to:
            raise InvalidRequest("Give the article to merge into, or the new title, as `to`.")
        if self.decision == "merge":
            return keeping.Merge(self.article, self.to, kb)
        return keeping.Rename(self.article, self.to, kb)


class ExcludeCall(_Deciding, frozen=True):
    tool = "exclude_sources"
    pattern: str
    knowledgeBaseId: str = ""

    def request(self) -> Request[Decided]:
        return keeping.Exclude(self.pattern, self.knowledgeBaseId or None)


class UndoCall(_Deciding, frozen=True):
    tool = "undo_decision"
    id: str
    knowledgeBaseId: str = ""

    def request(self) -> Request[Decided]:
        return keeping.Undo(self.id, self.knowledgeBaseId or None)


class DecisionsCall(ToolCall[DecisionList, Outcome], frozen=True):
    tool = "list_decisions"
    knowledgeBaseId: str = ""

    def request(self) -> keeping.ListDecisions:
        return keeping.ListDecisions(self.knowledgeBaseId or None)

    def reply(self, result: DecisionList) -> Outcome:
        latest = result.decisions[-_MOST_LINES:]
        lines = [f"- {one.id}: {one_line(one.text)}" for one in latest]
        return Outcome("\n".join([f"Decisions: {len(result.decisions)}", *lines]), latest)


class ChangesCall(ToolCall[History, Reply], frozen=True):
    tool = "wiki_changes"
    since: str = "7d"
    knowledgeBaseId: str = ""

    def request(self) -> keeping.Changes:
        return keeping.Changes(self.since, self.knowledgeBaseId or None)

    def reply(self, result: History) -> Reply:
        lines = [
            f"- {article.path}, {one.date}: {one_line(one.text)}"
            for article in result.articles
            for one in article.changes
        ]
        more = [f"… and {len(lines) - _MOST_LINES} more."] * (len(lines) > _MOST_LINES)
        count = f"Articles changed since {result.since}: {len(result.articles)}"
        return Reply("\n".join([count, *lines[:_MOST_LINES], *more]))


KEEPING_CALLS: list[type[AnyCall]] = [
    ClaimCall,
    SubjectCall,
    ArticleCall,
    ExcludeCall,
    DecisionsCall,
    UndoCall,
    ChangesCall,
]

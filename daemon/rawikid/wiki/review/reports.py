"""The reviewer's tools. A report becomes a finding only when its evidence passes the editor."""

from collections.abc import Callable
from typing import Any, get_args

import msgspec

from rawiki.protocol.compile import ToolResult
from rawiki.protocol.wiki import Finding
from rawikid.models.chat.tools import Arguments, BadCall, describe, parse
from rawikid.wiki.article.article import ClaimBlock, claim_id
from rawikid.wiki.check.quotations import Proposal, Quote
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.tools.browsing import Browser
from rawikid.wiki.tools.calls import ClaimId, ReadArticleTool, SearchTool

_SHOWN_CHARS = 160


class ReportQuotation(msgspec.Struct, frozen=True):
    source: str
    text: str


class ReportContradiction(Arguments, frozen=True, tag="report_contradiction"):
    """A claim of this article contradicts one at other_path, which may be this article too."""

    id: ClaimId
    other_path: str
    other_id: ClaimId


class ReportStale(Arguments, frozen=True, tag="report_stale"):
    """A claim no longer holds. The text says what holds now."""

    id: ClaimId
    text: str
    quotes: list[ReportQuotation]


class ReportGap(Arguments, frozen=True, tag="report_gap"):
    """The article lacks this claim, under this heading."""

    heading: str
    text: str
    quotes: list[ReportQuotation]


class ReportCitation(Arguments, frozen=True, tag="report_citation"):
    """These quotations bear out a claim that has no citation."""

    id: ClaimId
    quotes: list[ReportQuotation]


class FinishReview(Arguments, frozen=True, tag="finish"):
    """End the review of this article."""


Call = (
    ReadArticleTool
    | SearchTool
    | ReportContradiction
    | ReportStale
    | ReportGap
    | ReportCitation
    | FinishReview
)
TOOLS = describe(get_args(Call))


class Reports:
    """The review of the article at `path`. With `fix`, each finding is mended as it is made."""

    def __init__(self, editor: Editor, browser: Browser, path: str, fix: bool) -> None:
        self._editor, self._browser, self._path, self._fix = editor, browser, path, fix
        self._read = False
        self.findings: list[Finding] = []

    def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        try:
            return ToolResult(self._carry_out(parse(get_args(Call), tool, arguments)), ok=True)
        except (BadCall, Refusal) as refusal:
            return ToolResult(str(refusal), ok=False)

    def _carry_out(self, call: Call) -> str:
        match call:
            case ReadArticleTool():
                text = self._browser.read_article(call.path, call.page)
                self._read |= call.path == self._path
                return text
            case SearchTool():
                return self._browser.search(call.query)
            case _ if not self._read:
                raise BadCall(f"First read {self._path}.")
            case ReportContradiction():
                return self._contradiction(call)
            case ReportStale():
                return self._stale(call)
            case ReportGap():
                return self._gap(call)
            case ReportCitation():
                return self._citation(call)
            case FinishReview():
                return "Done."

    def _claim(self, path: str, id: str) -> ClaimBlock:
        claim = self._editor.read(path).claim(id)
        if claim.status == "outdated":
            raise BadCall(f"The claim {id} is already marked as outdated.")
        return claim

    def _checked(self, text: str, quotes: list[ReportQuotation], heading: str = "") -> Proposal:
        cited = tuple(Quote(quote.text, quote.source) for quote in quotes)
        self._editor.check(statement := Proposal(text, cited, heading.lstrip("# "), links=True))
        return statement

    def _contradiction(self, call: ReportContradiction) -> str:
        one, other = self._claim(self._path, call.id), self._claim(call.other_path, call.other_id)
        if one.id == other.id:
            raise BadCall("Those claims say the same.")
        if one.status == other.status == "disputed":
            raise BadCall("Both are already marked as disputed.")
        # Each side gets the other in its own checked words, so nothing new is written.
        pairs = [(a, b) for a, b in ((one, other), (other, one)) if b.citations]
        pairs = pairs[:1] if one.article == other.article else pairs

        def mend() -> None:
            for claim, side in pairs:
                quotes = tuple(Quote(each.quote, each.path) for each in side.citations)
                self._editor.dispute(claim.article, claim.id, Proposal(side.text, quotes))

        message = f"{_shown(one.text)} contradicts {_shown(other.text)} in {other.article}."
        return self._found("contradiction", one, message, "Mark the dispute." * bool(pairs), mend)

    def _stale(self, call: ReportStale) -> str:
        claim, now = self._claim(self._path, call.id), self._checked(call.text, call.quotes)
        message = f"{_shown(claim.text)} is overtaken by {now.quotes[0].path}: {_shown(now.text)}"
        if claim.by_person:
            fix, edit = "Set the newer statement against it.", self._editor.dispute
            return self._found(
                "stale", claim, message, fix, lambda: edit(self._path, claim.id, now)
            )
        return self._found(
            "stale", claim, message, "Mark it as outdated.",
            lambda: self._editor.mark_outdated(self._path, claim.id, now),
        )  # fmt: skip

    def _gap(self, call: ReportGap) -> str:
        new = self._checked(call.text, call.quotes, call.heading)
        claims = self._editor.read(self._path).claims
        if any(claim.id == claim_id(new.text) for claim in claims):
            raise BadCall("The article already says that.")
        near = next((claim for claim in claims if claim.heading == new.heading), None)
        message = f"{new.quotes[0].path} has more on this: {_shown(new.text)}"
        return self._found("thin", near, message, "Add it.", lambda: self._add(new))

    def _citation(self, call: ReportCitation) -> str:
        claim = self._claim(self._path, call.id)
        if claim.citations:
            raise BadCall("That claim has a citation.")
        (first, *_) = self._checked(claim.text, call.quotes).quotes
        # A person's paragraph cannot take a footnote, so the source's words go in beside it.
        beside = Proposal(first.text, (first,), claim.heading)
        message = f"{_shown(claim.text)} could cite {first.path}: {_shown(first.text)}"
        fix = "Add the quotation to that section."
        return self._found("citable", claim, message, fix, lambda: self._add(beside))

    def _add(self, statement: Proposal) -> None:
        self._editor.add(self._path, [statement])

    def _found(
        self,
        rule: str,
        claim: ClaimBlock | None,
        message: str,
        fix: str,
        mend: Callable[[], object],
    ) -> str:
        if any(finding.message == message for finding in self.findings):
            raise BadCall("You have reported that already.")
        fixed = False
        if self._fix and fix:
            try:
                mend()
                fixed = True
            except (Refusal, PutOff) as obstacle:
                message += f" It was not mended: {obstacle}"
        line = claim.line if claim else 1
        file = str(self._editor.layout.absolute(self._path))
        self.findings.append(Finding(rule, self._path, line, message, fixed, "", file, fix))
        return "Mended." if fixed else "Noted."


def _shown(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text[:_SHOWN_CHARS]}{'…' * (len(text) > _SHOWN_CHARS)}”"

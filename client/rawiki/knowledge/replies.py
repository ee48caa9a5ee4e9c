"""What the four tools give: values for a program, and the same as `text` for a model."""

import msgspec

from rawiki.protocol.bases import BaseList
from rawiki.protocol.search import Context, Hit, SearchResult
from rawiki.protocol.sources import LearnReport, LearnResult, Origin, Saved

NO_BASES = "There is no knowledge base yet. The default one is made at the first save."
NOT_COVERED = (
    "No hits: the corpus does not cover this, so the evidence is insufficient. "
    "Say so, and do not cite it."
)
# A model's context is dear. The values list every failed file.
_MOST_FAILURES_TOLD = 20


class ToolReply(msgspec.Struct, frozen=True):
    text: str

    def __str__(self) -> str:
        return self.text


class KnowledgeBase(msgspec.Struct, frozen=True):
    name: str
    id: str
    description: str
    documents: int
    chunks: int
    last_learn: str | None
    default: bool
    writable: bool


class Bases(ToolReply, frozen=True):
    bases: list[KnowledgeBase]


class ToolCitation(msgspec.Struct, frozen=True):
    """One hit in a tool's reply. `kind` is source or article."""

    number: int
    kb: str
    kb_id: str
    title: str
    score: float
    path: str
    snippet: str
    kind: str
    line: int | None
    page: int | None
    tags: list[str]
    origin: Origin | None
    excerpt: str = ""
    stale: bool = False
    context: Context = Context()
    label: str = ""


class QueryReply(ToolReply, frozen=True):
    citations: list[ToolCitation]
    degraded: list[str]
    respelled: dict[str, list[str]] = {}


class SavedDocument(ToolReply, frozen=True):
    kb: str
    kb_id: str
    path: str
    created: bool


class LearnReply(ToolReply, frozen=True):
    bases: list[LearnReport]


def one_line(text: str) -> str:
    """A document's words must not pass for another line of a reply."""
    return " ".join(text.split())


def place(path: str, line: int | None, page: int | None) -> str:
    return one_line(path) + (f", page {page}" if page else f", line {line}" if line else "")


def bases(listed: BaseList) -> Bases:
    found = [
        KnowledgeBase(
            b.name, b.id, b.description, b.docs, b.chunks, b.last_learn, b.default, b.writable
        )
        for b in listed.bases
    ]
    return Bases("\n".join(map(_base_line, found)) or NO_BASES, found)


def _base_line(base: KnowledgeBase) -> str:
    marks = ", default" * base.default + ", read-only" * (not base.writable)
    learned = f"last learned {base.last_learn}" if base.last_learn else "never learned"
    counts = f"{base.documents} documents, {base.chunks} chunks, {learned}"
    return "- " + one_line(f"{base.name} (id {base.id}{marks}): {counts}. {base.description}")


def citations(result: SearchResult) -> QueryReply:
    found = [_citation(number, hit) for number, hit in enumerate(result.hits, 1)]
    parts = list(map(_citation_lines, found)) or [NOT_COVERED]
    parts += result.respellings
    parts += (f"Degraded: {reason}" for reason in result.degraded)
    return QueryReply("\n\n".join(parts), found, result.degraded, result.respelled)


def _citation(number: int, hit: Hit) -> ToolCitation:
    return msgspec.convert(msgspec.structs.asdict(hit) | {"number": number}, ToolCitation)


def _citation_lines(cited: ToolCitation) -> str:
    kind = "wiki article" if cited.kind == "article" else "source"
    lines = [
        f"[{cited.number}] {cited.label} (base {cited.kb}, score {cited.score:.2f})",
        f"{kind}: {place(cited.path, cited.line, cited.page)}",
        f"> {cited.excerpt}",
    ]
    if origin := cited.origin:
        parts = (origin.type, origin.url, origin.pin_id and f"pin {origin.pin_id}", origin.date)
        lines.insert(2, "origin: " + ", ".join(filter(None, parts)))
    return "\n".join(map(one_line, lines))


def saved_document(saved: Saved) -> SavedDocument:
    what = "Saved" if saved.created else "Nothing was added: it is already saved"
    text = f"{what} in {saved.kb} as {saved.path}. It is searchable now."
    return SavedDocument(text, saved.kb, saved.kb_id, saved.path, saved.created)


def learned(result: LearnResult) -> LearnReply:
    return LearnReply("\n".join(map(_report_lines, result.bases)) or NO_BASES, result.bases)


def _report_lines(report: LearnReport) -> str:
    if report.error:
        return f"{report.kb}: not learned. {report.error}"
    counts = (
        f"{report.kb}: {report.added} added, {report.updated} updated, {report.removed} removed, "
        f"{report.unchanged} unchanged, {len(report.failed)} failed; "
        f"now {report.docs} documents and {report.chunks} chunks."
    )
    failures = report.failed[:_MOST_FAILURES_TOLD]
    return "\n".join([counts, *(one_line(f"- {f.path} ({f.code}): {f.message}") for f in failures)])

"""A chosen passage as the hit that the caller sees."""

from rawiki.protocol.search import Hit, Search
from rawikid.projection.chunking import HIDDEN, embedded_text
from rawikid.search.candidates import Pool
from rawikid.search.question import Question
from rawikid.search.scoring import parts
from rawikid.search.selection import SCORE_DIGITS, Scored
from rawikid.search.snippets import snippet


def as_hit(request: Search, question: Question, pool: Pool, chosen: Scored) -> Hit:
    row, target = chosen.row, pool.target
    record = pool.view.files[row.path]
    cut = snippet(row.text, question, pool.weights, _nearest_window(pool, chosen))
    return Hit(
        kb=target.name,
        kb_id=target.id,
        title=row.title or row.path.rpartition("/")[2].rsplit(".", 1)[0],
        path=row.path,
        absolute_path=str(target.layout.absolute(row.path)),
        kind="article" if chosen.is_article else "source",
        score=chosen.score,
        snippet=row.text[cut.start : cut.end],
        line=None if row.page else row.line + row.text.count("\n", 0, cut.focus),
        page=row.page,
        offset=row.start + cut.start,
        heading=row.heading,
        highlights=[(start - cut.start, end - cut.start) for start, end in cut.marks],
        tags=list(record.tags),
        origin=record.origin,
        text=row.text.replace(HIDDEN, " ") if request.with_text else None,
        explain=_explained(pool, chosen) if request.explain else None,
    )


def _nearest_window(pool: Pool, chosen: Scored) -> int:
    """Where in the passage the window with the closest meaning begins."""
    if pool.similarity is None:
        return 0
    row = chosen.row
    label = len(embedded_text(row.title, row)) - len(row.text)
    return max(0, int(pool.similarity.spans[chosen.number, 0]) - label)


def _explained(pool: Pool, chosen: Scored) -> dict[str, float]:
    added = {name: float(values[chosen.number]) for name, values in parts(pool.signals).items()}
    added["reranker"] = chosen.strength - sum(added.values())
    rounded = {name: round(value, SCORE_DIGITS) for name, value in added.items()}
    return {name: value for name, value in rounded.items() if value}

"""From scored passages to the hits that the caller sees: each once, and of files that exist."""

import hashlib
from collections.abc import Sequence
from functools import cache

import msgspec

from rawiki.protocol.search import Context, Hit, Search
from rawikid import passages
from rawikid.projection.chunking import HIDDEN, LABEL_CHARS, TRAIL_SEPARATOR, Part, embedded_text
from rawikid.projection.records import ChunkRow
from rawikid.search.candidates import CandidatePool
from rawikid.search.scoring import parts
from rawikid.search.selection import SCORE_DIGITS, Scored, select
from rawikid.search.snippets import Snippet, Wanted, snippets
from rawikid.text.markdown.reading import as_read
from rawikid.text.plain import squeezed

# A file up to this size is read to tell an edit from a touch.
_HASHED_BYTES = 1_000_000
_NAMED_FILES = 3


class _Shown(msgspec.Struct, frozen=True):
    scored: Scored
    cut: Snippet


def hits(
    request: Search, pools: Sequence[CandidatePool], scored: Sequence[Scored]
) -> tuple[list[Hit], list[str]]:
    """The best `top_k`, and notes on the files that are no longer as they were learned."""
    state = cache(lambda base, path: _state(pools[base], path))
    cuts: dict[tuple[int, int], _Shown] = {}
    gone: set[tuple[int, str]] = set()
    while True:
        chosen = select(scored, request.top_k)
        if missing := {each.file for each in chosen if state(*each.file) == "gone"}:
            gone |= missing
            scored = [each for each in scored if each.file not in missing]
            continue
        for base, pool in enumerate(pools):
            new = [each for each in chosen if each.base == base and each.key not in cuts]
            cut = snippets([_wanted(pool, each) for each in new], pool.question, pool.weights)
            cuts |= {each.key: _Shown(each, one) for each, one in zip(new, cut, strict=True)}
        if not (repeats := _repeats([cuts[each.key] for each in chosen])):
            break
        scored = [each for each in scored if each.key not in repeats]
    changed = {each.file for each in chosen if state(*each.file) == "changed"}
    found = [
        _hit(request, pools[each.base], each, cuts[each.key].cut, each.file in changed)
        for each in chosen
    ]
    notes = _notes(pools, gone, "left out, as gone since the last learn")
    return found, notes + _notes(pools, changed, "shown as last learned, though changed since")


def _state(pool: CandidatePool, path: str) -> str:
    record, file = pool.view.files[path], pool.target.layout.absolute(path)
    try:
        stat = file.stat()
        if stat.st_size != record.size:
            return "changed"
        if stat.st_mtime_ns == record.mtime_ns:
            return "current"
        is_small = stat.st_size <= _HASHED_BYTES and file.is_file()
        is_same = is_small and hashlib.sha256(file.read_bytes()).hexdigest() == record.sha256
    except (FileNotFoundError, NotADirectoryError):
        return "current" if pool.target.out_of_sight(path) else "gone"
    except OSError:
        return "current"
    return "current" if is_same else "changed"


def _notes(pools: Sequence[CandidatePool], files: set[tuple[int, str]], what: str) -> list[str]:
    notes = []
    for base in sorted({base for base, _ in files}):
        paths = sorted(path for of_base, path in files if of_base == base)
        more = f" and {len(paths) - _NAMED_FILES} more" if len(paths) > _NAMED_FILES else ""
        named = ", ".join(paths[:_NAMED_FILES])
        notes.append(f"{pools[base].target.name}: {what}: {named}{more}.")
    return notes


def _repeats(shown: list[_Shown]) -> set[tuple[int, int]]:
    """An article's copies of what another hit says."""
    read = cache(lambda text: squeezed(as_read(text, markdown=True)))
    kept: list[_Shown] = []
    repeats = set()
    for each in sorted(shown, key=lambda one: one.scored.is_article and not one.scored.is_named):
        sentence = squeezed(each.cut.sentence)
        is_copy = each.scored.is_article and not each.scored.is_named and bool(sentence)
        if is_copy and any(
            other.scored.file != each.scored.file
            and other.scored.base == each.scored.base
            and sentence in read(other.scored.row.text)
            for other in kept
        ):
            repeats.add(each.scored.key)
        else:
            kept.append(each)
    return repeats


def _wanted(pool: CandidatePool, chosen: Scored) -> Wanted:
    row, nearest = chosen.row, 0
    if pool.similarity is not None:
        label = len(embedded_text(row.title, row)) - len(row.text)
        nearest = max(0, int(pool.similarity.spans[chosen.number, 0]) - label)
    return Wanted(row, pool.view.files[row.path].markdown, nearest, chosen.is_named)


def _context(row: ChunkRow, part: Part | None, date: str | None) -> Context:
    title, name = row.title[:LABEL_CHARS], row.path.partition("/")[2].rsplit(".", 1)[0]
    if part is None:
        return Context(title, name, date)
    return Context(title, name, part.date, part.headings, part.speaker, part.time, part.lead_in)


def _hit(request: Search, pool: CandidatePool, chosen: Scored, cut: Snippet, stale: bool) -> Hit:
    row, target = chosen.row, pool.target
    record = pool.view.files[row.path]
    context = _context(row, cut.part, record.date)
    return Hit(
        kb=target.name,
        kb_id=target.id,
        title=row.title or row.path.rpartition("/")[2].rsplit(".", 1)[0],
        path=row.path,
        absolute_path=str(target.layout.absolute(row.path)),
        kind="article" if chosen.is_article else "source",
        score=chosen.score,
        snippet=row.text[cut.start : cut.end].replace(HIDDEN, " "),
        line=None if row.page else row.line + row.text.count("\n", 0, cut.focus),
        page=row.page,
        offset=row.start + cut.start,
        heading=TRAIL_SEPARATOR.join(context.headings),
        highlights=[(start - cut.start, end - cut.start) for start, end in cut.marks],
        tags=list(record.tags),
        origin=record.origin,
        text=row.text.replace(HIDDEN, " ") if request.with_text else None,
        explain=_explained(pool, chosen) if request.explain and chosen.score else None,
        excerpt=cut.excerpt,
        excerpt_highlights=cut.excerpt_marks,
        date=record.date,
        stale=stale,
        context=context,
        label=passages.PassageContext(*msgspec.structs.astuple(context)).label,
        span=(row.start, row.start + len(row.text)),
    )


def _explained(pool: CandidatePool, chosen: Scored) -> dict[str, float]:
    added = {name: float(values[chosen.number]) for name, values in parts(pool.signals).items()}
    rounded = {name: round(value, SCORE_DIGITS) for name, value in (added | chosen.shifts).items()}
    return {name: value for name, value in rounded.items() if value}

"""Keeping sources out of the wiki, and erasing the words that it already has of them."""

import re
from collections.abc import Collection, Mapping

from pathspec import GitIgnoreSpec

from rawikid.text.markdown import escapes
from rawikid.text.plain import squeezed
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.withholding import withhold
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format import log_entry, places
from rawikid.wiki.log import journal
from rawikid.wiki.log.differences import WORDINGS
from rawikid.wiki.store.decisions import Decision
from rawikid.wiki.store.rulings import matches, spec_of

_SPECIAL = re.compile(r"[\\*?\[\]]|^[!#]| $")
# These may quote a source, or sum it up.
_FREE_TEXT = ("Note", "So far", "Fixed", "Decided")
_NAMING = ("Article", "Removed article", "Deleted article", "Moved from", "Merged", "Reviewed")


def exclude(
    editor: Editor, typed: str, hashes: Mapping[str, str], purge: bool
) -> tuple[list[Decision], list[str]]:
    """Gives the decision, and the sources that it covers, those that are gone included."""
    with editor.session.store.lock:
        known = {*hashes, *editor.session.log_file.log_state.states}
    known.update(path for entry in editor.entries() for path in entry.sources)
    # The path of a file means that file, whatever characters it has.
    pattern = _SPECIAL.sub(r"\\\g<0>", typed) if typed in known else typed
    spec = _checked(pattern)
    sources = sorted(path for path in known if matches(spec, path))
    if purge and not sources:
        raise Refusal("missing", f"No source matches {typed!r}. A source's path starts with raw/.")
    # One file that is named outright stays out under any later name.
    same = (hashes[typed][: log_entry.HASH_CHARS],) if hashes.get(typed) else ()
    decisions = editor.session.decide([Decision("exclude", pattern=pattern, hashes=same)])
    return decisions, sources


def _checked(pattern: str) -> GitIgnoreSpec:
    try:
        spec = spec_of(pattern)
    except ValueError:
        spec = None
    if not spec or "\n" in pattern or not all(one.include for one in spec.patterns):
        raise Refusal("invalid", f"{pattern!r} is no pattern. Write one such as diary/ or *.eml.")
    return spec


def purge(editor: Editor, sources: Collection[str]) -> list[str]:
    """Gives the problems met."""
    session, store = editor.session, editor.session.store
    with store.lock:
        sources = _with_former_paths(session.log_file.text(), sources)
    entries = [entry for path in sources for entry in editor.citing(path)]
    articles = filter(None, (session.find(entry.path) for entry in entries))
    words = {c.text for one in articles for c in one.claims if not c.sources.isdisjoint(sources)}
    problems = withhold(session, sources, footnotes=True)
    texts = []
    for path in sources:
        try:
            texts.append(squeezed(editor.source(path).document.text))
        except Refusal:
            continue  # the log itself tells what a source that is gone had said
    with store.lock:
        for one in store.decisions.standing:
            words.update([one.text] * any(path in sources for path, _ in one.quotes))
        store.decisions.erase(lambda one: any(path in sources for path, _ in one.quotes))
        store.forget_quotations(sources)
        for path in sources:
            journal.remove_journal(store.layout(), path)
        standing = set(store.catalog.entries)
        cited_in = {entry.path for entry in entries}
        session.log_file.rewrite(_Eraser(sources, words, texts, cited_in, standing))
    return problems


def _with_former_paths(log: str, sources: Collection[str]) -> set[str]:
    """With the paths that they were renamed from, unless another source has one by now."""
    found, used = set(sources), set()
    for entry in reversed(log_entry.entries_in(log)):
        path, former = log_entry.read_version(entry.value("Raw"))[0], entry.value("From")
        if path in found and former and former not in used:
            found.add(former)
        used.add(path)
    return found


class _Eraser:
    """Rewrites the log without some sources' words. The lines that name their files stay."""

    def __init__(
        self,
        sources: Collection[str],
        words: set[str],
        texts: list[str],
        articles: set[str],
        standing: set[str],
    ) -> None:
        self._sources, self._words, self._texts, self._standing = sources, words, texts, standing
        self._articles = articles

    def __call__(self, log: str) -> str:
        for entry in filter(self._is_theirs, log_entry.entries_in(log)):
            self._words.update(value for key, value in entry.fields if key in WORDINGS)
            self._articles.update(value for key, value in entry.fields if key in _NAMING)
        self._articles -= self._standing
        headings = list(log_entry.HEADING.finditer(log))
        start = log[: headings[0].start()] if headings else log
        return start + "".join(map(self._entry, headings))

    def _is_theirs(self, entry: log_entry.LogEntry) -> bool:
        return log_entry.read_version(entry.value("Raw"))[0] in self._sources

    def _entry(self, heading: re.Match[str]) -> str:
        body = log_entry.body_of(heading)
        entry, first = log_entry.read_entry(heading, body), heading[0]
        theirs = self._is_theirs(entry)
        if theirs or entry.title in map(places.stem_of, self._articles):
            name = places.name_of(log_entry.read_version(entry.value("Raw"))[0]) or "(purged)"
            ending = "\r" * first.endswith("\r")
            first = f"{first.partition('|')[0].rstrip()} | {escapes.inline(name)}{ending}"
        # Old wording does not say whose it was, so it goes wherever a citation of theirs went.
        lost = any(path in self._sources for path in entry.values("Uncited"))
        kept = []
        for line in body.splitlines(keepends=True):
            key, value = log_entry.field_in(line) or ("", "")
            is_text = key in WORDINGS or key in _FREE_TEXT
            if key == "Was" and lost:
                continue
            if not (is_text and (theirs or self._quotes(value))) and value not in self._articles:
                kept.append(line)
        return first + "".join(kept)

    def _quotes(self, value: str) -> bool:
        parts = [squeezed(one).rstrip("…") for one in (value, *re.findall("“(.+?)”", value))]
        known = (*self._texts, *map(squeezed, self._words))
        return any(part and part in text for part in parts for text in known)

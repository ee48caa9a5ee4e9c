"""Keeping sources out of the wiki, and erasing the words that it already has of them."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial

from pathspec import GitIgnoreSpec

from rawikid.files import DRAFT_PREFIX
from rawikid.text.markdown import escapes, inline
from rawikid.text.markdown.blocks import Block, Blocks, Kind
from rawikid.text.plain import squeezed
from rawikid.wiki.article import forms, log_entry, outline, places
from rawikid.wiki.article.article import Article, read_article
from rawikid.wiki.editor import edits, index_page
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.removal import remove_sources, unlink
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log import journal
from rawikid.wiki.log.differences import WORDINGS
from rawikid.wiki.log.file import own_file
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.articles import ArticleStore
from rawikid.wiki.store.decisions import StoredDecision
from rawikid.wiki.store.exclusions import matches, spec_of
from rawikid.wiki.store.revisions import StoredRevision

# Fewer bytes than this may be any text's.
_DISTINCT_BYTES = 24
_TEXT_FILES = (".md", ".jsonl")
_SPECIAL = re.compile(r"[\\*?\[\]]|^[!#]| $")
# These may quote a source, or sum it up.
_FREE_TEXT = ("Note", "So far", "Fixed", "Decided")
_NAMING = ("Article", "Removed article", "Deleted article", "Moved from", "Merged", "Reviewed")


def exclude(
    editor: Editor, typed: str, hashes: Mapping[str, str], purge: bool
) -> tuple[list[StoredDecision], list[str]]:
    """Gives the decision, and the sources that it covers, those that are gone included."""
    with editor.session.store.lock:
        known = {*hashes, *editor.session.log_file.log_state.states}
    known.update(path for entry in editor.entries() for path in entry.sources)
    # The path of a file means that file, whatever characters it has.
    pattern = _SPECIAL.sub(r"\\\g<0>", typed) if typed in known else typed
    spec = _checked(pattern)
    # A file that was excluded under this name is meant under its present one too.
    earlier = {one.id for one in editor.rulings.decisions if one.pattern == pattern}
    followed = {one.path for one in editor.rulings.exclusions.files if one.decision in earlier}
    sources = sorted(path for path in known if matches(spec, path) or path in followed)
    if purge and not sources:
        raise Refusal("missing", f"No source matches {typed!r}. A source's path starts with raw/.")
    # One file that is named outright stays out under any later name.
    same = (hashes[typed][: log_entry.HASH_CHARS],) if hashes.get(typed) else ()
    decision = StoredDecision("exclude", pattern=pattern, hashes=same, purge=purge)
    return editor.session.decide([decision]), sources


def _checked(pattern: str) -> GitIgnoreSpec:
    try:
        spec = spec_of(pattern)
    except ValueError:
        spec = None
    if not spec or "\n" in pattern or not all(one.include for one in spec.patterns):
        raise Refusal("invalid", f"{pattern!r} is no pattern. Write one such as diary/ or *.eml.")
    return spec


class PurgedWords:
    """What some sources say: their `texts`, and the `claims` and `quotes` that the wiki has."""

    def __init__(self, sources: Collection[str]) -> None:
        self.sources = sources
        self.texts: list[str] = []
        self.claims: set[str] = set()
        self.quotes: set[str] = set()
        self.articles: set[str] = set()

    def holds(self, value: str) -> bool:
        """Whether a text, or something that it quotes, is a piece of them."""
        parts = [squeezed(one).rstrip("…") for one in (value, *re.findall("“([^“”]+)", value))]
        known = (*self.texts, *map(squeezed, self.claims))
        return any(part and part in text for part in parts for text in known)

    def are_in(self, text: str) -> bool:
        whole = squeezed(text.replace("\\", ""))
        return any(quote in whole for quote in self.quotes)


def words_of(editor: Editor, sources: Collection[str]) -> PurgedWords:
    """To be gathered while the articles still have them."""
    session, store = editor.session, editor.session.store
    with store.lock:
        words = PurgedWords(_with_former_paths(session.log_file.text(), sources))
        quoting = [one for one in store.decisions.file.lines if _is_of(words, one)]
    words.claims.update(one.text for one in quoting)
    words.articles = {entry.path for path in words.sources for entry in editor.citing(path)}
    articles = list(filter(None, map(session.find, words.articles)))
    claims = [claim for one in articles for claim in one.claims]
    words.claims.update(one.text for one in claims if not one.sources.isdisjoint(words.sources))
    citations = [citation for one in articles for citation in one.citations.values()]
    quotes = {squeezed(c.quote.replace("\\", "")) for c in citations if c.path in words.sources}
    words.quotes = {one for one in quotes if len(one.encode()) >= _DISTINCT_BYTES}
    words.texts = [squeezed(one.quote) for one in citations if one.path in words.sources]
    for path in words.sources:
        with suppress(Refusal):  # the log itself tells what a source that is gone had said
            words.texts.append(squeezed(editor.source(path).document.text))
    return words


def purge(editor: Editor, words: PurgedWords) -> None:
    """Erase the words from every file of the wiki and of its past, or fail and say where."""
    session, store = editor.session, editor.session.store
    remove_sources(session, words.sources)
    for path in filter(editor.entry, sorted(words.articles)):
        session.change(path, partial(_erased, editor, words), Step("", quiet=True), overrule=True)
    unlink(session, [path for path in words.articles if not editor.entry(path)])
    # What another source says too is that source's.
    for entry in editor.entries():
        if (article := session.find(entry.path)) and words.are_in(article.text):
            theirs = squeezed(" ".join(one.quote for one in article.citations.values()))
            words.quotes = {one for one in words.quotes if one not in theirs}

    def is_theirs(revision: StoredRevision) -> bool:
        article = read_article(store.layout(), revision.path, revision.blocks)
        cites = any(one.path in words.sources for one in article.citations.values())
        return cites or words.are_in(revision.text)

    with store.lock:
        gone = words.articles - store.catalog.entries.keys()
        store.decisions.file.erase(lambda one: _is_of(words, one) or one.article in gone)
        store.revisions.erase(is_theirs)
        store.undo_log.erase(is_theirs)
        for path in words.sources:
            journal.remove_journal(store.layout(), path)
        session.log_file.rewrite(_Eraser(words, set(words.articles), set(store.catalog.entries)))
        _erase_from_index(store, words)
        files = [file for file in store.layout().wiki.rglob("*") if file.is_file()]
        for draft in (file for file in files if file.name.startswith(DRAFT_PREFIX)):
            draft.unlink()
        ours = (file for file in files if file.suffix in _TEXT_FILES and file.exists())
        holding = [file for file in ours if words.are_in(file.read_text(errors="replace"))]
    if holding:
        where = ", ".join(str(file.relative_to(store.layout().root)) for file in holding[:5])
        raise Refusal("by_person", f"The words are still in {where}. Delete them there.")


def _is_of(words: PurgedWords, decision: StoredDecision) -> bool:
    return any(path in words.sources for path, _ in decision.quotes)


def _erased(editor: Editor, words: PurgedWords, article: Article) -> Blocks:
    """Whoever wrote them, since with its record lost all of an article looks like a person's."""
    layout = editor.layout
    cited = (one for one in article.claims if one.citations and one.sources <= {*words.sources})
    copied = [one for one in cited if any(squeezed(one.text) in text for text in words.texts)]
    blocks = edits.without_claims(article, copied, overrule=True)
    labels = {label for label, one in article.citations.items() if one.path in words.sources}
    blocks = outline.without(
        blocks, [at for at, block in enumerate(blocks) if forms.footnote_label(block) in labels]
    )
    is_spent = copied and not read_article(layout, article.path, blocks).claims
    return () if is_spent and all(one.kind is not Kind.VERBATIM for one in blocks) else blocks


def _erase_from_index(store: ArticleStore, words: PurgedWords) -> None:
    index_page.write_index_page(store, lambda entry: entry.own)
    index = store.load(own_file(store, index_page.PATH))

    def is_theirs(block: Block) -> bool:
        cells = (inline.plain(cell) for cell in re.split(r"\|| — |\): |）：", block.text))
        return any(len(cell.encode()) >= _DISTINCT_BYTES and words.holds(cell) for cell in cells)

    rows = [at for at, one in enumerate(index.blocks) if not one.own and is_theirs(one)]
    if rows:
        store.write(index, outline.without(index.blocks, rows))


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

    def __init__(self, words: PurgedWords, articles: set[str], standing: set[str]) -> None:
        self._words, self._articles, self._standing = words, articles, standing

    def __call__(self, log: str) -> str:
        for entry in filter(self._is_theirs, log_entry.entries_in(log)):
            self._words.claims.update(value for key, value in entry.fields if key in WORDINGS)
            self._articles.update(value for key, value in entry.fields if key in _NAMING)
        self._articles -= self._standing
        headings = list(log_entry.HEADING.finditer(log))
        start = log[: headings[0].start()] if headings else log
        return start + "".join(map(self._entry, headings))

    def _is_theirs(self, entry: log_entry.LogRecord) -> bool:
        return log_entry.read_version(entry.value("Raw"))[0] in self._words.sources

    def _entry(self, heading: re.Match[str]) -> str:
        body = log_entry.body_of(heading)
        entry, first = log_entry.read_entry(heading), heading[0]
        theirs = self._is_theirs(entry)
        is_named = entry.title in map(places.stem_of, self._articles) or (
            entry.operation == "query" and not self._articles.isdisjoint(entry.values("Article"))
        )
        if theirs or is_named or ("“" in entry.title and self._words.holds(entry.title)):
            name = places.name_of(log_entry.read_version(entry.value("Raw"))[0]) or "(purged)"
            ending = "\r" * first.endswith("\r")
            first = f"{first.partition('|')[0].rstrip()} | {escapes.inline(name)}{ending}"
        # Old wording does not say whose it was, so it goes wherever a citation of theirs went.
        lost = any(path in self._words.sources for path in entry.values("Uncited"))
        kept = []
        for line in body.splitlines(keepends=True):
            key, value = log_entry.field_in(line) or ("", "")
            is_text = key in WORDINGS or key in _FREE_TEXT
            if key == "Was" and lost:
                continue
            if (
                not (is_text and (theirs or self._words.holds(value)))
                and value not in self._articles
            ):
                kept.append(line)
        return first + "".join(kept)

"""One run of lint. docs/decisions.md lists the rules."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from rawiki.protocol.wiki import Finding, Replacement
from rawikid.bases.layout import is_article
from rawikid.text.markdown.blocks import Blocks, render, rewritten
from rawikid.text.plain import unix_lines
from rawikid.wiki.article.article import Article, is_empty
from rawikid.wiki.article.log_entry import HASH_CHARS
from rawikid.wiki.editor import index_page
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.lint import pruning, shape
from rawikid.wiki.lint.citations import CitationCheck
from rawikid.wiki.lint.claims import claim_faults
from rawikid.wiki.lint.faults import Fault, finding_of, mended
from rawikid.wiki.lint.grouping import grouped
from rawikid.wiki.lint.linking import LinkCheck
from rawikid.wiki.lint.meaning import meaning_faults
from rawikid.wiki.log.journal import Step
from rawikid.wiki.store.links import Resolver
from rawikid.wiki.store.listing import ArticleListing, listing_of
from rawikid.wiki.views import article_at

# A label, a link's target, a footnote's mark and an escape, as the editor writes them.
_MARKUP = re.compile(r"\*\*[^*]{1,400}\.\*\* |\]\([^()\s]*+\)|\[\^\w++\]|\\")
_BEHIND = "This is an older or half-written version. `rawiki restore` brings back the last one."


def check_article(
    editor: Editor, sources: Mapping[str, str], path: str, text: str | None
) -> list[Finding]:
    """The findings that one article shows by itself."""
    run = Run(editor, sources)
    return run.placed(run.findings(article_at(editor.session, path, text)))


def lint_wiki(editor: Editor, sources: Mapping[str, str], fix: bool, prune: bool) -> list[Finding]:
    """Mending comes first, since a claim that can be cited again is no longer one to prune."""
    run = Run(editor, sources)
    found = list(run.articles(fix)) if fix or not prune else []
    if prune:
        found = [
            *(finding for finding in found if finding.fixed),
            *pruning.prune(editor, run.recoverable),
        ]
        with editor.session.store.lock:
            index_page.write_index_page(editor.session.store, lambda entry: False)
        run = Run(editor, sources)
        found += run.articles(fix=False)
    return grouped(run.placed([*found, *run.whole(fix)]))


def mend_line(editor: Editor, sources: Mapping[str, str], path: str, wanted: Replacement) -> None:
    """The line stays its author's."""
    run = Run(editor, sources)

    def offered(article: Article) -> Fault:
        for fault in run.faults(article):
            if finding_of(article, fault).replacement == wanted:
                return fault
        raise Refusal("missing", "That line has changed since, so it was left as it is.")

    def mend(article: Article) -> Blocks:
        (patch,) = offered(article).patches
        text = article.blocks[patch.block].text
        new = text[: patch.start] + patch.text + text[patch.end :]
        return rewritten(article.blocks, patch.block, new)

    fault = offered(editor.read(path))
    step = Step("", fields=(("Fixed", f"{fault.rule}: {fault.fix}"),))
    editor.session.change(path, mend, step, overrule=True)


class Run:
    """`read` gathers the articles that were opened for the sake of a link to them."""

    def __init__(self, editor: Editor, sources: Mapping[str, str]) -> None:
        self._editor, self._sources, self._session = editor, sources, editor.session
        self._store, self._layout = editor.session.store, editor.session.store.layout()
        with self._store.lock:
            catalog, log_state = self._store.catalog, self._session.log_file.log_state
        self._log_state = log_state
        self._resolver = Resolver(self._layout, catalog, sources)
        self._links = LinkCheck(self._layout, catalog, self._resolver, self._linked)
        self.read: set[str] = set()
        self._citations = CitationCheck(self._layout, editor.sources, sources, log_state)

    def articles(self, fix: bool) -> Iterator[Finding]:
        duplicates = shape.Duplicates()
        for entry in self._editor.entries():
            yield from self.article(entry, fix, duplicates)
        yield from duplicates.findings()

    def article(
        self, entry: ArticleListing, fix: bool, duplicates: shape.Duplicates
    ) -> Iterator[Finding]:
        self._session.check_stop()
        if entry.problem:
            yield Finding("unreadable", entry.path, 1, entry.problem)
        elif entry.conflict:
            yield shape.conflict(entry.path, entry.conflict)
        elif article := self._session.find(entry.path):
            found = self.findings(article)
            if fix and any(finding.fix for finding in found):
                found = self._mended(article, found)
            claims = self.skimmed(entry) if entry.intact else (one.text for one in article.claims)
            duplicates.put(entry, claims)
            yield from found

    def is_known_sound(self, entry: ArticleListing) -> bool:
        """Whether the editor has checked all of it, against sources that have never changed."""
        if not entry.intact or entry.conflict or entry.path in self._store.saves:
            return False
        states = ((path, self._log_state.state(path)) for path in entry.sources)
        return all(map(self._editor.entry, entry.links)) and all(
            state.serial == 1 and self._sources.get(path, "")[:HASH_CHARS] == state.sha256 != ""
            for path, state in states
        )

    def skimmed(self, entry: ArticleListing) -> Iterator[str]:
        """The claims of an intact article, in a tenth of the time that it takes to parse it."""
        for block in unix_lines(self._store.text_of(entry.path)).split("\n\n"):
            if "[^" in block and not block.startswith("[^"):
                yield _MARKUP.sub("", block)

    def targets(self, entry: ArticleListing) -> list[str]:
        with self._store.lock:
            return self._resolver.targets(entry)

    def _linked(self, path: str) -> Article | None:
        self.read.add(path)
        return self._session.find(path)

    def whole(self, fix: bool) -> list[Finding]:
        with self._store.lock:
            index = list(shape.index_findings(self._session, self._resolver, self._links))
            if fix and any(finding.fix for finding in index):
                index_page.write_index_page(self._store, lambda entry: True)
                left = shape.index_findings(self._session, self._resolver, self._links)
                index = _compared(index, list(left))
                for one in (one for one in index if one.fixed):
                    self._session.note(
                        Step(one.path, fields=(("Fixed", f"{one.rule}: {one.fix}"),))
                    )
            orphans = shape.orphans(self._editor.entries(), self._resolver)
            copies = (*shape.conflict_copies(self._session), *shape.advised(self._session))
            return [*index, *orphans, *copies, *shape.uncompiled(self._session, self._sources)]

    def findings(self, article: Article) -> list[Finding]:
        return [finding_of(article, fault) for fault in self.faults(article)]

    def recoverable(self, article: Article) -> set[int]:
        """The lines of the outdated claims that can stand again."""
        faults = self._citations.faults(article)
        return {fault.line for fault in faults if fault.rule == "outdated" and fault.patches}

    def placed(self, findings: list[Finding]) -> list[Finding]:
        """In the order of their files and lines, each once."""
        ordered = sorted(findings, key=lambda one: (not is_article(one.path), one.path, one.line))
        return [
            replace(finding, absolute_path=str(self._layout.absolute(finding.path)))
            for finding in dict.fromkeys(ordered)
        ]

    def faults(self, article: Article) -> list[Fault]:
        with self._store.lock:
            faults = list(self._links.faults(article))
            has_sources = bool(article.citations) or self._names_sources(article)
        if not is_article(article.path):
            return faults
        save = self._store.saves.get(article.path)
        if save and save.waits and render(save.blocks) != article.text:
            faults.append(Fault("behind", 1, _BEHIND))
        if is_empty(article):
            faults.append(Fault("empty", 1, "It has no claim left. `lint --prune` removes it."))
        faults += claim_faults(self._layout, article, has_sources)
        faults += meaning_faults(self._editor, article, self._log_state.doubted)
        return [*faults, *self._citations.faults(article)]

    def _names_sources(self, article: Article) -> bool:
        entry = listing_of(self._layout, article)
        named = (self._resolver.source_named(article.path, name) for name in entry.names)
        return bool(entry.sources or entry.foreign_sources) or any(named)

    def _mended(self, article: Article, found: list[Finding]) -> list[Finding]:
        step = Step("", fields=tuple(("Fixed", f"{f.rule}: {f.fix}") for f in found if f.fix))
        try:
            self._session.change(article.path, lambda now: mended(now, self.faults(now)), step)
        except (Refusal, PutOff, PermissionError) as reason:
            why = f"It was not fixed: {reason}"
            return [replace(f, message=f"{f.message} {why}") if f.fix else f for f in found]
        return _compared(found, self.findings(self._session.find(article.path) or article))


def _compared(before: list[Finding], after: list[Finding]) -> list[Finding]:
    """What remains, and what was mended. Lines may have shifted, so messages tell them apart."""
    remaining = Counter((one.rule, one.path, one.message) for one in after)
    fixed = []
    for finding in before:
        remaining[key := (finding.rule, finding.path, finding.message)] -= 1
        if remaining[key] < 0 and finding.fix:
            fixed.append(replace(finding, fixed=True))
    return [*fixed, *after]

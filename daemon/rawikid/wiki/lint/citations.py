"""Whether each footnote's quotation still stands where it says, and finding it again if not."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice

from rawikid.bases.layout import Layout
from rawikid.sources.document import SourceError
from rawikid.text.numbers import numbers_in
from rawikid.wiki.article import forms, places
from rawikid.wiki.article.article import Article, ClaimBlock
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.article.log_entry import HASH_CHARS
from rawikid.wiki.check.claims import Sources
from rawikid.wiki.editor import edits
from rawikid.wiki.lint.faults import Fault, Patch, shown, whole
from rawikid.wiki.log.state import LogState

# Each of the other sources in which a lost quotation is sought has to be read.
_MOST_SOUGHT = 20
# A few words may stand in another source by chance, and mean something else there.
_DISTINCTIVE_BYTES = 30


class CitationCheck:
    """`hashes` has every source of the base."""

    def __init__(
        self, layout: Layout, sources: Sources, hashes: Mapping[str, str], log_state: LogState
    ) -> None:
        self._layout, self._sources, self._hashes, self._log_state = (
            layout,
            sources,
            hashes,
            log_state,
        )

    def faults(self, article: Article) -> Iterator[Fault]:
        lost: dict[Footnote, str] = {}
        for citation in sorted(article.citations.values(), key=lambda one: one.path):
            try:
                span = self._sources.locate(citation)
            except SourceError as error:
                # A source that cannot be read just now proves nothing.
                lost |= {citation: "missing_source"} if error.code == "missing" else {}
                continue
            if span is None:
                lost[citation] = "quotation"
            elif fault := self._moved(
                article, citation, self._sources.citation(citation.path, span)
            ):
                yield fault
        again = self._found_again(article, list(lost))
        standing = {one for c in article.claims if c.status != "outdated" for one in c.citations}
        for claim in article.claims:
            if claim.status == "outdated":
                yield self._outdated(article, claim, lost, again)
                lost = {c: r for c, r in lost.items() if c in standing or c not in claim.citations}
        for citation, rule in lost.items():
            message = f"{shown(citation.quote)} is no longer in {citation.path}."
            if rule == "missing_source" and citation.path not in self._log_state.states:
                message = f"There is no source {citation.path}, and the log knows of none."
            elif rule == "missing_source":
                message = f"{citation.path} is gone, and with it {shown(citation.quote)}."
            new = again.get(citation)
            mend = (
                (f"Cite it from {new.path}.", (self._patch(article, citation, new),))
                if new
                else self._mistyped(article, citation)
            )
            yield Fault(rule, citation.article_line, message, *mend)

    def _mistyped(self, article: Article, old: Footnote) -> tuple[str, tuple[Patch, ...]]:
        """A person's footnote is offered the source's likest words, if they have its figures."""
        with suppress(SourceError):
            if not article.blocks[self._patch(article, old, old).block].own:
                span = self._sources.finder(old.path).nearest(old.quote, old.page)
                if span and numbers_in(span.text) == numbers_in(old.quote):
                    new = self._sources.citation(old.path, span)
                    return "Quote it as the source has it.", (self._patch(article, old, new),)
        return "", ()

    def _moved(self, article: Article, old: Footnote, new: Footnote) -> Fault | None:
        # A footnote that names no place names no wrong one.
        if (old.line, old.page) in ((None, None), (new.line, new.page)) or not _place(new):
            return None
        message = f"{shown(old.quote)} has moved from {_place(old)} to {_place(new)} of {old.path}."
        patch = self._patch(article, old, new)
        return Fault("moved", old.article_line, message, f"Cite {_place(new)}.", (patch,))

    def _outdated(
        self,
        article: Article,
        claim: ClaimBlock,
        lost: Mapping[Footnote, str],
        again: Mapping[Footnote, Footnote],
    ) -> Fault:
        message = f"{shown(claim.text)} is marked as outdated."
        gone = [citation for citation in claim.citations if citation in lost]
        if claim.mark is not None and edits.has_plain_mark(article, claim) and self._holds(claim):
            patch = whole(article, claim.mark, "")
            message += " Its quotations stand."
            return Fault("outdated", claim.line, message, "Clear the mark.", (patch,))
        recoverable = gone and all(citation in again for citation in gone)
        if recoverable and claim.mark is not None and edits.has_plain_mark(article, claim):
            patches = [self._patch(article, citation, again[citation]) for citation in gone]
            fix = f"Cite it from {again[gone[0]].path}, and clear the mark."
            return Fault(
                "outdated", claim.line, message, fix, (*patches, whole(article, claim.mark, ""))
            )
        hint = " `lint --prune` removes it." if edits.is_removable(article, claim) else ""
        return Fault("outdated", claim.line, message + hint)

    def _holds(self, claim: ClaimBlock) -> bool:
        try:
            return bool(claim.citations) and all(map(self._sources.locate, claim.citations))
        except SourceError:
            return False

    def _patch(self, article: Article, old: Footnote, new: Footnote) -> Patch:
        index = [forms.footnote_label(block) for block in article.blocks].index(old.label)
        labelled = Footnote(old.label, new.path, new.quote, new.line, new.page)
        return whole(article, index, forms.footnote(self._layout, article.path, labelled).text)

    def _found_again(self, article: Article, lost: list[Footnote]) -> dict[Footnote, Footnote]:
        found: dict[Footnote, Footnote] = {}
        for origin in dict.fromkeys(citation.path for citation in lost):
            wanted = [citation for citation in lost if citation.path == origin]
            for path in islice(self._likely_sources(article, origin), _MOST_SOUGHT):
                with suppress(SourceError):
                    for citation in wanted:
                        if citation not in found and (new := self._find(citation, path)):
                            found[citation] = new
                if all(citation in found for citation in wanted):
                    break
        return found

    def _find(self, citation: Footnote, path: str) -> Footnote | None:
        same_file = places.name_of(path) == places.name_of(citation.path)
        if not same_file and len(citation.quote.encode()) < _DISTINCTIVE_BYTES:
            return None
        finder = self._sources.finder(path)
        quote = finder.respelled(citation.quote) if same_file else citation.quote
        span = finder.find(quote) if numbers_in(quote) == numbers_in(citation.quote) else None
        return self._sources.citation(path, span) if span else None

    def _likely_sources(self, article: Article, origin: str) -> Iterator[str]:
        keys = (self._log_state.state(origin).sha256, f"/{places.name_of(origin)}")
        cited = (citation.path for citation in article.citations.values())
        seen = set()
        for group in (
            [origin],
            *(self._by_key.get(key, ()) for key in keys),
            cited,
            self._by_key.get(f"{places.folder_of(origin)}/", ()),
        ):
            for path in group:
                if path in self._hashes and path not in seen:
                    seen.add(path)
                    yield path

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        """The sources by the prefix of their hash, by `/name` and by `folder/`."""
        found: dict[str, list[str]] = {}
        for path, sha256 in sorted(self._hashes.items()):
            keys = sha256[:HASH_CHARS], f"/{places.name_of(path)}", f"{places.folder_of(path)}/"
            for key in filter(None, keys):
                found.setdefault(key, []).append(path)
        return found


def _place(citation: Footnote) -> str:
    if citation.page:
        return f"page {citation.page}"
    return f"line {citation.line}" if citation.line else ""

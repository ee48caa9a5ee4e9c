"""The findings of a whole wiki, of which only what has changed is checked again."""

import operator
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec

from rawiki.protocol.wiki import Finding
from rawikid.wiki.editor import index_page
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.lint import shape
from rawikid.wiki.lint.grouping import grouped
from rawikid.wiki.lint.run import Run
from rawikid.wiki.log.file import own_file
from rawikid.wiki.store import disk
from rawikid.wiki.store.listing import ArticleListing

# What would mend these may be in any other source, or for a link in any other article.
_LOST = {"quotation", "missing_source", "outdated"}
_BROKEN = {"broken_link", "unreadable"}
_OF_SOURCES = {"meaning", "unverified", "moved", *_LOST}


class _Checked(msgspec.Struct, frozen=True):
    """`basis` is what the findings rest on, besides the articles whose headings were `read`."""

    basis: object
    read: dict[str, ArticleListing | None]
    findings: list[Finding]


class KeptFindings:
    """One for each wiki."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._state: object = None
        self._files: Sequence[object] = ()
        self._hashes: Mapping[str, str] = {}
        self._findings: list[Finding] = []
        self._articles: dict[str, _Checked] = {}
        self._distrusted: set[str] = set()
        self._duplicates = shape.Duplicates()

    def of(
        self, editor: Editor, files: Sequence[object], hashes: Callable[[], Mapping[str, str]]
    ) -> list[Finding]:
        """`files` are objects that stay the same for as long as the sources' `hashes` do."""
        with self._lock:
            state = _state_of(editor)
            if state != self._state or not all(map(operator.is_, files, self._files)):
                self._findings = self._check(editor, hashes())
                self._state, self._files = state, files
            return self._findings

    def note(self, findings: Iterable[Finding]) -> None:
        """A whole run trusts nothing and asks the checker, so it may have found more."""
        for one in findings:
            if one.rule in _OF_SOURCES:
                self._distrusted.add(one.path)
                self._articles.pop(one.path, None)

    def _check(self, editor: Editor, hashes: Mapping[str, str]) -> list[Finding]:
        run, entries = Run(editor, hashes), editor.entries()
        unsure = _BROKEN if hashes == self._hashes else _BROKEN | _LOST
        known, checked = self._articles.copy(), {}
        for entry in entries:
            basis = entry, [hashes.get(path) for path in entry.sources], run.targets(entry)
            old = known.get(entry.path)
            if (
                old is None
                or old.basis != basis
                or any(one.rule in unsure for one in old.findings)
                or any(editor.entry(path) != then for path, then in old.read.items())
            ):
                run.read.clear()
                found: list[Finding] = []
                if entry.path not in self._distrusted and run.is_known_sound(entry):
                    self._duplicates.put(entry, run.skimmed(entry))
                else:
                    found += run.article(entry, False, self._duplicates)
                old = _Checked(basis, {path: editor.entry(path) for path in run.read}, found)
            checked[entry.path] = old
        self._duplicates.keep_only(checked.keys())
        self._articles, self._hashes = checked, hashes
        every = [one for each in checked.values() for one in each.findings]
        return grouped(run.placed([*every, *self._duplicates.findings(), *run.whole(fix=False)]))


def _state_of(editor: Editor) -> object:
    store = editor.session.store
    with store.lock:
        index = disk.signature(store.layout().root / own_file(store, index_page.PATH))
        log = editor.session.log_file.signature
        return (
            store.catalog.revision,
            frozenset(store.catalog.attachments),
            store.rulings,
            index,
            log,
        )

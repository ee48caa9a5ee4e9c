"""What the log says of each source: which version is compiled, and where a compile stopped."""

import sys

import msgspec
from msgspec.structs import replace

from rawikid.text.plain import folded
from rawikid.wiki.article import log_entry, places
from rawikid.wiki.article.article import claim_id
from rawikid.wiki.log.verdicts import NO_MATERIAL, VERDICTS

_ASKING = ("write", "merge", "retitle", "restore", "query")


class State(msgspec.Struct, frozen=True, gc=False):
    """The last version of a source that the wiki reflects. `sha256` is a prefix, or empty.

    A `gone` source keeps its hash for as long as its claims could simply stand again.
    `serial` counts the entries that concluded something about the path. A `private` source
    keeps itself out of the wiki by its front matter.
    """

    sha256: str = ""
    verdicts: tuple[str, ...] = ()
    articles: tuple[str, ...] = ()
    gone: bool = False
    serial: int = 0
    private: bool = False


class Unfinished(msgspec.Struct, frozen=True):
    """How far the compile of one version has come, and why it last stopped."""

    sha256: str
    compiler: str
    reason: str = ""
    offset: int = 0
    note: str = ""


class LogState:
    """What the entries of the log add up to.

    `mentioned` are the sources that another tool's entries name. `reviewed` gives, for an
    article, the number of the entry in which a model last reviewed it. `asked_for` are the
    articles that someone has had written, and `deleted` those that they have deleted.
    `doubted` are the ids of the claims that the editor marked as unverified, and has not cleared.

    A source is `displaced` from the time that another takes its path until its own rename.
    """

    def __init__(self) -> None:
        self.states: dict[str, State] = {}
        self.unfinished: dict[str, Unfinished] = {}
        self.mentioned: set[str] = set()
        self.reviewed: dict[str, int] = {}
        self.entries = 0
        self.present: set[str] = set()
        self.asked_for: set[str] = set()
        self.deleted: set[str] = set()
        self.displaced: dict[str, State] = {}
        self.conflicted = False
        self.open_findings: list[str] = []  # as the last lint counted them
        self.doubted: set[str] = set()
        self._notes: set[str] = set()
        self._articles: dict[str, tuple[str, ...]] = {}
        self._verdicts: dict[str, tuple[str, ...]] = {}

    def state(self, path: str) -> State:
        return self.states.get(path) or State(gone=True)

    def articles_named(self, stem: str) -> tuple[str, ...]:
        """The articles with this file name that were written, and that lint did not remove."""
        return self._articles.get(folded(stem), ())

    def versions(self) -> dict[str, str]:
        """The sources that the wiki reflects, each with the start of its hash."""
        states = ((path, self.states[path]) for path in self.present)
        return {path: state.sha256 for path, state in states if not state.private}

    def has_note(self, stem: str) -> bool:
        """Whether a Markdown source has, or once had, this file name."""
        return folded(stem) in self._notes

    def apply(self, entry: log_entry.LogRecord) -> None:
        self.entries += 1
        if entry.operation == "lint" and entry.title.endswith(" fixed"):
            self.open_findings = list(entry.values("Open"))
        self.reviewed |= dict.fromkeys(entry.values("Reviewed"), self.entries)
        articles = tuple(map(sys.intern, entry.values("Article")))
        self.asked_for.update(articles if entry.operation in _ASKING else ())
        self.deleted.difference_update(articles)
        self.deleted.update(entry.values("Deleted article"))
        self.doubted.update(entry.values("Unverified claim"))
        if self.doubted:
            self.doubted -= {*entry.values("Verified claim"), *map(claim_id, entry.values("Was"))}
        for path in (*articles, *entry.values("Removed article")):
            name = folded(places.stem_of(path))
            others = tuple(one for one in self._articles.get(name, ()) if one != path)
            self._articles[name] = (*others, path) if path in articles else others
        for path, sha256 in map(log_entry.read_version, entry.values("Adopted")):
            self._conclude(path, State(sha256))
        path, sha256 = log_entry.read_version(entry.value("Raw"))
        if sha256 or entry.value("Change"):
            self._apply_to_source(entry, sys.intern(path), sha256, articles)
        elif path:
            self.mentioned.add(path.strip("`"))
        for path in entry.values("Uncited"):
            if (state := self.state(path)).gone and state.sha256:
                self.states[path] = replace(state, sha256="")

    def _apply_to_source(
        self, entry: log_entry.LogRecord, path: str, sha256: str, articles: tuple[str, ...]
    ) -> None:
        change, old = entry.value("Change"), self.state(path)
        if entry.value("Pending") or entry.value("Checkpoint"):
            self._note_unfinished(entry, path, sha256)
        elif verdicts := self._read_verdicts(entry.value("Disposition")):
            self._conclude(path, State(sha256, verdicts, _joined(old.articles, articles)))
        elif change == "removed":
            self._conclude(path, replace(old, sha256=sha256, gone=True))
        elif change == "excluded":
            if previous := entry.value("From"):
                self._conclude(previous, State(gone=True))
            self._conclude(
                path, State(sha256, (NO_MATERIAL,), private=True) if sha256 else State(gone=True)
            )
        elif change in ("renamed", "returned"):
            previous = entry.value("From") or path
            if entry.value("Displaced"):
                moved = self.displaced.pop(previous, State())
            else:
                moved, displaced = self.state(previous), self.displaced.get(previous)
                self._conclude(previous, State(gone=True))
                self.displaced |= {previous: displaced} if displaced and previous != path else {}
            articles = _joined(moved.articles, articles)
            self._conclude(path, replace(moved, sha256=sha256, articles=articles, gone=False))
            if entry.value("Displaces"):
                self.displaced[path] = old

    def _note_unfinished(self, entry: log_entry.LogRecord, path: str, sha256: str) -> None:
        begun = Unfinished(sha256, entry.value("Compiler"))
        known = self.unfinished.get(path, begun)
        if (known.sha256, known.compiler) != (sha256, begun.compiler):
            known = begun
        if (offset := entry.value("Checkpoint").removeprefix("character ")).isdecimal():
            known = replace(known, offset=int(offset[:18]), note=entry.value("So far"))
        self.unfinished[path] = replace(known, reason=entry.value("Pending"))

    def _conclude(self, path: str, state: State) -> None:
        old = self.state(path)
        self._notes.update([folded(places.stem_of(path))] if path.endswith(".md") else ())
        (self.present.discard if state.gone else self.present.add)(path)
        self.states[path] = replace(state, serial=old.serial + 1)
        self.unfinished.pop(path, None)
        self.displaced.pop(path, None)

    def _read_verdicts(self, disposition: str) -> tuple[str, ...]:
        if disposition not in self._verdicts:
            self._verdicts[disposition] = verdicts_in(disposition)
        return self._verdicts[disposition]


def verdicts_in(disposition: str) -> tuple[str, ...]:
    words = {word.strip() for word in disposition.lower().replace(";", ",").split(",")}
    return tuple(verdict for verdict in VERDICTS if verdict in words)


def _joined(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*old, *new)))

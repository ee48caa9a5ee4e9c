"""Updating the articles when a source is removed, returns, is renamed or is excluded."""

from collections.abc import Callable

from rawikid.sources.document import ReadSource, SourceError
from rawikid.wiki.article import log_entry, places
from rawikid.wiki.check.claims import Sources
from rawikid.wiki.editor.compilation import update_citations
from rawikid.wiki.editor.outdated import SourceState
from rawikid.wiki.editor.removal import remove_sources
from rawikid.wiki.editor.session import EditSession
from rawikid.wiki.log.changes import Change
from rawikid.wiki.log.journal import Step
from rawikid.wiki.log.open_compile import OpenCompile
from rawikid.wiki.log.state import LogState

SessionFor = Callable[[Callable[[Step], None]], EditSession]

_HEADINGS = {"removed": "remove", "returned": "return", "renamed": "rename"}


def follow(change: Change, session_for: SessionFor, read: ReadSource) -> list[str]:
    """Bring the citations in line with a change, and log it. Gives the articles written."""
    if change.kind == "excluded":
        return _exclude(change, session_for)
    gone = change.kind == "removed"
    source = None if gone else read(change.path)
    if source and source.sha256 != change.sha256:
        raise SourceError("changing", "The file has changed again.")
    session = session_for(lambda step: progress.record(step))
    store, log_file = session.store, session.log_file
    with store.lock:
        state = log_file.log_state.state(change.path)
        if change.previous and not state.gone and change.sha256.startswith(state.sha256 or "-"):
            return []  # a compile that waited for this rename has seen to it
        exchange = _exchange(change, log_file.log_state)
    progress = OpenCompile(store, log_file, change, "")
    old = None
    if change.previous:
        # Should the rename be cut short and undone, the old path's claims must be seen to.
        old = OpenCompile(store, log_file, Change("removed", change.previous, ""), "")
        with store.lock:
            if progress.citing(change.previous):
                old.open()
    now = SourceState(change.path, change.previous, gone, changed=gone or change.overwrites)
    citing = {*progress.citing(change.path), *progress.citing(change.previous or change.path)}
    problems = update_citations(session, citing, Sources(read, source), now)
    fields = [
        *exchange,
        *([("From", change.previous)] if change.previous else []),
        ("Raw", log_entry.version(change.path, change.sha256)),
        ("Change", change.kind),
        *(old.fields() if old else []),
        *progress.fields(),
        *(("Note", problem) for problem in problems),
    ]
    title = places.name_of(change.path)
    progress.conclude(log_entry.LogRecord(_HEADINGS[change.kind], title, tuple(fields)))
    if old:
        old.close()
    return progress.articles


def _exclude(change: Change, session_for: SessionFor) -> list[str]:
    """A change with a hash is of a version that keeps itself out. Only its path is logged."""
    session = session_for(lambda step: progress.record(step))
    progress = OpenCompile(session.store, session.log_file, change, "")
    problems = remove_sources(session, {change.path, change.previous or change.path})
    fields = [
        *([("From", change.previous)] if change.previous else []),
        ("Raw", log_entry.version(change.path, change.sha256)),
        ("Change", change.kind),
        *progress.fields(),
        *(("Note", problem) for problem in problems),
    ]
    progress.conclude(log_entry.LogRecord("exclude", places.name_of(change.path), tuple(fields)))
    return progress.articles


def _exchange(change: Change, log_state: LogState) -> list[log_entry.Field]:
    """How a rename stands to others that move files into its old path, or out of its new one."""
    fields = []
    if change.previous and not change.overwrites and not log_state.state(change.path).gone:
        fields.append(("Displaces", "the source that had this path, which has moved on"))
    previous = change.previous or ""
    # Once a path has a displaced source, the one that took it may move on as well.
    is_successor = change.sha256.startswith(log_state.state(previous).sha256 or "-")
    if previous in log_state.displaced and (change.displaced or not is_successor):
        fields.append(("Displaced", "by a source that has taken its old path"))
    return fields

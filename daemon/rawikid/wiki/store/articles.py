"""The articles on disk: reading them, noticing people's changes, and replacing a file."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from pathlib import Path

import msgspec
from cachetools import LRUCache
from msgspec.structs import replace

from rawiki.errors import RawikiError
from rawikid.bases.layout import WIKI, Layout, is_article, within
from rawikid.files import name_on_disk
from rawikid.sources.document import SourceError
from rawikid.text.markdown.blocks import Blocks, fingerprint, render
from rawikid.wiki.article import conflicts, disputes, outline, places
from rawikid.wiki.article.article import Article, read_article
from rawikid.wiki.errors import Refusal
from rawikid.wiki.store import disk, moves, permissions, records
from rawikid.wiki.store.catalog import Advice, ArticleCatalog
from rawikid.wiki.store.decisions import DecisionFile, StoredDecision
from rawikid.wiki.store.exclusions import KeptOut
from rawikid.wiki.store.lines import LineFile
from rawikid.wiki.store.listing import ArticleListing, listing_of
from rawikid.wiki.store.ownership import parse_owned
from rawikid.wiki.store.records import Record, origins_of
from rawikid.wiki.store.revisions import RevisionStore, StoredRevision
from rawikid.wiki.store.rulings import Rulings
from rawikid.wiki.store.saves import Past, Save, past_of, read_save
from rawikid.wiki.store.undo_log import UndoLog, UndoStep
from rawikid.wiki.store.vault import Vault
from rawikid.wiki.store.walk import files_under

# Far above any real article. Each edit parses and rewrites the whole file.
LARGEST_ARTICLE_MB = 20
# A compile goes back and forth between a few articles.
_REMEMBERED = 160


class Loaded(msgspec.Struct, frozen=True):
    """A file with the editor's blocks told from people's. `stored` is None if it is absent.

    One with git's markers on the line `conflict` is read without them, and is never written.
    One that a person has saved since the editor wrote it has a `past`.
    """

    path: str
    stored: disk.Stored | None
    record: Record
    blocks: Blocks
    conflict: int = 0
    past: Past | None = None

    @property
    def stamp(self) -> str:
        return fingerprint(self.stored.text) if self.stored else ""


class ArticleStore:
    """Reads and writes the files of one wiki.

    Callers hold `lock` while they use the catalog, and `turn` through a change.

    `saves` are people's saves that decide something, or lack some of the editor's work.
    """

    def __init__(
        self, layout: Callable[[], Layout], on_write: Callable[[str], None], past: Path | None
    ) -> None:
        self.layout = layout
        self.vault = Vault()
        self.turn = threading.RLock()
        self.lock = threading.RLock()
        self.decisions = DecisionFile(layout)
        self.kept_out = LineFile(layout, "excluded", KeptOut)
        self.revisions = RevisionStore(past)
        self.undo_log = UndoLog(past)
        self.advice: Callable[[], Advice] = Advice
        self.saves: dict[str, Save] = {}
        self._rulings: tuple[tuple[object, ...], Rulings] | None = None
        self._on_write = on_write
        self._catalog: ArticleCatalog | None = None
        self._vacated: set[str] = set()  # paths whose record says that their article has moved
        self._conflicted: set[str] = set()  # until the next write, a save only resolves that
        self._signatures: dict[str, disk.Signature] = {}
        self._recent: LRUCache[str, tuple[Loaded, Article]] = LRUCache(_REMEMBERED)

    @property
    def catalog(self) -> ArticleCatalog:
        with self.lock:
            if self._catalog is None:
                self._catalog = ArticleCatalog()
                self.refresh()
            return self._catalog

    @property
    def rulings(self) -> Rulings:
        """With what people have decided by hand, from the moment that they saved it."""
        with self.lock:
            followed, implied = self.catalog.followed, self.implied()
            basis = self.decisions.standing, self.kept_out.lines, implied
            if not self._rulings or self._rulings[0] != basis:
                undone = {one.undoes for one in implied}
                every = (*self.decisions.standing, *implied)
                standing = [one for one in every if one.id not in undone and not one.undoes]
                self._rulings = basis, Rulings(standing, self.kept_out.lines, followed)
            return self._rulings[1]

    @property
    def damage(self) -> str:
        """The place of a decision that cannot be read, if there is one."""
        with self.lock:
            return self.decisions.file.damage or self.kept_out.damage

    def implied(self) -> list[StoredDecision]:
        """What people have decided or taken back by hand, and the file of decisions lacks."""
        saved = [one for save in self.saves.values() for one in save.decisions]
        deletions = (one for one in self.decisions.standing if one.is_deletion)
        back = [one.undone(by_hand=True) for one in deletions if self._is_back(one)]
        return self.decisions.lacking(map(self.decisions.named, (*saved, *back)))

    def _is_back(self, decision: StoredDecision) -> bool:
        """What a git merge brings back, nobody has put back."""
        entry = self.catalog.entries.get(self.catalog.last_path(decision.article))
        if not entry or entry.conflict or decision.claim not in entry.standing:
            return False
        record = self.record(entry.path)
        is_by_hand = entry.stamp not in record.written or self.revisions.recurs(
            entry.path, entry.stamp
        )
        is_from_git = self._is_from_git(entry.path, record) or entry.path in self._vacated
        return is_by_hand and not is_from_git and not self._had_typed(entry.path, decision.claim)

    def _had_typed(self, path: str, id: str) -> bool:
        """Whether a claim stood as a person's text before their last save."""
        with suppress(SourceError, OSError):
            if (past := self.load(path).past) and past.last:
                claim = read_article(self.layout(), path, past.last.blocks).find(id)
                return bool(claim and claim.by_person)
        return False

    def _is_from_git(self, path: str, record: Record) -> bool:
        """Whether a file is as a merge of two clones has left it."""
        return record.merged or path in self._conflicted

    def refresh(self, paths: Iterable[str] | None = None) -> None:
        """Catch up with these files or folders, or with the whole wiki."""
        with self.lock:
            if self._catalog is None:
                return
            came_or_went = False
            for path in [WIKI] if paths is None else paths:
                if within(path, WIKI) and "/." not in path:
                    came_or_went |= self._refresh(path)
            if came_or_went:
                self._match_moves()

    def load(self, path: str) -> Loaded:
        """Any Markdown file of the wiki, as it is now. Raises `SourceError` if it is not text."""
        layout = self.layout()
        file = layout.resolve(path)
        if (disk.signature(file) or (0,))[0] > LARGEST_ARTICLE_MB * 2**20:
            raise SourceError("too_large", f"This is over {LARGEST_ARTICLE_MB} MB. Split it.")
        stored, record = disk.read_stored(file), self.record(path)
        recent = self._recent.get(path)
        if recent and recent[0].stored == stored and recent[0].record == record:
            return recent[0]
        text = stored.text if stored else ""
        if conflicts.has_markers(text) and (line := conflicts.conflict_line(parse_owned(text, {}))):
            blocks = parse_owned(conflicts.without_markers(text), record.origins)
            self._conflicted.add(path)
            return Loaded(path, stored, record, blocks, line)
        is_saved = stored and fingerprint(text) not in record.written and is_article(path)
        if not (is_saved and record.origins) or self._is_from_git(path, record):
            return Loaded(path, stored, record, parse_owned(text, record.origins))
        past = past_of(text, record, revisions := self.revisions.of(path))
        earlier = [past.opened, next((one for one in revisions if one.text == text), None)]
        origins = reduce(records.combined, (one.origins for one in earlier if one), record.origins)
        return Loaded(path, stored, record, parse_owned(text, origins), past=past)

    def text_of(self, path: str) -> str:
        """A file's text without the cost of parsing it. Empty if it cannot be read."""
        try:
            stored = disk.read_stored(self.layout().resolve(path))
        except (SourceError, OSError, RawikiError):
            return ""
        return stored.text if stored else ""

    def record(self, path: str) -> Record:
        moved_from = (old for old, new in self.catalog.moves.items() if new == path)
        found = list(filter(None, map(self._record_at, (path, *moved_from))))
        record = min(found, key=lambda one: bool(one.moved), default=Record(path))
        (self._vacated.add if record.moved else self._vacated.discard)(path)
        origins = record.origins
        # Git follows a move with what another clone wrote, but not with the record of that.
        for later in filter(None, map(self._record_at, record.former)):
            origins = (later.origins | origins) if later.written and later.moved else origins
        return replace(record, moved=None, origins=origins)

    def _record_at(self, path: str) -> Record | None:
        return records.read_record(records.record_file(self.layout(), path))

    def article(self, loaded: Loaded) -> Article:
        """The article in a file that was just loaded or written. The catalog learns of it."""
        recent = self._recent.get(loaded.path)
        if recent and recent[0] is loaded:
            return recent[1]
        return self._take_in(loaded, read_article(self.layout(), loaded.path, loaded.blocks))

    def _take_in(self, loaded: Loaded, article: Article) -> Article:
        layout, path = self.layout(), loaded.path
        if alone := {one.id for one in disputes.left_alone(article)}:
            article = read_article(layout, path, loaded.blocks, alone)
        self.saves.pop(path, None)
        if loaded.past:
            by_hand = (one for one in self.decisions.file.lines if one.is_deletion)
            out = {one.claim for one in by_hand if self.catalog.last_path(one.article) == path}
            save = read_save(layout, article, loaded.past, out)
            is_stale = loaded.past.opened is not loaded.past.last
            if save.decisions or is_stale or render(save.blocks) != article.text:
                self.saves[path] = save
        elif loaded.stored and not loaded.conflict and self._is_from_git(path, loaded.record):
            self.saves[path] = Save(loaded.blocks)  # Once it is taken in, saves count again.
        if (
            loaded.stored
            and not loaded.conflict
            and not self.revisions.ends_with(path, loaded.stamp)
        ):
            is_saved = loaded.stamp not in loaded.record.written
            why = "saved by hand" if is_saved else "found on disk"
            self.revisions.add(StoredRevision.of(path, disputes.recorded(article), why, is_saved))
        if loaded.stored:
            entry = listing_of(self.layout(), article)
            self.catalog.put(replace(entry, conflict=loaded.conflict))
            self._signatures[loaded.path] = loaded.stored.signature
        self._recent[loaded.path] = loaded, article
        return article

    def write(
        self,
        old: Loaded,
        blocks: Blocks,
        before: Callable[[], None] = lambda: None,
        why: str = "",
        same_work: bool = False,
    ) -> bool:
        """Replace a file, or remove it if there are no blocks. False if it has changed meanwhile.

        `before` is called once nothing can refuse the edit any more.
        """
        layout, path, text = self.layout(), old.path, render(blocks)
        records.require_known(f"The record of {path}", old.record.version, records.FORMAT_VERSION)
        if old.conflict:
            raise Refusal("conflict", f"{path} has a merge conflict on line {old.conflict}.")
        unsigned = {at for at, block in enumerate(blocks) if not block.origin.author}
        origins = origins_of(outline.with_origin(blocks, unsigned, author="compiler"))
        reread = parse_owned(text, origins)
        if [one.text for one in blocks] != [one.text for one in reread]:
            raise Refusal(
                "by_person",
                f"This edit would run into what a person wrote in {path}, such as a code block "
                "that is not closed. Use another heading or article.",
            )
        data, expected = _encoded(old, text), old.stored.data if old.stored else None
        before()
        file, stamp = layout.resolve(path), frozenset({fingerprint(text)})
        article = read_article(layout, path, reread) if is_article(path) else None
        if article:
            closed = permissions.closed_by(layout, {one.path for one in article.citations.values()})
            permissions.close(layout, file, closed)
        else:
            closed = permissions.closed_for_all(layout)
        record = Record(path, origins, stamp, former=old.record.former)
        # Until the file is replaced, either text may be the one that survives a crash.
        either = origins | origins_of(old.blocks), stamp | old.record.written
        records.write_record(layout, replace(record, origins=either[0], written=either[1]))
        if expected is not None and not blocks:
            return self._remove(path, file, expected, why)
        private = closed == permissions.GROUP | permissions.OTHERS
        if data != expected and not disk.replace_unchanged(file, expected, data, private):
            return False
        permissions.narrow(file, closed)
        self._conflicted.discard(path)
        if either != (origins, stamp):
            records.write_record(layout, record)
        if article:
            # A save that was only taken in is no version of the editor's.
            self.revisions.add(StoredRevision.of(path, reread, why, data == expected), same_work)
            self._remember(file, data, record, article)
        self._on_write(path)
        return True

    def finish_move(self, old: str, new: str) -> None:
        """Hand the fingerprints over to an article's new path, for good."""
        self.forward(self.record(new), old, new)
        self.catalog.moves.pop(old, None)
        self.revisions.move(old, new)

    def forward(self, record: Record, old: str, new: str) -> None:
        """The fingerprints stay, since a merge with another clone may bring the article back."""
        now = self.record(new)
        former = frozenset({old, *record.former, *now.former} - {new})
        records.write_record(self.layout(), replace(now, article=new, former=former))
        records.write_record(self.layout(), Record(old, record.origins, moved=new))
        self.catalog.forwards[old] = new

    def trash(self, path: str) -> None:
        from send2trash import send2trash

        self.undo_log.note(
            UndoStep((StoredRevision.of(path, self.load(path).blocks), StoredRevision.of(path, ())))
        )
        send2trash(os.fspath(self.layout().resolve(path)))
        self._removed(path, "deleted")

    def _remember(self, file: Path, data: bytes, record: Record, article: Article) -> None:
        with suppress(SourceError):
            if (stored := disk.read_stored(file)) and stored.data == data:
                self._take_in(Loaded(record.article, stored, record, article.blocks), article)
                return
        self.refresh([record.article])

    def _remove(self, path: str, file: Path, expected: bytes, why: str) -> bool:
        if removed := disk.remove_unchanged(file, expected):
            self._removed(path, why)
        return removed

    def _removed(self, path: str, why: str) -> None:
        records.record_file(self.layout(), path).unlink(missing_ok=True)
        self.revisions.add(StoredRevision.of(path, (), why))
        self._forget(path)
        self._on_write(path)

    def _forget(self, path: str) -> None:
        self.catalog.drop(path)
        self.saves.pop(path, None)
        self._signatures.pop(path, None)
        self._recent.pop(path, None)

    def _refresh(self, top: str) -> bool:
        """True if an article came or went."""
        file, catalog = self.layout().root / top, self.catalog
        if name_on_disk(file.parent, file.name) != file.name:
            present, gone = {}, [path for path in self._signatures if within(path, top)]
        elif found := disk.signature(file):
            present, gone = {top: found}, []
        else:
            present = dict(files_under(file, top)) if top == WIKI or not file.is_symlink() else {}
            known = [top] if top in self._signatures else [*self._signatures, *catalog.attachments]
            gone = [path for path in known if within(path, top) and path not in present]
        catalog.attachments.difference_update(gone)
        catalog.attachments.update(path for path in present if not is_article(path))
        came = [path for path in present if is_article(path) and path not in self._signatures]
        for path in gone:
            self._forget(path)
        for path, signature in present.items():
            if is_article(path) and self._signatures.get(path) != signature:
                self._reread(path, signature)
        return bool(came or gone)

    def _reread(self, path: str, signature: disk.Signature) -> None:
        self._recent.pop(path, None)
        try:
            self.article(self.load(path))
        except (SourceError, OSError) as error:
            problem = error.strerror if isinstance(error, OSError) else error.message
            title, topic = places.stem_of(path), places.topic_of(path)
            self.catalog.put(
                ArticleListing(path, title, topic, problem=problem or "It cannot be read.")
            )
            # A permission can come back with no other change to the file.
            self._signatures[path] = (0, 0, 0) if isinstance(error, OSError) else signature

    def _match_moves(self) -> None:
        """Find, for each record whose article is gone, the new article that has its blocks."""
        catalog = self.catalog
        orphans = moves.orphans(self.layout(), (*catalog.entries, *catalog.attachments))
        if orphans is None:
            return
        catalog.forwards = {path: one.moved for path, one in orphans.items() if one.moved}
        catalog.moves = {
            old: new
            for old, new in catalog.moves.items()
            if old in orphans and new in catalog.entries
        }
        unrecorded = [
            at for at, one in catalog.entries.items() if not one.own or at in self._vacated
        ]
        holders = {name: at for at, one in orphans.items() if not one.moved for name in one.origins}
        for path in sorted(unrecorded) if holders else ():
            recorded = self.record(path).origins and path not in self._vacated
            if catalog.entries[path].problem or recorded:
                continue
            old = moves.former_path(self.load(path).blocks, holders)
            if old and old not in catalog.moves:
                catalog.moves[old] = path
                self._reread(path, self._signatures[path])
        catalog.forwards |= catalog.moves
        catalog.deleted = orphans.keys() - catalog.forwards.keys()


def _encoded(old: Loaded, text: str) -> bytes:
    try:
        return old.stored.encoded(text) if old.stored else text.encode()
    except UnicodeError:
        codec = old.stored.codec if old.stored else "UTF-8"
        raise Refusal(
            "encoding",
            f"{old.path} is saved as {codec}, which cannot hold this text. Use another article, "
            "or save this one as UTF-8.",
        ) from None

"""The articles on disk: reading them, noticing people's changes, and the one way to write."""

import os
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from cachetools import LRUCache
from msgspec.structs import replace

from rawikid.bases.layout import WIKI, Layout, is_article, within
from rawikid.files import name_on_disk
from rawikid.sources.document import SourceError
from rawikid.text.markdown.blocks import Blocks, fingerprint, render
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format import conflicts, places
from rawikid.wiki.format.article import Article, Claim, read_article
from rawikid.wiki.store import by_hand, disk, fingerprints, moves
from rawikid.wiki.store.by_hand import HandEdit
from rawikid.wiki.store.catalog import Catalog
from rawikid.wiki.store.decisions import Decision, DecisionFile
from rawikid.wiki.store.fingerprints import Record
from rawikid.wiki.store.listing import Listing, listing_of
from rawikid.wiki.store.ownership import parse_owned
from rawikid.wiki.store.rulings import Rulings
from rawikid.wiki.store.vault import Vault
from rawikid.wiki.store.walk import files_under

# Far above any real article. Each edit parses and rewrites the whole file.
LARGEST_ARTICLE_MB = 20
# A compile goes back and forth between a few articles.
_REMEMBERED = 160


class Loaded(msgspec.Struct, frozen=True):
    """A file with the editor's blocks told from people's. `stored` is None if it is absent.

    One with git's markers on the line `conflict` is read without them, and is never written.
    """

    path: str
    stored: disk.Stored | None
    record: Record
    blocks: Blocks
    conflict: int = 0

    @property
    def stamp(self) -> str:
        return fingerprint(self.stored.text) if self.stored else ""


class ArticleStore:
    """Callers hold `lock` while they use the catalog or make an edit."""

    def __init__(self, layout: Callable[[], Layout], on_write: Callable[[str], None]) -> None:
        self.layout = layout
        self.vault = Vault()
        self.lock = threading.RLock()
        self.decisions = DecisionFile(layout)
        self.hand_edits: dict[str, HandEdit] = {}
        # The decisions by hand that a claim's return takes back: those since the start or the last
        # merge. What a merge brings back was never meant, and one may happen while we are off.
        self.revocable: set[str] = set()
        self._rulings: tuple[object, Rulings] | None = None
        self._on_write = on_write
        self._catalog: Catalog | None = None
        self._vacated: set[str] = set()  # paths whose record says that their article has moved
        self._signatures: dict[str, disk.Signature] = {}
        self._recent: LRUCache[str, tuple[Loaded, Article]] = LRUCache(_REMEMBERED)

    @property
    def catalog(self) -> Catalog:
        with self.lock:
            if self._catalog is None:
                self._catalog = Catalog()
                self.refresh()
            return self._catalog

    @property
    def rulings(self) -> Rulings:
        """With what people have decided by hand, from the moment that they saved it."""
        with self.lock:
            catalog, standing = self.catalog, self.decisions.standing
            if not self._rulings or self._rulings[0] is not standing:
                implied = self.implied()
                undone = {one.undoes for one in implied}
                every = {one.id: one for one in (*implied, *standing) if not one.undoes}
                kept = sorted(every.values(), key=lambda one: not one.date)
                rulings = Rulings([one for one in kept if one.id not in undone], catalog.followed)
                self._rulings = standing, rulings
            return self._rulings[1]

    def implied(self) -> list[Decision]:
        """The decisions in people's edits that the file of decisions still lacks."""
        standing = self.decisions.standing
        revocable = (one for one in standing if one.id in self.revocable)
        named = map(self.decisions.named, by_hand.implied(self.hand_edits, revocable))
        return [one for one in named if all(one.id != other.id for other in standing)]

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
        blocks = parse_owned(text, record.blocks)
        if conflicts.has_markers(text) and (line := conflicts.conflict_line(blocks)):
            blocks = parse_owned(conflicts.without_markers(text), record.blocks)
            return Loaded(path, stored, record, blocks, line)
        return Loaded(path, stored, record, blocks)

    def record(self, path: str) -> Record:
        moved_from = (old for old, new in self.catalog.moves.items() if new == path)
        files = (fingerprints.record_file(self.layout(), one) for one in (path, *moved_from))
        records = list(filter(None, map(fingerprints.read_record, files)))
        record = min(records, key=lambda one: bool(one.moved), default=Record(path))
        (self._vacated.add if record.moved else self._vacated.discard)(path)
        # Git follows a move with what another clone wrote, but not with the fingerprints of that.
        files = (fingerprints.record_file(self.layout(), one) for one in record.origins)
        later = [one.blocks for one in map(fingerprints.read_record, files) if one and one.written]
        return replace(record, moved=None, blocks=record.blocks.union(*later))

    def article(self, loaded: Loaded) -> Article:
        """The article in a file that was just loaded or written. The catalog learns of it."""
        recent = self._recent.get(loaded.path)
        if recent and recent[0] is loaded:
            return recent[1]
        return self._take_in(loaded, read_article(self.layout(), loaded.path, loaded.blocks))

    def _take_in(self, loaded: Loaded, article: Article) -> Article:
        edit = None if loaded.conflict else by_hand.hand_edit(article, loaded.record)
        if loaded.conflict or loaded.record.merged:
            self.revocable.clear()
        if edit and edit.alone:
            article = read_article(self.layout(), loaded.path, loaded.blocks, edit.alone)
        self._note_hand_edit(loaded.path, edit)
        if loaded.stored:
            entry = listing_of(self.layout(), article)
            self.catalog.put(replace(entry, conflict=loaded.conflict))
            self._signatures[loaded.path] = loaded.stored.signature
        self._recent[loaded.path] = loaded, article
        return article

    def write(
        self, old: Loaded, blocks: Blocks, before: Callable[[], None], overrule: bool = False
    ) -> bool:
        """Replace a file, or remove it if there are no blocks. False if it has changed meanwhile.

        `before` is called once nothing can refuse the edit any more. Only a person's own request
        may `overrule` the guard of their text.
        """
        layout, path, text = self.layout(), old.path, render(blocks)
        fingerprints.require_known(
            f"The record of {path}", old.record.version, fingerprints.FORMAT_VERSION
        )
        if old.conflict:
            raise Refusal("conflict", f"{path} has a merge conflict on line {old.conflict}.")
        own = frozenset(block.fingerprint for block in blocks if block.own)
        reread = parse_owned(text, own)
        _require_intact(replace(old, blocks=blocks) if overrule else old, blocks, reread)
        data = _encoded(old, text)
        before()
        # Until the file is replaced, either text may be the one that survives a crash.
        formerly = {block.fingerprint for block in old.blocks if block.own}
        written = frozenset({fingerprint(text)} | ({old.stamp} & old.record.written))
        article = read_article(layout, path, reread) if is_article(path) else None
        held = by_hand.held_in(article) if article else ()
        now = set(held)
        both = (
            held
            if old.stored is None
            else tuple(one for one in old.record.held or () if one in now)
        )
        record = Record(path, own.union(formerly), written, held=both, origins=old.record.origins)
        fingerprints.write_record(layout, record)
        file, expected = layout.resolve(path), old.stored.data if old.stored else None
        if expected is not None and not blocks:
            return self._remove(path, file, expected)
        if not disk.replace_unchanged(file, expected, data):
            return False
        if is_article(path) and (record.blocks, {*both}) != (own, now):
            # Old wording that a person types in again is theirs.
            fingerprints.write_record(layout, record := replace(record, blocks=own, held=held))
        if article:
            self._remember(file, data, record, article)
        self._on_write(path)
        return True

    def settle_move(self, old: str, new: str) -> None:
        """Hand the fingerprints over to an article's new path, for good."""
        self.forward(self.record(new), old, new)
        self.catalog.moves.pop(old, None)

    def forward(self, record: Record, old: str, new: str) -> None:
        """The fingerprints stay, since a merge with another clone may bring the article back."""
        now = self.record(new)
        origins = {old, *record.origins, *now.origins} - {new}
        fingerprints.write_record(
            self.layout(), replace(now, article=new, origins=frozenset(origins))
        )
        fingerprints.write_record(self.layout(), Record(old, record.blocks, moved=new))
        self.catalog.forwards[old] = new

    def accept_hand_edits(self) -> None:
        """Take the edited articles as they are for the ones that later edits are measured by."""
        for path in list(self.hand_edits):
            loaded = self.load(path)
            held = by_hand.held_in(article := self.article(loaded))
            edit, record = self.hand_edits.get(path), loaded.record
            is_due = edit and (edit.decided or record.merged or record.held not in (None, held))
            # A side that is left alone has to be written as a plain claim first.
            if is_due and not any(article.blocks[c.block].own for c in self.alone(article)):
                fingerprints.write_record(self.layout(), replace(record, held=held))
                self.article(self.load(path))

    def alone(self, article: Article) -> list[Claim]:
        edit = self.hand_edits.get(article.path)
        return [claim for claim in article.claims if edit and claim.id in edit.alone]

    def trash(self, path: str) -> None:
        from send2trash import send2trash

        send2trash(os.fspath(self.layout().resolve(path)))
        fingerprints.record_file(self.layout(), path).unlink(missing_ok=True)
        self._forget(path)
        self._on_write(path)

    def forget_quotations(self, sources: Collection[str]) -> None:
        """Also in the records of articles that are gone."""
        for file in (self.layout().root / fingerprints.FOLDER).glob("*.txt"):
            record = fingerprints.read_record(file)
            text = file.read_text(errors="replace")
            if record and any(msgspec.json.encode(path).decode() in text for path in sources):
                held = (h for h in record.held or () if all(q[0] not in sources for q in h.quotes))
                fingerprints.write_record(self.layout(), replace(record, held=tuple(held)))
                if file != fingerprints.record_file(self.layout(), record.article):
                    file.unlink()  # a sync tool's copy

    def _note_hand_edit(self, path: str, edit: HandEdit | None) -> None:
        if edit != self.hand_edits.get(path):
            self._rulings = None
            self.hand_edits.pop(path, None)
            self.hand_edits |= {path: edit} if edit else {}

    def _remember(self, file: Path, data: bytes, record: Record, article: Article) -> None:
        with suppress(SourceError):
            if (stored := disk.read_stored(file)) and stored.data == data:
                self._take_in(Loaded(record.article, stored, record, article.blocks), article)
                return
        self.refresh([record.article])

    def _remove(self, path: str, file: Path, expected: bytes) -> bool:
        if removed := disk.remove_unchanged(file, expected):
            fingerprints.record_file(self.layout(), path).unlink()
            self._forget(path)
            self._on_write(path)
        return removed

    def _forget(self, path: str) -> None:
        self.catalog.drop(path)
        self._note_hand_edit(path, None)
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
            self.catalog.put(Listing(path, title, topic, problem=problem or "It cannot be read."))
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
        holders = {name: at for at, one in orphans.items() if not one.moved for name in one.blocks}
        for path in sorted(unrecorded) if holders else ():
            recorded = self.record(path).blocks and path not in self._vacated
            if catalog.entries[path].problem or recorded:
                continue
            old = moves.former_path(self.load(path).blocks, holders)
            if old and old not in catalog.moves:
                catalog.moves[old] = path
                self._reread(path, self._signatures[path])
        catalog.forwards |= catalog.moves
        catalog.deleted = orphans.keys() - catalog.forwards.keys()


def _require_intact(old: Loaded, blocks: Blocks, reread: Blocks) -> None:
    """The last guard of people's text: it must all be there, and read as it did."""
    theirs = [block.text for block in old.blocks if not block.own]
    kept = [block.text for block in blocks if not block.own]
    if theirs != kept or [one.text for one in blocks] != [one.text for one in reread]:
        raise Refusal(
            "by_person",
            f"This edit would run into what a person wrote in {old.path}, such as a code block "
            "that is not closed. Use another heading or article.",
        )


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

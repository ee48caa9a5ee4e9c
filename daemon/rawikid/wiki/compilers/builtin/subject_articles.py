"""Keeping the subjects' articles in line with the sources, a step at a time.

What is due stands in the store as marks, so the work can stop anywhere and go on later.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

import structlog
from msgspec.structs import replace

from rawikid.wiki.compilers.builtin.gathering import disputed_quotations, gathered
from rawikid.wiki.editor.composition import Composition
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.linking import Linking
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.format.article import DIGEST, SERIES, SUBJECT, Article
from rawikid.wiki.store.listing import Listing
from rawikid.wiki.store.rulings import Rulings
from rawikid.wiki.subjects import turnover
from rawikid.wiki.subjects.aspects import folder_of
from rawikid.wiki.subjects.choice import FEWEST_SOURCES, Choice, Decided
from rawikid.wiki.subjects.companions import Companions
from rawikid.wiki.subjects.names import ArticleNames, keys_of, title_keys
from rawikid.wiki.subjects.reading import Reading
from rawikid.wiki.subjects.store import Mark, TermStore
from rawikid.wiki.subjects.titles import subject_key

log = structlog.get_logger()

# After so many sources, every subject is looked at, which is quicker than finding out which.
MANY_SOURCES = 50
DIGEST_LINKS = 15

# Gives other words to the composition of an article: from its title, and from what it has now.
Wording = Callable[[Editor, str, Article | None, Composition], Composition]


class SubjectArticles:
    """One for each base, used by one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.store = TermStore(folder)
        self.names = ArticleNames()
        self.wording: Wording | None = None
        self._choice: Choice | None = None
        self._companions: Companions | None = None
        self._decided = Decided()
        self._disputed: set[str] | None = None

    def record(self, reading: Reading) -> None:
        self.forget_choice()
        self.store.put(reading)

    def forget_choice(self) -> None:
        self._choice = self._companions = self._disputed = None

    def heed(self, rulings: Rulings) -> None:
        """Take in what people have decided of names. Those that it changes are looked at again."""
        decided = Decided(
            frozenset((one, other) for one, other, *_ in rulings.aliases),
            frozenset(rulings.dismissed),
        )
        if decided != self._decided:
            pairs = decided.same ^ self._decided.same
            names = {
                name for pair in pairs for name in pair
            } | self._decided.dismissed - decided.dismissed
            self.store.mark(Mark.LOST, map(subject_key, names))
            self._decided = decided
            self.forget_choice()

    def named(self, editor: Editor, key: str) -> list[Listing]:
        """The articles and digests of a name, or of one that was said to be the same."""
        pairs = ([*map(subject_key, pair)] for pair in editor.rulings.aliases)
        same = (one for pair in pairs if key in pair for one in pair)
        return self.names.named([key], digests=True) or self.names.named(same)

    def is_behind(self, compiled: dict[str, str]) -> bool:
        """`compiled` gives the start of each compiled source's hash."""
        return self.store.has_marks() or self.store.versions() != compiled

    def is_nearly_done(self, editor: Editor) -> bool:
        """Whether so little is due that the compile of one more source can see to it."""
        due = len(self.store.marked(Mark.READ)) + len(self.store.marked(Mark.WRITE))
        return not due and len(editor.compiled().items() ^ self.store.versions().items()) <= 2

    def steps(self, editor: Editor) -> Iterator[None]:
        """Do all that is due, with a pause after each step.

        Raises `PutOff` at the end if a person is at work on one of the articles.
        """
        self.heed(editor.rulings)
        yield from self._read_missing(editor)
        self._plan(editor)
        put_off = None
        for mark, work in ((Mark.WRITE, self._write), (Mark.LINK, self._link)):
            for name in self.store.marked(mark):
                self.names.catch_up(editor)
                try:
                    work(editor, name)
                except PutOff as error:
                    if error.code != "keep_off":
                        raise
                    put_off = error
                    continue
                except Refusal as refusal:
                    log.info("subject left as it is", subject=name, reason=refusal.message)
                self.store.unmark(mark, [name])
                yield
        self.forget_choice()
        if put_off:
            raise put_off
        self.store.unmark(Mark.GONE, self.store.marked(Mark.GONE))

    def write(self, editor: Editor, name: str) -> str | None:
        """Make or refresh one article, whatever its rank. None if the sources hold too little."""
        self.heed(editor.rulings)
        for _ in self._read_missing(editor):
            editor.session.check_stop()
        self.names.catch_up(editor)
        try:
            if path := self._write(editor, subject_key(name), asked=True):
                self.names.catch_up(editor)
                self._link(editor, path)
        finally:
            self.forget_choice()
        return path

    @property
    def choice(self) -> Choice:
        self._choice = self._choice or Choice(self.store, self._decided)
        return self._choice

    def _read_missing(self, editor: Editor) -> Iterator[None]:
        """Bring the store in line with the log: after a removal, a rename, an upgrade or a loss."""
        compiled, known = editor.compiled(), self.store.versions()
        current = editor.sources.current.path if editor.sources.current else ""
        for path in sorted(compiled.keys() | known.keys()):
            if path == current or compiled.get(path) == known.get(path):
                continue
            editor.session.check_stop()
            self.forget_choice()
            self.store.drop(path)
            if path in compiled:
                try:
                    self.store.put(Reading(editor.source(path)), compiled[path])
                except Refusal as refusal:
                    log.info("source feeds no subject", path=path, reason=refusal.message)
                    self.store.put_unread(path, compiled[path])
            yield

    def _plan(self, editor: Editor) -> None:
        store = self.store
        changed, lost = store.marked(Mark.READ), store.marked(Mark.LOST)
        if store.size()[0] > 1 or lost:
            self._mark_due(editor, changed, lost)
        store.unmark(Mark.READ, changed)
        store.unmark(Mark.LOST, lost)
        store.unmark(Mark.ADDED, store.marked(Mark.ADDED))

    def _mark_due(self, editor: Editor, changed: list[str], lost: list[str]) -> None:
        if not changed and not lost:
            return
        store, entries = self.store, editor.entries()
        self.names.catch_up(editor)
        many, added = len(changed) > MANY_SOURCES, store.marked(Mark.ADDED)
        touched = set(self.names.keys()) if many else {*lost, *store.keys_in(changed)}
        born = {one.path: self._keys(title_keys(one)) for one in entries if one.kind == SUBJECT}
        gaining, losing = turnover.changes(
            self.choice, born, lambda keys: bool(self._articles(editor, keys))
        )
        if not added:
            # A revision or a removal changes only what the source spoke of.
            gaining = [key for key in gaining if not touched.isdisjoint(self._keys([key]))]
            losing = [path for path in losing if not touched.isdisjoint(born[path])]
        self._retire(editor, losing)
        entries = editor.entries() if losing else entries
        due = (one for one in entries if not touched.isdisjoint(self._keys(keys_of(one))))
        keys = [title_keys(one)[0] for one in due if one.kind not in (DIGEST, SERIES)]
        store.mark(Mark.WRITE, [*gaining, *keys])
        named = () if many else (*gaining, *store.homes_of(added))
        sources = {*changed, *store.mentioning(self._keys(named))}
        citing = (one.path for one in entries if many or not sources.isdisjoint(one.sources))
        store.mark(Mark.LINK, citing)

    def _retire(self, editor: Editor, paths: list[str]) -> None:
        """Remove what is no subject any more, unless someone has asked for it or made use of it."""
        entries = editor.entries() if paths else []
        used = {link for entry in entries if not entry.own for link in entry.links}
        for path in paths:
            entry = editor.entry(path)
            if not entry or entry.outdated or entry.disputed or path in used:
                continue
            article = editor.read(path)
            keys, author = self._keys(title_keys(entry)), editor.session.origin.author
            composition = gathered(self.store, keys, entry.title, (), article, 0, author)
            if len(composition.replacing) < len(article.claims) or editor.was_asked_for(path):
                continue
            self.store.mark(Mark.GONE, [path])
            self.store.mark(Mark.LINK, (e.path for e in entries if path in e.links or e.names))
            try:
                editor.remove(path)
            except (Refusal, PutOff):
                log.info("article of a former subject stays", path=path)
        self.names.catch_up(editor)

    def _keys(self, keys: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(one for key in keys for one in self.choice.keys_with(key)))

    def _articles(self, editor: Editor, keys: Iterable[str]) -> list[Listing]:
        """The subject's article first. An alias that this compiler gave may no longer hold."""
        keys = set(keys)
        found = [
            entry
            for entry in self.names.named(keys)
            if not keys.isdisjoint(title_keys(entry)) or not _has_own_aliases(editor, entry)
        ]
        return sorted(found, key=lambda entry: (entry.kind == SUBJECT, -entry.claims))

    def _write(self, editor: Editor, key: str, asked: bool = False) -> str | None:
        keys = self._keys([key])
        if not (found := self._articles(editor, keys)):
            return self._create(editor, keys, 1 if asked else FEWEST_SOURCES)
        entry, *others = found
        self._retire(editor, [one.path for one in others if one.kind == SUBJECT])
        theirs = title_keys(entry) if _has_own_aliases(editor, entry) else keys_of(entry)
        keys = self._keys([*keys, *theirs])
        wanted = asked or entry.kind == SUBJECT or any(map(self.choice.is_telling, keys))
        if entry.kind != SERIES and (wanted or entry.more_sources):
            article, subject = editor.read(entry.path), self.choice.subject(keys)
            names = self.choice.names(subject) if subject else []
            aliases = [name for name in names if name.casefold() != entry.title.casefold()]
            composition = gathered(
                self.store,
                keys,
                entry.title,
                aliases,
                article,
                FEWEST_SOURCES,
                editor.session.origin.author,
                entry.borrowed,
                self._disputed_in(editor),
                self.choice.longer_than(keys),
            )
            self.store.mark(Mark.LINK, [entry.path])
            composition = self._worded(editor, entry.title, article, composition)
            for refusal in editor.compose(entry.path, composition):
                log.info("passage left out", path=entry.path, reason=refusal.message)
        return entry.path

    def _create(self, editor: Editor, keys: list[str], fewest_sources: int) -> str | None:
        if (subject := self.choice.subject(keys)) is None:
            return None
        title, *aliases = self.choice.names(subject)
        disputed, longer = self._disputed_in(editor), self.choice.longer_than(keys)
        composition = gathered(
            self.store, keys, title, aliases, None, FEWEST_SOURCES, disputed=disputed, longer=longer
        )
        statements = composition.statements
        if len({quote.path for one in statements for quote in one.quotes}) < fewest_sources:
            return None
        folder = folder_of(title, subject.terms, statements[0].text, composition.chinese)
        path = editor.create_composed(title, folder, self._worded(editor, title, None, composition))
        self.store.mark(Mark.LINK, [path])
        return path

    def _disputed_in(self, editor: Editor) -> set[str]:
        if self._disputed is None:
            self._disputed = disputed_quotations(editor)
        return self._disputed

    def _worded(
        self, editor: Editor, title: str, article: Article | None, composition: Composition
    ) -> Composition:
        if not self.wording:
            return composition
        # A model that saw rejected words could bring them back in others.
        path = article.path if article else ""
        wanted = [one for one in composition.statements if not editor.rejects(path, one)]
        return self.wording(editor, title, article, replace(composition, statements=wanted))

    def _link(self, editor: Editor, path: str) -> None:
        if not (entry := editor.entry(path)) or not entry.upheld:
            return

        @cache
        def is_telling(key: str) -> bool:
            named = self.names.named([key])
            return any(one.kind == SUBJECT for one in named) or self.choice.is_telling(key)

        def is_subject(other: str) -> bool:
            return (target := editor.entry(other)) is not None and target.kind == SUBJECT

        linking = Linking(
            lambda text: self.names.mentions(text, is_telling),
            frozenset(one for one in self.store.marked(Mark.GONE) if not editor.entry(one)),
            self._related(editor, entry),
            is_subject if entry.kind else lambda _: False,
        )
        editor.linker.link_mentions(path, linking)

    def _related(self, editor: Editor, entry: Listing) -> list[str]:
        """For a digest, the subjects that its source feeds, the rarest first."""
        if entry.kind == DIGEST:
            fed = [
                one for path in entry.upheld for one in editor.citing(path) if one.kind != DIGEST
            ]
            fed.sort(key=lambda one: (one.more_sources, one.path))
            return [one.path for one in fed[:DIGEST_LINKS]]
        if entry.kind != SUBJECT:
            return []
        choice = self.choice
        self._companions = self._companions or Companions(self.store, choice.ranked[: choice.room])
        companions = self._companions.of(choice.keys_with(title_keys(entry)[0]))
        found = (one.path for keys in companions for one in self.names.named(keys)[:1])
        return [path for path in found if path != entry.path]


def _has_own_aliases(editor: Editor, entry: Listing) -> bool:
    return not entry.aliases or editor.read(entry.path).blocks[0].own

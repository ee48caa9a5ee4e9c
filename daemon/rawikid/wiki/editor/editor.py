"""The one editor. Compilers, `ask` and lint propose edits, and all pass the same checks."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial

from cachetools import LRUCache
from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.sources.document import Source, SourceError
from rawikid.text.markdown.blocks import Blocks
from rawikid.text.plain import folded
from rawikid.text.secrets import has_secret
from rawikid.wiki.article import places
from rawikid.wiki.article.article import Article, ClaimBlock, claim_id
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.check.claims import Checked, Sources, checked, checked_name
from rawikid.wiki.check.excerpts import checked_excerpt
from rawikid.wiki.check.meaning import EXTRACT, Judge, Support
from rawikid.wiki.check.quotations import Proposal
from rawikid.wiki.check.tables import checked_table
from rawikid.wiki.editor import edits, naming
from rawikid.wiki.editor.composition import Composition, already_there, composed
from rawikid.wiki.editor.linker import Linker
from rawikid.wiki.editor.outdated import stands
from rawikid.wiki.editor.session import Edit, EditSession
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.file import own_file
from rawikid.wiki.log.journal import Step
from rawikid.wiki.log.verdicts import DISPUTED, NEW, UPDATE
from rawikid.wiki.store.catalog import ArticleCatalog
from rawikid.wiki.store.decisions import Quoted, StoredDecision, about
from rawikid.wiki.store.disk import read_stored
from rawikid.wiki.store.exclusions import opts_out
from rawikid.wiki.store.listing import ArticleListing
from rawikid.wiki.store.rulings import Rulings

_SCHEMA = "wiki/schema.md"
_REMEMBERED_EXTRACTS = 100


class Editor:
    """Checks proposed edits, and writes them.

    Each edit is on disk when it returns, and changes nothing when it is made again.

    An edit raises `Refusal`, `PutOff` if a person is at work on the article, or `Interrupted`.
    Only work that a person `asked` for may write an article that they deleted.
    """

    def __init__(self, session: EditSession, sources: Sources, judge: Judge, asked: bool) -> None:
        self.session = session
        self.sources = sources
        self.judge = judge
        self.linker = Linker(session)
        self._asked = asked
        self._lock = session.store.lock
        # A compiler checks its statements before it chooses where they go.
        self._extracts: LRUCache[tuple[Proposal, str], Checked] = LRUCache(_REMEMBERED_EXTRACTS)

    def entries(self) -> list[ArticleListing]:
        with self._lock:
            return sorted(self._catalog.entries.values(), key=lambda entry: entry.path)

    def entry(self, path: str) -> ArticleListing | None:
        return self._catalog.entries.get(path)

    def titled(self, title: str) -> list[ArticleListing]:
        """The articles with this title, alias or file name, in any case."""
        with self._lock:
            return self._catalog.named(title)

    def citing(self, source: str) -> list[ArticleListing]:
        with self._lock:
            return [self._catalog.entries[path] for path in self._catalog.citing(source)]

    def compiled(self) -> dict[str, str]:
        with self._lock:
            return self.session.log_file.log_state.versions()

    def was_asked_for(self, path: str) -> bool:
        with self._lock:
            return path in self.session.log_file.log_state.asked_for

    def followed(self, path: str) -> str | None:
        with self._lock:
            return self._catalog.followed(path)

    @property
    def rulings(self) -> Rulings:
        return self.session.store.rulings

    def rejection(self, path: str, id: str, citations: Iterable[Footnote]) -> StoredDecision | None:
        """The decision that keeps a claim out of an article."""

        def holds(quoted: Quoted) -> bool:
            return stands(self.sources, Footnote("", *quoted))

        return self.rulings.against(path, id, ((c.path, c.quote) for c in citations), holds)

    def is_kept_out(self, source: Source) -> bool:
        return bool(self.rulings.excluding(source.path, source.sha256)) or opts_out(source.document)

    def rejects(self, path: str, statement: Proposal) -> bool:
        here = self.sources.current.path if self.sources.current else ""
        cited = (Footnote("", one.path or here, one.text) for one in statement.quotes)
        return self.rejection(path, claim_id(statement.text), cited) is not None

    def changed_since(self, revision: int) -> tuple[int, list[str]]:
        """The present revision, and the articles that came, changed or went since an earlier."""
        with self._lock:
            return self._catalog.revision, self._catalog.changed_since(revision)

    def read(self, path: str) -> Article:
        return self.session.open(path)[1]

    def kept_off(self, path: str) -> float:
        """The seconds for which an edit of this article would be put off."""
        return self.session.kept_off(self.session.open(path)[0])

    def source(self, path: str) -> Source:
        try:
            if places.is_source(path):
                return self.sources.source(path)
        except SourceError as error:
            raise Refusal("path", f"{path} cannot be read: {error.message}") from None
        raise Refusal("path", f"{path!r} is no source. A source's path starts with raw/.")

    def schema(self) -> str:
        """The base's SCHEMA.md, from its wiki or its root. Empty if it has none."""
        root = self.layout.root
        for file in (root / own_file(self.session.store, _SCHEMA), root / "SCHEMA.md"):
            with suppress(SourceError):
                if stored := read_stored(file):
                    return stored.text.replace("\r\n", "\n")
        return ""

    def check(self, statement: Proposal, path: str = "") -> Support:
        """How its sources bear a statement out, or `Refusal`. Nothing is written."""
        return self._checked(path or f"wiki/{naming.DEFAULT_TOPIC}/article.md", statement).support

    def create(self, title: str, topic: str, statements: Sequence[Proposal]) -> str:
        self.session.check_stop()
        if not statements:
            raise Refusal("no_citation", "An article starts with at least one cited claim.")
        blank = self.blank(title, topic)
        claims = [self._checked(blank.path, statement) for statement in statements]
        self.session.start(blank, edits.added(self.layout, blank, claims), Step("", verdict=NEW))
        return blank.path

    def add(self, path: str, statements: Sequence[Proposal]) -> list[str]:
        path = self.read(path).path
        claims = [self._checked(path, statement) for statement in statements]
        self._change(path, lambda article: edits.added(self.layout, article, claims), UPDATE)
        return [claim.id for claim in claims]

    def revise(self, path: str, id: str, statement: Proposal) -> str:
        new = self._checked(self.read(path).path, statement)

        def edit(article: Article) -> Blocks:
            if article.find(new.id) and not article.find(id):
                return article.blocks
            return edits.revised(self.layout, article, article.claim(id), new)

        self._change(path, edit, UPDATE)
        return new.id

    def dispute(self, path: str, id: str, statement: Proposal) -> str:
        article = self.read(path)
        new = self._checked(article.path, statement)
        if self.rulings.reconciles(article.claim(id).citations, new.citations):
            raise Refusal("rejected", "A person has decided that both stand, so it is no dispute.")
        self._change(path, lambda a: edits.disputed(self.layout, a, a.claim(id), new), DISPUTED)
        return new.id

    def resolve(self, path: str, id: str) -> None:
        self._change(path, lambda article: edits.resolved(article, article.claim(id)), UPDATE)

    def mark_outdated(self, path: str, id: str, reason: Proposal | None = None) -> None:
        article = self.read(path)
        why = self._checked(article.path, reason) if reason else None
        claim = article.claim(id)
        if why and why.support.kind == "doubted":
            raise Refusal("unverified", f"That cannot supersede a claim. {why.support.reason}")
        if not why and claim.mark is None and all(stands(self.sources, c) for c in claim.citations):
            raise Refusal(
                "no_citation",
                f"The sources of claim {id} have not dropped it. Give the newer statement that "
                "supersedes it, with a quotation, or dispute it.",
            )
        today = self.session.today
        self._change(path, lambda a: edits.marked(self.layout, a, a.claim(id), today, why), UPDATE)

    def withdraw(self, path: str, id: str) -> None:
        current = self.sources.current

        def edit(article: Article) -> Blocks:
            claim = article.claim(id)
            if current and not claim.by_person and claim.sources != {current.path}:
                raise Refusal("invalid", f"Claim {id} cites another source. Revise or dispute it.")
            blocks = edits.withdrawn(article, claim)
            if not current and self.session.origin.author == "assistant":
                # Or the next source would bring it back.
                staying = (one for one in article.claims if one.id != id)
                self.session.decide([about("leave_out", claim, staying)])
            return blocks

        with self.session.together():
            self._change(path, edit, UPDATE)

    def link(self, path: str, other: str) -> None:
        """Link two articles both ways."""
        self.session.check_stop()
        try:
            path, other = self.read(path).path, self.read(other).path
        except Refusal as refusal:
            raise Refusal("link", f"{refusal.message} Link only articles that exist.") from None
        if path == other:
            raise Refusal("link", "An article needs no link to itself. Name another one.")
        self.linker.relate(path, other, Step("", other=other))
        self.linker.relate(other, path)

    def split(self, path: str, ids: Collection[str], title: str) -> str:
        """Move claims to a new article of the same topic."""
        self.session.check_stop()
        loaded, origin = self.session.open(path)
        self.session.require_free(loaded)
        blank = self.blank(title, places.topic_of(origin.path))
        if not (claims := edits.movable(origin, ids, blank)):
            why = "None of these claims can move: a person's, or there already. Pick others."
            raise Refusal("by_person", why)
        step = Step(blank.path, other=origin.path, moved=tuple(claim.id for claim in claims))
        self.session.start(blank, self._with_copies(blank, origin, claims), step)
        self.complete(step)
        return blank.path

    def compose(self, path: str, composition: Composition) -> list[Refusal]:
        """Gives the refusals of the statements that it has left out."""
        article = self.read(path)
        wanted, refusals = self._wanted(article, composition)
        composition = self._with_decided_names(article.title, composition)
        author = self.session.origin.author
        self._change(path, lambda a: composed(self.layout, a, wanted, composition, author), UPDATE)
        return refusals

    def create_composed(self, title: str, topic: str, composition: Composition) -> str:
        self.session.check_stop()
        blank = self.blank(title, topic)
        wanted, refusals = self._wanted(blank, composition)
        if not wanted:
            raise next(iter(refusals), Refusal("no_citation", "An article needs a cited claim."))
        composition = self._with_decided_names(title, composition)
        blocks = composed(self.layout, blank, wanted, composition, self.session.origin.author)
        with self.session.turn():
            self.blank(title, topic)  # a person may have merged or dismissed it meanwhile
            self.session.start(blank, blocks, Step("", verdict=NEW))
        return blank.path

    def remove(self, path: str, decided: bool = False) -> None:
        """Delete an article that no person wrote in, and unless that is `decided`, nobody holds."""
        author = self.session.origin.author

        def edit(article: Article) -> Blocks:
            if not all(block.own for block in article.blocks):
                raise Refusal("by_person", f"A person has written in {path}, so it stays.")
            if not decided and not all(one.origin.yields_to(author) for one in article.blocks):
                raise Refusal("by_person", f"Someone has worked on {path}, so it stays.")
            return ()

        ids = tuple(claim.id for claim in self.read(path).claims)
        self.session.change(path, edit, Step("", fields=(("Removed article", path),), moved=ids))

    def complete(self, step: Step) -> None:
        """Make the second half of a link or a move. After a crash, that may be all that lacks."""
        if step.moved:
            target = self.read(step.article)
            leave = partial(edits.without_copied, ids=step.moved, target=target)
            self.session.change(step.other, leave, Step("", moved=step.moved))
        self.linker.relate(step.article, step.other)
        self.linker.relate(step.other, step.article)

    @property
    def layout(self) -> Layout:
        return self.session.store.layout()

    @property
    def _catalog(self) -> ArticleCatalog:
        return self.session.store.catalog

    def _change(self, path: str, edit: Edit, verdict: str) -> None:
        self.session.check_stop()
        self.session.change(path, edit, Step("", verdict=verdict))

    def blank(self, title: str, topic: str, instead_of: str = "") -> Article:
        """A new article with no claims, or one that takes the place of another."""
        title, topic = checked_name(title, "title"), checked_name(topic, "topic")
        notes = list(filter(self.is_note, naming.stems(title)))
        with self._lock:
            catalog, current = self._catalog, self.sources.current
            if current and not catalog.topics[topic] and self.session.log_file.is_foreign:
                topic = naming.nearest_topic(catalog, current.path) or topic
            path = naming.new_path(catalog, title, topic, self.session.style, notes, instead_of)
            if not instead_of and (decision := self.rulings.forbidding(title, path)):
                raise Refusal("deleted", f"{decision.told} Undo {decision.id} to allow it.", path)
            if not self._asked and not instead_of:
                naming.require_not_deleted(catalog, self.session.log_file.log_state, path)
            return self.session.blank(path, title)

    def _with_decided_names(self, title: str, composition: Composition) -> Composition:
        names = (*self.rulings.other_names(title), *composition.aliases)
        return replace(composition, aliases=list({folded(name): name for name in names}.values()))

    def is_note(self, stem: str) -> bool:
        current = self.sources.current.path if self.sources.current else ""
        is_current = folded(places.name_of(current)) == folded(f"{stem}.md")
        with self._lock:
            known = is_current or self.session.log_file.log_state.has_note(stem)
        vault = self.session.store.vault
        if known:
            return vault.is_in(self.layout)
        return vault.uses(self.layout, stem, self.sources.current)

    def _wanted(
        self, article: Article, composition: Composition
    ) -> tuple[list[Checked], list[Refusal]]:
        wanted: list[Checked] = []
        refusals = []
        for statement in composition.statements:
            self.session.check_stop()
            current = self.sources.current
            is_kept_true = not current or all(one.path != current.path for one in statement.quotes)
            try:
                there = already_there(article, statement) if is_kept_true else None
                # A heading is judged by the first claim under it.
                known = statement.heading * bool(wanted and wanted[-1].heading == statement.heading)
                one = there or self._checked(
                    article.path, replace(statement, heading="") if known else statement
                )
                wanted.append(replace(one, heading=known) if known else one)
            except Refusal as refusal:
                refusals.append(refusal)
        return wanted, refusals

    def _checked(self, path: str, statement: Proposal) -> Checked:
        key = statement, path if self.entry(path) else ""  # its headings count
        claim = self._extracts.get(key) or self._borne_out(path, statement)
        if claim.support is EXTRACT and not statement.links:
            self._extracts[key] = claim
        for source in map(self.sources.source, {one.path for one in claim.citations}):
            if self.is_kept_out(source):
                raise Refusal("excluded", f"{source.path} is kept out of the wiki. Do not cite it.")
        if any(map(has_secret, (statement.text, *(one.quote for one in claim.citations)))):
            raise Refusal("excluded", "A password, key or token stays out of the wiki.")
        if decision := self.rejection(path, claim.id, claim.citations):
            raise Refusal("rejected", f"A person has rejected this claim (decision {decision.id}).")
        return replace(claim, label=statement.label)

    def _borne_out(self, path: str, statement: Proposal) -> Checked:
        if statement.excerpt:
            return checked_excerpt(statement, self.sources, self.judge)
        link, has_heading = partial(self.linker.asked, path), partial(self._has_heading, path)
        check = checked_table if statement.columns or statement.rows else checked
        return check(statement, self.sources, self.judge, link, has_heading)

    def _has_heading(self, path: str, heading: str) -> bool:
        article = self.session.find(path)
        names = (article.title, *article.headings) if article else (places.stem_of(path),)
        return folded(heading) in map(folded, names)

    def _with_copies(self, target: Article, origin: Article, claims: list[ClaimBlock]) -> Blocks:
        relink = partial(self.linker.moved, origin.path, target.path)
        with self._lock:
            return edits.with_copies(self.layout, target, origin, claims, relink)

"""Writing, linking and retiring the subjects' articles, for one piece of work."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial

from msgspec.structs import replace

from rawikid.models.service import Models, ModelUnavailable
from rawikid.text.markdown.blocks import fingerprint
from rawikid.text.plain import squeezed
from rawikid.text.terms import share, terms
from rawikid.text.words import is_unspaced
from rawikid.wiki.article.article import DIGEST, SUBJECT, Article
from rawikid.wiki.compilers.builtin import worth
from rawikid.wiki.compilers.builtin.composing import DEFINES_ALONE, FEWEST, Material, composition_of
from rawikid.wiki.compilers.builtin.evidence import ScoredExtract, SubjectEvidence
from rawikid.wiki.compilers.builtin.extracts import Extract
from rawikid.wiki.compilers.builtin.gathering import Gathering
from rawikid.wiki.curation import reshaping
from rawikid.wiki.editor import naming
from rawikid.wiki.editor.composition import Composition, author_of
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.editor.linking import Linking
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.plan import Matcher, Subject, key_of, may_mention
from rawikid.wiki.store.listing import ArticleListing

_FOLDERS = {
    "person": ("people", "人物"),
    "place": ("places", "地点"),
    "organisation": ("organisations", "机构"),
    "product": ("products", "产品"),
    "concept": ("concepts", "概念"),
}
MOST_RELATED = 5
# Below this logit the reranker is not asked whether an extract defines its subject.
MAY_DEFINE = -1.0
_NEWS = 1.0
_READ_BYTES = 200
_POLL_SECONDS = 0.5


class Writing:
    def __init__(self, editor: Editor, gathering: Gathering, models: Models) -> None:
        self._editor, self._gathering, self._store = editor, gathering, gathering.store
        self._models = models
        self._planned = gathering.planned(editor)
        self._named: dict[str, list[str]] = {}
        self._revision = 0

    def article_of(self, subject: Subject) -> ArticleListing | None:
        """By title, main source or alias. A person's or another tool's article counts."""
        editor = self._editor
        self._revision, changed = editor.changed_since(self._revision)
        for entry in filter(None, map(editor.entry, changed)):
            for name in (entry.title, *entry.aliases) if entry.kind != DIGEST else ():
                self._named.setdefault(key_of(name), []).append(entry.path)

        def named(name: str) -> list[ArticleListing]:
            entries = filter(None, map(editor.entry, self._named.get(key := key_of(name), ())))
            return [e for e in entries if key in map(key_of, (e.title, *e.aliases))]

        def is_free(entry: ArticleListing) -> bool:
            """An alias that the plan once gave may have become a subject of its own."""
            key = key_of(entry.title)
            is_ours = entry.own and entry.kind == SUBJECT
            return key == key_of(subject.title) or not (is_ours and key in self._planned.subjects)

        main_sources = set(subject.main_sources)
        citing = (entry for path in subject.main_sources for entry in editor.citing(path))
        housed = (e for e in citing if e.own and e.kind != DIGEST and e.sources[0] in main_sources)
        housed = (e for e in housed if key_of(e.title) not in self._planned.subjects)
        found = [*named(subject.title), *(e for name in subject.aliases for e in named(name))]
        found.sort(key=lambda entry: key_of(entry.title) != key_of(subject.title))
        return next(filter(is_free, found), None) or next((e for e in housed if not e.kind), None)

    def write(
        self, subject: Subject, pool: SubjectEvidence, asked: bool = False
    ) -> tuple[str, list[Refusal]]:
        """Gives its path, unless the sources hold too little, and why anything was left out."""
        editor, entry = self._editor, self._as_planned(subject, self.article_of(subject))
        article, key = editor.read(entry.path) if entry else None, key_of(subject.title)
        self._store.mark("word", [key])
        if article and author_of(article) and not asked:
            self._store.mark("due", [key] * self.is_due(subject, pool, article))
            return article.path, []
        order = entry.sources if entry else ()
        main_sources = sorted(
            subject.main_sources, key=lambda one: order.index(one) if one in order else len(order)
        )
        if entry:
            pool = pool.without(frozenset(entry.foreign_sources))
            main_sources = [
                path
                for path in main_sources
                if path not in entry.foreign_sources or path in entry.standing_sources
            ]
        own = [self._gathering.extracts(editor, path) for path in main_sources]
        if asked:
            pool = SubjectEvidence(
                [replace(one, tells=max(one.tells, 0.5)) for one in pool.evidence], pool.mentioning
            )
        usable = partial(self.is_usable, subject, entry.path if entry else "")
        opening = partial(self._opening, subject.title)
        material = Material(subject, own, pool, self._planned.sections, usable, opening)
        author = editor.session.origin.author
        composition = composition_of(material, article, author, 1 if asked else FEWEST)
        if composition is None or not (composition.statements or entry):
            return "", []
        title = entry.title if entry else subject.title
        names = (
            name
            for name in (subject.title, *subject.aliases)
            if name.casefold() != title.casefold()
        )
        composition = replace(composition, aliases=list(names))
        return self.put(subject, pool, composition)

    def put(
        self, subject: Subject, pool: SubjectEvidence, composition: Composition
    ) -> tuple[str, list[Refusal]]:
        editor, entry = self._editor, self.article_of(subject)
        if entry:
            self._store.mark("link", [entry.path])
            return entry.path, editor.compose(entry.path, composition)
        folder = _FOLDERS[subject.kind][composition.chinese]
        if (main_sources := subject.main_sources) and (
            main_sources[0].count("/") > 1 or subject.kind != "person"
        ):
            folder = naming.topic_for(main_sources[0])
        folder = self._planned.folders.get(key_of(subject.title)) or folder
        path = editor.create_composed(subject.title, folder, composition)
        citing = {e.path for one in pool.mentioning for e in editor.citing(one)}
        unmarked, text_of = citing - set(self._store.marked("link")), editor.session.store.text_of
        linking = [one for one in unmarked if may_mention(text_of(one), subject.names)]
        self._store.mark("link", [path, *linking])
        return path, []

    def is_due(self, subject: Subject, pool: SubjectEvidence, article: Article) -> bool:
        """Whether it has evidence that no model or assistant has had. If that is not known, only
        an article in code's words is due."""
        had = self._store.worded(key_of(subject.title))
        if had is None and author_of(article):
            self.note_worded(subject, pool)
            return False
        return had != self._stamp(subject, pool)

    def note_worded(self, subject: Subject, pool: SubjectEvidence) -> None:
        self._store.note_worded(key_of(subject.title), self._stamp(subject, pool))

    def _stamp(self, subject: Subject, pool: SubjectEvidence) -> str:
        main_sources = (
            known.version for known in map(self._store.known, subject.main_sources) if known
        )
        return fingerprint(
            repr(sorted({*main_sources, *(one.extract.text for one in pool.evidence)}))
        )

    def _as_planned(self, subject: Subject, entry: ArticleListing | None) -> ArticleListing | None:
        """Give an article the title and the folder that were planned, unless a person has."""
        editor, folder = self._editor, self._planned.folders.get(key_of(subject.title))
        if not entry or folder is None or self._store.worded(key_of(subject.title)):
            return entry
        is_there = (
            entry.title == subject.title
            and (folder or entry.topic).casefold() == entry.topic.casefold()
        )
        with editor.session.store.lock:
            is_moved = entry.path in editor.session.store.catalog.forwards.values()
        if is_there or is_moved or not entry.own:
            return entry
        with suppress(Refusal):
            return editor.entry(reshaping.move(editor, entry.path, subject.title, folder, False))
        return entry

    def link(self, path: str) -> None:
        """Link the first mention of each other article, and list those that it often meets."""
        editor = self._editor
        if not (entry := editor.entry(path)) or not entry.standing_sources:
            return
        pool = self._store.pool(key_of(entry.title))
        met = Counter(key for one in pool.evidence if one.tells > 0.5 for key in one.others)
        others = (self._planned.subjects.get(key) for key, count in met.most_common() if count > 1)
        found = filter(None, map(self.article_of, filter(None, others)))
        related = [one.path for one in found if one.path != path][:MOST_RELATED]
        gone = frozenset(one for one in self._store.marked("gone") if not editor.entry(one))
        mentions = self._articles.find
        editor.linker.link_mentions(path, Linking(mentions, gone, related, MOST_RELATED))

    def retire(self) -> None:
        """Remove what is no subject any more. What an earlier release wrote is only reported."""
        editor, entries = self._editor, self._editor.entries()
        found = ((key, one, self.article_of(one)) for key, one in self._planned.subjects.items())
        planned = {
            entry.path
            for key, subject, entry in found
            if entry and (entry.kind or subject.main_sources or self._store.pool(key).evidence)
        }
        used = {link for entry in entries if not entry.own for link in entry.links}
        unplanned, unread = [], set(self._store.marked("unread"))
        for entry in entries:
            is_used = entry.path in used or editor.was_asked_for(entry.path)
            is_used = is_used or not unread.isdisjoint(entry.sources)
            if entry.path in planned or is_used or not entry.own or entry.disputed:
                continue
            if not entry.outdated:
                with suppress(Refusal, PutOff):
                    editor.remove(entry.path)
                    self._store.mark("gone", [entry.path])
                    # It may have been a second article on one subject, as after a git merge.
                    main_sources = filter(None, map(self._planned.main_subjects.get, entry.sources))
                    self._store.mark("write", [key_of(entry.title), *main_sources])
                    self._store.mark(
                        "link", (e.path for e in entries if entry.path in e.links or e.names)
                    )
                    continue
            article = editor.session.find(entry.path)
            unplanned += [entry.path] * bool(article and _is_left_over(article))
        self._store.mark_only("unplanned", unplanned)
        pairs = (
            [self.article_of(Subject(title)) for title in pair] for pair in self._planned.maybe_same
        )
        self._store.mark_only(
            "maybe same", (f"{a.path}\n{b.path}" for a, b in pairs if a and b and a != b)
        )

    @cached_property
    def _articles(self) -> Matcher[str]:
        names = {
            n: e.path for e in self._editor.entries() if not e.own for n in (e.title, *e.aliases)
        }
        for subject in reversed(self._planned.subjects.values()):
            if entry := self.article_of(subject):
                names |= dict.fromkeys(subject.names, entry.path)
        return Matcher(names)

    @cached_property
    def _disputed(self) -> set[str]:
        articles = (self._editor.session.find(e.path) for e in self._editor.entries() if e.disputed)
        claims = (c for one in articles if one for c in one.claims if c.status == "disputed")
        return {squeezed(citation.quote) for claim in claims for citation in claim.citations}

    def is_usable(self, subject: Subject, path: str, extract: Extract) -> bool:
        """What is disputed in one article would look sure in another."""
        is_disputed = self._disputed and squeezed(extract.quotes[0].text) in self._disputed
        if is_disputed and extract.path not in subject.main_sources:
            return False
        return not self._editor.rulings.decisions or not self._editor.rejects(
            path, extract.statement()
        )

    def _opening(self, title: str, candidates: Sequence[ScoredExtract]) -> ScoredExtract | None:
        candidates = [one for one in candidates if one.defines > MAY_DEFINE]
        try:
            answers = self._reranked(*question(title, [one.extract.text for one in candidates]))
        except ModelUnavailable:
            scores = [one.defines - DEFINES_ALONE for one in candidates]
        else:
            # An opening has no date, so one from a dated source must be surer to be no mere news.
            scores = [
                worth.logit(worth.weights().opens, {"bias": 1, "reranker": answer})
                - _NEWS * bool(one.extract.context.date)
                for one, answer in zip(candidates, answers, strict=True)
            ]
        return candidates[scores.index(max(scores))] if scores and max(scores) > 0 else None

    def _reranked(self, query: str, texts: Sequence[str]) -> list[float]:
        """Waits for a model that is on its way, so that an article does not depend on timing."""
        while True:
            self._editor.session.check_stop()
            try:
                return list(map(float, self._models.rerank(query, texts, _POLL_SECONDS)))
            except ModelUnavailable as error:
                if not error.loading:
                    raise


def question(title: str, texts: Sequence[str]) -> tuple[str, list[str]]:
    """What the reranker is asked, and of which words."""
    query = f"{title}是什么？" if is_unspaced(" ".join(texts)) else f"What is {title}?"
    return query, [text.encode()[:_READ_BYTES].decode(errors="ignore") for text in texts]


def _is_left_over(article: Article) -> bool:
    """Whether an earlier release's compiler wrote it, and nobody has touched it."""
    origins = [block.origin for block in article.blocks]
    quoted = ((c.text, " ".join(one.quote for one in c.citations)) for c in article.claims)
    is_copied = article.kind or all(
        share(terms(text), terms(quotes)) > 0.9 for text, quotes in quoted
    )
    return bool(is_copied) and origins[0].held and all(one.author == "compiler" for one in origins)

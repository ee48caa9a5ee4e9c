"""Keeping the plan, and each subject's evidence, in line with the sources."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from heapq import nlargest
from pathlib import Path

from cachetools import LRUCache

from rawikid.sources.document import Document, Source
from rawikid.text.markdown.blocks import fingerprint
from rawikid.wiki.article.article import SUBJECT
from rawikid.wiki.compilers.builtin.disputes import Sentences
from rawikid.wiki.compilers.builtin.evidence import SubjectEvidence, evidence_in
from rawikid.wiki.compilers.builtin.extracts import Extract, extracts_of
from rawikid.wiki.compilers.builtin.overlay import overlaid
from rawikid.wiki.compilers.builtin.sections import Sections
from rawikid.wiki.compilers.builtin.store import EvidenceStore, Known
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.plan import Matcher, Plan, PlanDecisions, Planner, Subject, key_of
from rawikid.wiki.store.rulings import Rulings
from rawikid.wiki.store.vault import is_template

# A new subject's evidence comes from the sources that use it most, so that its cost has a bound.
SOURCES_READ = 40
_REMEMBERED_EXTRACTS = 30_000


class Planned:
    """A plan, with the ways to look things up in it. Subjects are in their order, by their keys."""

    def __init__(self, plan: Plan, sections: Sections, folders: Mapping[str, str]) -> None:
        self.folders = folders
        self.maybe_same, self.sections = plan.maybe_same, sections
        self.subjects = {key_of(one.title): one for one in plan.subjects}
        self.main_subjects = {
            path: key for key, one in self.subjects.items() for path in one.main_sources
        }
        names = ((name, key) for key, one in reversed(self.subjects.items()) for name in one.names)
        self.matcher = Matcher(dict(names))


class Gathering:
    """`folder` holds stores that may be deleted at any time."""

    def __init__(self, folder: Path) -> None:
        self.store = EvidenceStore(folder)
        self.planner = Planner(folder)
        self.sentences = Sentences(self.store.database)
        self._planned: tuple[str, Planned] | None = None
        self._extracts: LRUCache[object, list[Extract]] = LRUCache(
            _REMEMBERED_EXTRACTS, lambda found: min(len(found) + 1, _REMEMBERED_EXTRACTS)
        )

    def close(self) -> None:
        self._planned = None
        self._extracts.clear()
        self.store.database.close()
        self.planner.close()

    def extracts(self, editor: Editor, path: str) -> list[Extract]:
        source = self._source(editor, path)
        if (key := (path, source.sha256)) not in self._extracts:
            self._extracts[key] = extracts_of(source)
        return self._extracts[key]

    def is_current(self, rulings: Rulings) -> bool:
        """Whether nobody has decided anything of names since the evidence was gathered."""
        return self.store.marked("decided") == [_stamp(rulings)]

    def planned(self, editor: Editor) -> Planned:
        if not self._planned or self._planned[0] != _stamp(editor.rulings):
            titles = [
                one.title for one in editor.entries() if one.kind in (SUBJECT, "") and one.own
            ]
            plan = self.planner.plan(_decided(editor.rulings), titles)
            subjects, folders = overlaid(plan.subjects, editor.rulings, self.planner)
            planned = Planned(
                Plan(subjects, plan.maybe_same), Sections(self.store.titles()), folders
            )
            self._planned = _stamp(editor.rulings), planned
        return self._planned[1]

    def read(self, editor: Editor, versions: Mapping[str, str]) -> Iterator[int]:
        """Give the planner these sources and no others. After each, yields how many are left."""
        known = self.planner.versions()
        differing = {path for path, _ in versions.items() ^ known.items()}
        changed = sorted(differing.union(self.store.marked("unread")))
        for done, path in enumerate(changed, 1):
            editor.session.check_stop()
            self._planned = None
            if path in versions:
                self.planner.put(self._source(editor, path), versions[path])
            else:
                self.planner.drop(path)
            yield len(changed) - done

    def gather(
        self,
        editor: Editor,
        versions: Mapping[str, str],
        news: Collection[str],
        has_article: Callable[[Subject], bool],
    ) -> None:
        """Mark the subjects that are due. What is no `news` to the wiki changes no article.

        So it is when the store was lost, and has to be filled again.
        """
        store, planned = self.store, self.planned(editor)
        known, gathered = store.versions(), store.names()
        unread = store.marked("unread")
        store.unmark("unread", unread)
        changed = frozenset(
            {path for path, _ in versions.items() ^ known.items()}.union(news, unread)
        )
        news = {*news, *(changed & known.keys())}
        names = {
            key: repr((one.names, one.main_sources, planned.folders.get(key)))
            for key, one in planned.subjects.items()
        }
        fresh = {key for key in names if gathered.get(key) != names[key]}
        pools = dict.fromkeys(fresh, SubjectEvidence())
        sources: dict[str, Known | None] = dict.fromkeys(changed)
        due = {
            key
            for key in fresh
            if key in gathered or key in planned.folders or not has_article(planned.subjects[key])
        }

        def pool(key: str) -> SubjectEvidence:
            return pools[key] if key in pools else store.pool(key).without(changed)

        for old in filter(None, map(store.known, changed)):
            pools |= {key: pool(key) for key in old.fed & names.keys()}
            due |= old.fed & names.keys()
        # After a git merge, an article may cite a source that feeds it no more.
        citing = (entry for path in changed & known.keys() for entry in editor.citing(path))
        due |= {key_of(entry.title) for entry in citing} & names.keys()
        reading = set(changed)
        for key in fresh if versions.keys() - changed else ():
            uses = self.planner.sources_with(planned.subjects[key].names)
            pools[key] = SubjectEvidence([], frozenset(uses.keys() - changed))
            reading.update(nlargest(SOURCES_READ, sorted(uses), uses.__getitem__))
        for path in sorted(changed - versions.keys()):
            self.sentences.put(path, ())
        for path in sorted(reading & versions.keys()):
            editor.session.check_stop()
            extracts = self.extracts(editor, path)
            found = evidence_in(extracts, planned.matcher)
            found = {key: each for key, each in found.items() if path in changed or key in fresh}
            pools |= {key: pool(key).with_source(path, each) for key, each in found.items()}
            fed = {*found, *filter(None, [planned.main_subjects.get(path)])}
            earlier = None if path in changed else store.known(path)
            title = extracts[0].context.title if extracts else ""
            sources[path] = Known(
                versions[path], title, frozenset(fed.union(earlier.fed if earlier else ()))
            )
            if path in changed:
                self.sentences.put(path, extracts)
            due |= fed if path in news else set()
        store.mark("compare", (path for path in news if path in versions))
        dropped = dict.fromkeys(gathered.keys() - names.keys())
        store.put(sources, {key: (names[key], one) for key, one in pools.items()} | dropped, due)
        store.mark("ask", [""])
        store.mark_only("decided", [_stamp(editor.rulings)])
        planned.sections = Sections(store.titles())

    def named(self, editor: Editor, name: str) -> tuple[Subject, SubjectEvidence] | None:
        """The subject that someone asks for, by a name or its article's path, planned or not."""
        entry = editor.entry(name)
        name, planned = entry.title if entry else name, self.planned(editor).subjects
        titled = [key_of(name)] * (key_of(name) in planned)
        for key in titled or (
            k for k, one in planned.items() if key_of(name) in map(key_of, one.names)
        ):
            return planned[key], self.store.pool(key)
        subject = self.planner.subject(name)
        return (subject, self._pool_of(editor, subject)) if subject else None

    def _source(self, editor: Editor, path: str) -> Source:
        """One that is kept out has no text. Nor has one that cannot be read, until it can."""
        try:
            source = editor.source(path)
        except Refusal:
            self.store.mark("unread", [path])
            return Source(path, "", Document(""))
        is_out = editor.is_kept_out(source) or is_template(editor.layout, path)
        return Source(path, "", Document("")) if is_out else source

    def _pool_of(self, editor: Editor, subject: Subject) -> SubjectEvidence:
        uses, pool = self.planner.sources_with(subject.names), SubjectEvidence()
        matcher = Matcher(dict.fromkeys(subject.names, ""))
        for path in nlargest(SOURCES_READ, sorted(uses), uses.__getitem__):
            pool = pool.with_source(
                path, evidence_in(self.extracts(editor, path), matcher).get("", ())
            )
        return SubjectEvidence(pool.evidence, frozenset(uses))


def _decided(rulings: Rulings) -> PlanDecisions:
    same = frozenset((other, kept) for kept, other, *_ in rulings.aliases if other != kept)
    return PlanDecisions(same, frozenset(rulings.dismissed))


@lru_cache(maxsize=4)
def _stamp(rulings: Rulings) -> str:
    decided = _decided(rulings)
    planned = [one.id for one in rulings.planned]
    return fingerprint(repr((sorted(decided.same), sorted(decided.dismissed), *planned)))

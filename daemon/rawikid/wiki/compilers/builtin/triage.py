"""Which article a source belongs in, and which others are related to it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import inf, log
from pathlib import Path

import msgspec

from rawikid.text.plain import folded
from rawikid.wiki.compilers.builtin.kinship import Kinship, kinship
from rawikid.wiki.compilers.builtin.meaning import Meaning
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format import places
from rawikid.wiki.format.article import Article
from rawikid.wiki.store.memo import Memo
from rawikid.wiki.subjects.profiles import Profile, Profiles, profile_of
from rawikid.wiki.subjects.titles import Title, is_key_phrase

# Only the articles that share most words with a source are compared by meaning too.
NEIGHBOURS = 6
# What is embedded of a source, and of each of an article's first sources.
GIST_CHARS = 400
GISTS = 6

# A score is the embedder's cosine plus this many times the tf-idf cosine, which is much smaller.
WORDS_WEIGHT = 4.5
# With no embedder, its cosine is guessed from that of the words.
CLOSENESS_PER_COSINE = 6.5
MOST_GUESSED = 0.6
MOST_CLOSENESS = 0.95
# The centroid of many sources is near to everything, so each e-fold of them costs this much.
CROWDING = 0.16
RELATED = 1.05
# The score from which a source joins an article, by what their titles tell.
SAME_TOPIC = {
    Kinship.SAME: 0.45,
    Kinship.UNTITLED: 0.58,
    Kinship.UNKNOWN: 1.0,
    Kinship.WIDER: 1.4,
    Kinship.OTHER: 3.3,
    Kinship.SIBLING: inf,
}
# In passages.
SUBSTANTIAL = 20
# Raise this with any change to how a profile is made.
PROFILE_VERSION = 2


class Newcomer(msgspec.Struct, frozen=True):
    """A source as triage sees it. `texts` are its key passages, of `passages` in all."""

    title: Title
    topic: str
    texts: Sequence[str]
    passages: int


class Neighbour(msgspec.Struct, frozen=True):
    path: str
    score: float
    same_topic: bool

    @property
    def related(self) -> bool:
        return self.same_topic or self.score >= RELATED


class Triage:
    def __init__(self, folder: Path) -> None:
        self._memo = Memo(folder, "profiles", PROFILE_VERSION, Profile)
        self._profiles = Profiles()
        self._revision = 0

    def close(self) -> None:
        self._memo.close()

    def neighbours(
        self, editor: Editor, newcomer: Newcomer, meaning: Meaning | None
    ) -> list[Neighbour]:
        """The best first, but one on the same topic before all others."""
        self._catch_up(editor)
        profile = profile_of(newcomer.title.text, newcomer.texts)
        namesakes = self._profiles.titled(newcomer.title.text)[:NEIGHBOURS]
        cosines = self._profiles.nearest(profile, namesakes)
        best = sorted(cosines, key=lambda path: (-cosines[path], path))[:NEIGHBOURS]
        scored = []
        for path in dict.fromkeys((*namesakes, *best)):
            with suppress(Refusal):  # it has gone since the catalog listed it
                article = editor.read(path)
                needed = self._needed(editor, newcomer, profile, article)
                # Embedding is most of the cost, so it is spared where it could not decide.
                decides = 0 < needed <= WORDS_WEIGHT * cosines[path] + MOST_CLOSENESS
                score = _score(cosines[path], newcomer.texts, article, meaning if decides else None)
                scored.append((score, needed, path))
        scored.sort(key=lambda one: (-one[0], one[2]))
        # Where all articles are alike, as in one product's manual, only the nearest will do.
        found = [
            Neighbour(path, score, (place == 0 or path in namesakes) and score >= needed)
            for place, (score, needed, path) in enumerate(scored)
        ]
        return sorted(found, key=lambda one: not one.same_topic)

    def _needed(
        self, editor: Editor, newcomer: Newcomer, profile: Profile, article: Article
    ) -> float:
        """The score from which a source joins an article."""
        theirs = Title(article.title, given=not is_key_phrase(article, editor.source))
        kin = kinship(newcomer.title, profile, theirs, self._profiles.terms_of(article.path))
        beside = folded(places.topic_of(article.path)) == folded(newcomer.topic)
        if kin is Kinship.SAME and beside and newcomer.title.given:
            return -inf
        if kin is Kinship.UNKNOWN and newcomer.title.given:
            # A source that names its subject is not put under a phrase from another.
            kin = Kinship.OTHER
        # A source with much to say is a topic of its own, and shares words with any text.
        if newcomer.passages > SUBSTANTIAL and not (kin is Kinship.SAME and newcomer.title.given):
            kin = Kinship.SIBLING if newcomer.title.given else Kinship.OTHER
        return SAME_TOPIC[kin]

    def _catch_up(self, editor: Editor) -> None:
        """Subjects, digests and series are left out, since their names find them."""
        revision, changed = editor.changed_since(self._revision)
        for path in changed:
            editor.session.check_stop()
            entry = editor.entry(path)
            entry = entry if entry and not entry.kind else None
            profile = self._memo.get(path, entry.stamp) if entry else None
            if entry and profile is None:
                with suppress(Refusal):
                    claims = editor.read(path).claims
                    profile = profile_of(entry.title, (claim.text for claim in claims))
                    self._memo.put(path, entry.stamp, profile)
            if entry and profile is not None:
                self._profiles.put(path, (entry.title, *entry.aliases), profile)
            else:
                self._profiles.drop(path)
                self._memo.drop(path)
        self._revision = revision


def _score(cosine: float, texts: Sequence[str], article: Article, meaning: Meaning | None) -> float:
    by_source: dict[str, list[str]] = {}
    for claim in article.claims:
        by_source.setdefault(min(claim.sources, default=""), []).append(claim.text)
    if meaning is None or not by_source:
        closeness = min(CLOSENESS_PER_COSINE * cosine, MOST_GUESSED)
    else:
        gists = [_gist(own) for own in by_source.values()][:GISTS]
        closeness = meaning.closeness(_gist(texts), gists)
    return WORDS_WEIGHT * cosine + closeness - CROWDING * log(len(by_source) or 1)


def _gist(texts: Iterable[str]) -> str:
    return " ".join(texts)[:GIST_CHARS]

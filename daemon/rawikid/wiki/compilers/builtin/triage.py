"""Which article a source belongs in, and which others are related to it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import log
from pathlib import Path

import msgspec

from rawikid.wiki import places
from rawikid.wiki.article import Article
from rawikid.wiki.catalog import folded
from rawikid.wiki.compilers.builtin.kinship import Kinship, kinship
from rawikid.wiki.compilers.builtin.meaning import Meaning
from rawikid.wiki.compilers.builtin.memo import Memo
from rawikid.wiki.compilers.builtin.profiles import Profiles, profile_of
from rawikid.wiki.compilers.builtin.selection import WHOLE_SOURCE
from rawikid.wiki.compilers.builtin.titles import Title, is_key_phrase
from rawikid.wiki.editor import Editor
from rawikid.wiki.errors import Refusal

# Only the articles that share most words with a source are compared by meaning too.
NEIGHBOURS = 6
# What is embedded of a source, and of each of an article's first sources.
GIST_CHARS = 400
GISTS = 6

# A score is the embedder's cosine plus this many times the tf-idf cosine, which is much smaller.
WORDS_WEIGHT = 4.5
# With no embedder, words count this much.
WORDS_ALONE_WEIGHT = 11.0
# The centroid of many sources is near to everything, so each e-fold of them costs this much.
CROWDING = 0.12
RELATED = 1.05
# The score from which a source joins an article, by what their titles tell.
SAME_TOPIC = {
    Kinship.SAME: 0.45,
    Kinship.UNTITLED: 0.6,
    Kinship.UNKNOWN: 0.9,
    Kinship.WIDER: 1.2,
    Kinship.OTHER: 2.8,
}


class Neighbour(msgspec.Struct, frozen=True):
    path: str
    score: float
    same_topic: bool

    @property
    def related(self) -> bool:
        return self.same_topic or self.score >= RELATED


class Triage:
    def __init__(self, folder: Path) -> None:
        self._memo = Memo(folder)
        self._profiles = Profiles()
        self._revision = 0

    def close(self) -> None:
        self._memo.close()

    def neighbours(
        self,
        editor: Editor,
        title: Title,
        topic: str,
        texts: Sequence[str],
        meaning: Meaning | None,
    ) -> list[Neighbour]:
        """The best first, and those on the same topic before all others."""
        self._catch_up(editor)
        profile = profile_of(title.text, texts)
        namesakes = self._profiles.titled(title.text)[:NEIGHBOURS]
        cosines = self._profiles.nearest(profile, namesakes)
        best = sorted(cosines, key=lambda path: (-cosines[path], path))[:NEIGHBOURS]
        found = []
        for path in dict.fromkeys((*namesakes, *best)):
            with suppress(Refusal):
                article = editor.read(path)
                score = _score(cosines[path], texts, article, meaning)
                if score < min(SAME_TOPIC.values()) and path not in namesakes:
                    continue
                theirs = Title(article.title, given=not is_key_phrase(article, editor.source))
                kin = kinship(title, profile, theirs, self._profiles.terms_of(path))
                # A source with much to say is a topic of its own, and shares words with any text.
                if len(texts) > WHOLE_SOURCE and kin is not Kinship.SAME:
                    kin = Kinship.SIBLING if title.given else Kinship.OTHER
                beside = folded(places.topic_of(path)) == folded(topic)
                same = score >= SAME_TOPIC.get(kin, float("inf"))
                same |= kin is Kinship.SAME and beside and title.given
                found.append(Neighbour(article.path, score, same))
        return sorted(found, key=lambda one: (not one.same_topic, -one.score, one.path))

    def _catch_up(self, editor: Editor) -> None:
        revision, changed = editor.changed_since(self._revision)
        for path in changed:
            editor.desk.check_stop()
            entry = editor.entry(path)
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
        return WORDS_ALONE_WEIGHT * cosine - CROWDING * log(max(len(by_source), 1))
    gists = [_gist(own) for own in by_source.values()][:GISTS]
    closeness = meaning.closeness(_gist(texts), gists)
    return WORDS_WEIGHT * cosine + closeness - CROWDING * log(len(by_source))


def _gist(texts: Iterable[str]) -> str:
    return " ".join(texts)[:GIST_CHARS]

"""Which article a source belongs in, and which others are related to it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from rawikid.wiki.article import Article
from rawikid.wiki.compilers.builtin.conflicts import are_siblings
from rawikid.wiki.compilers.builtin.meaning import Meaning
from rawikid.wiki.compilers.builtin.memo import Memo
from rawikid.wiki.compilers.builtin.profiles import Profiles, profile_of
from rawikid.wiki.compilers.builtin.titles import Title
from rawikid.wiki.editor import Editor
from rawikid.wiki.errors import Refusal

NEIGHBOURS = 6
GIST_CHARS = 400
GISTS = 6
WORDS_WEIGHT = 2.0
SAME_TOPIC = 0.55
SAME_TOPIC_TITLED = 1.3
RELATED = 0.8


class Neighbour(msgspec.Struct, frozen=True):
    path: str
    title: str
    score: float
    same_topic: bool
    related: bool


class Triage:
    def __init__(self, folder: Path) -> None:
        self._memo = Memo(folder)
        self._profiles = Profiles()
        self._revision = 0

    def close(self) -> None:
        self._memo.close()

    def neighbours(
        self, editor: Editor, title: Title, topic: str, texts: Sequence[str], meaning: Meaning | None
    ) -> list[Neighbour]:
        self._catch_up(editor)
        profile = profile_of(title.text if title.given else "", texts)
        namesakes = self._profiles.titled(title.text)[:NEIGHBOURS]
        cosines = self._profiles.nearest(profile, namesakes)
        best = sorted(cosines, key=lambda path: (-cosines[path], path))[:NEIGHBOURS]
        found = []
        for path in dict.fromkeys((*namesakes, *best)):
            with suppress(Refusal):
                article = editor.read(path)
                score = 2 * WORDS_WEIGHT * cosines[path]
                if meaning and (gists := _gists(article)):
                    score = score / 2 + meaning.closeness(_gist(texts), gists)
                theirs = self._profiles.terms_of(path)
                same = path in namesakes or (
                    score >= SAME_TOPIC_TITLED
                    and not are_siblings(title.text, frozenset(profile), article.title, theirs)
                    if title.given
                    else score >= SAME_TOPIC
                )
                found.append(Neighbour(article.path, article.title, score, same, same or score >= RELATED))
        return sorted(found, key=lambda one: (not one.same_topic, -one.score, one.path))

    def _catch_up(self, editor: Editor) -> None:
        revision, changed = editor.changed_since(self._revision)
        for path in changed:
            editor.desk.check_stop()
            entry = editor.entry(path)
            profile = self._memo.get(path, entry.stamp) if entry else None
            if entry and profile is None:
                with suppress(Refusal):
                    profile = profile_of(
                        entry.title, (one.text for one in editor.read(path).claims)
                    )
                    self._memo.put(path, entry.stamp, profile)
            if entry and profile is not None:
                self._profiles.put(path, (entry.title, *entry.aliases), profile)
            else:
                self._profiles.drop(path)
                self._memo.drop(path)
        self._revision = revision


def _gist(texts: Iterable[str]) -> str:
    return " ".join(texts)[:GIST_CHARS]


def _gists(article: Article) -> list[str]:
    by_source: dict[str, list[str]] = {}
    for claim in article.claims:
        by_source.setdefault(min(claim.sources, default=""), []).append(claim.text)
    return [_gist(texts) for texts in by_source.values()][:GISTS]

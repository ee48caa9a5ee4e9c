"""A wiki's articles as every view of it lists them, worked out once for each revision."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal

import msgspec
from starlette.responses import Response

from rawiki.protocol.wiki import ArticleSummary, ListArticles
from rawiki.web.page import Page
from rawiki.web.views.place import Offset

# A wiki up to this size is listed whole; a larger one by topic, and in pages of this size.
LISTED_WHOLE = 60
# One wrong letter in four, or two swapped in five.
_NEAR = 0.75
_LONGEST_FILTER = 200
_MARKS = ("disputed", "unverified", "outdated")


class Filter(msgspec.Struct, frozen=True):
    """The query string that narrows a list.

    `topic` has a slash added, since the articles at the top of the wiki have the topic "".
    """

    q: str = ""
    topic: str = ""
    only: Literal["disputed", "outdated", "unverified"] | None = None
    all: bool = False
    focus: str = ""
    rule: str = ""
    offset: Offset = 0


class Contents:
    def __init__(self, revision: str, articles: Sequence[ArticleSummary]) -> None:
        self.revision = revision
        self.articles = sorted(articles, key=lambda a: (a.topic.casefold(), a.title.casefold()))
        self.by_path = {article.path: article for article in self.articles}
        self.topics: dict[str, list[ArticleSummary]] = {}
        for article in self.articles:
            self.topics.setdefault(article.topic, []).append(article)
        self.undecided = [one for one in self.articles if one.disputed or one.unverified]
        self.undecided.sort(key=lambda one: not one.disputed)
        self.to_decide = sum(one.disputed + one.unverified for one in self.undecided)
        self._marked: dict[str, dict[str, int]] = {}

    def title(self, path: str) -> str:
        return self.by_path[path].title if path in self.by_path else ""

    def marked(self, topic: str = "") -> dict[str, int]:
        """How many articles have each mark, in all or in a filter's `topic`."""
        if topic not in self._marked:
            members = self.found(Filter(topic=topic))
            self._marked[topic] = {m: sum(getattr(a, m) > 0 for a in members) for m in _MARKS}
        return self._marked[topic]

    @cached_property
    def places(self) -> dict[str, int]:
        """Of each article within its topic."""
        return {a.path: n for members in self.topics.values() for n, a in enumerate(members)}

    @cached_property
    def main(self) -> list[ArticleSummary]:
        """Subjects before the digests of single sources, and the most spoken of first."""
        return sorted(self.articles, key=lambda a: (a.kind in ("digest", "series"), -_reach(a)))

    @cached_property
    def main_by_topic(self) -> dict[str, list[ArticleSummary]]:
        topics: dict[str, list[ArticleSummary]] = {}
        for article in self.main:
            topics.setdefault(article.topic, []).append(article)
        return topics

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {a.path: list(map(_folded, (a.title, *a.aliases))) for a in self.articles}

    def completions(self, typed: str) -> list[str]:
        """The names of subjects in which a word begins as typed, the main ones first."""
        begun = f" {_folded(typed)}"
        names = (
            name
            for article in (self.main if begun.strip() else ())
            for name, key in zip(
                (article.title, *article.aliases), self._names[article.path], strict=True
            )
            if begun in f" {key}" != begun
        )
        return list(dict.fromkeys(names))

    def found(self, wanted: Filter) -> list[ArticleSummary]:
        """By title and alias, then by summary, and then by names that are spelled nearly so."""
        articles = self.topics.get(wanted.topic[:-1], []) if wanted.topic else self.articles
        if wanted.only:
            articles = [one for one in articles if getattr(one, wanted.only)]
        if not (typed := _folded(wanted.q[:_LONGEST_FILTER])):
            return articles
        matcher = SequenceMatcher(b=typed, autojunk=False)
        fits = [(_fit(typed, self._names[a.path], a.summary, matcher), a) for a in articles]
        fits.sort(key=lambda pair: (-pair[0], -_reach(pair[1])))
        return [article for fit, article in fits if fit]


def _reach(article: ArticleSummary) -> int:
    return article.sources + article.more_sources


def _folded(text: str) -> str:
    return " ".join(re.split(r"[\s_-]+", unicodedata.normalize("NFKC", text).casefold())).strip()


def _fit(typed: str, names: list[str], summary: str, matcher: SequenceMatcher[str]) -> float:
    joined = typed.replace(" ", "")
    if holding := [name for name in (one.replace(" ", "") for one in names) if joined in name]:
        return 3 + (joined in holding) + any(name.startswith(joined) for name in holding)
    if typed in _folded(summary):
        return 2
    best, length = 0.0, typed.count(" ") + 1
    for name in names:
        words = name.split()
        for part in {name, *(" ".join(words[at : at + length]) for at in range(len(words)))}:
            matcher.set_seq1(part)
            if matcher.real_quick_ratio() >= _NEAR and matcher.quick_ratio() >= _NEAR:
                best = max(best, matcher.ratio())
    return best if best >= _NEAR else 0


async def contents_of(page: Page) -> Contents:
    kept: dict[str, Contents] = page.request.state.contents
    known = kept.get(page.kb)
    listed = await page.call(ListArticles(page.kb, known.revision if known else None))
    if not known or known.revision != listed.revision or not listed.revision:
        known = kept[page.kb] = Contents(listed.revision, listed.articles)
    return known


async def wiki_page(page: Page, template: str, contents: Contents, /, **values: object) -> Response:
    wanted = page.query(Filter)
    return await page.whole(
        template, contents=contents, listed_whole=LISTED_WHOLE, wanted=wanted, **values
    )

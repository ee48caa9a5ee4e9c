"""Splitting an article that has grown too long to read."""

from collections.abc import Iterator
from itertools import count, groupby

from rawikid.text.wording import is_unspaced
from rawikid.wiki.editor import edits
from rawikid.wiki.format.article import Article, Claim
from rawikid.wiki.subjects.titles import key_phrase

# About six screens. The longest source alone gives fewer.
MOST_CLAIMS = 60
_TITLE_CHARS = 120


def overflow(article: Article) -> list[Claim]:
    """The later half of an overgrown article's own claims, from a heading on where there is one."""
    own = [one for one in article.claims if not one.against and edits.is_changeable(article, one)]
    if len(own) <= MOST_CLAIMS:
        return []
    starts, place = [], 0
    for _, section in groupby(own, key=lambda claim: claim.heading):
        starts.append(place)
        place += len(list(section))
    half = len(own) // 2
    nearest = min(starts, key=lambda start: abs(start - half))
    return own[nearest if abs(nearest - half) <= half // 2 else half :]


def part_titles(article: Article, moved: list[Claim]) -> Iterator[str]:
    """Titles for the new part, the best first."""
    subject = moved[0].heading or key_phrase([claim.text for claim in moved])
    title = (_stem(article.title) + subject.replace("`", ""))[:_TITLE_CHARS]
    yield title
    yield from (f"{title} ({number})" for number in count(2))


def is_part(title: str, whole: str) -> bool:
    return title.startswith(_stem(whole))


def _stem(title: str) -> str:
    return f"{title}：" if is_unspaced(title) else f"{title}: "

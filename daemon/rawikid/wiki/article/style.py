"""How the articles of a wiki are laid out, so that new ones look like those that are there."""

from collections import Counter

import msgspec

# A habit of a third of the articles is the wiki's: many short ones show no habit at all.
_HABIT_SHARE = 1 / 3


class Style(msgspec.Struct, frozen=True):
    """An article names its sources in a header, in front matter, or in a list under a heading."""

    header: bool = True
    front_matter: bool = False
    source_key: str = "sources"
    date_key: str = "updated"
    sources_heading: str = ""
    related_heading: str = ""
    wikilinks: bool = False
    slug_names: bool = False


def style_of(traits: Counter[tuple[str, str]], articles: int) -> Style:
    """The style of `articles` articles by other writers, which have these traits between them."""

    def commonest(kind: str, share: float = 0) -> str | None:
        counts = [(count, value) for (one, value), count in traits.items() if one == kind]
        count, value = max(counts, default=(0, ""))
        return value if count > articles * share else None

    front_matter = commonest("front matter", _HABIT_SHARE) is not None
    sources_heading = commonest("sources", _HABIT_SHARE) or ""
    return Style(
        commonest("header", _HABIT_SHARE) is not None or not (front_matter or sources_heading),
        front_matter,
        commonest("source key") or "sources",
        commonest("date key") or "updated",
        sources_heading,
        commonest("related") or "",
        commonest("links", _HABIT_SHARE) is not None,
        commonest("names") == "slug",
    )

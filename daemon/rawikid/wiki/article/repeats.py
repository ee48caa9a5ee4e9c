"""Finding the editor's duplicate blocks, as a git merge leaves them."""

from itertools import permutations

from rawikid.text.markdown.blocks import Kind
from rawikid.wiki.article import forms
from rawikid.wiki.article.article import Article, ClaimBlock, is_listed_link


def repeated_claims(article: Article) -> list[ClaimBlock]:
    """Each standing claim whose words an earlier one has."""
    first: dict[str, ClaimBlock] = {}
    standing = (one for one in article.claims if one.status != "outdated" and one.citations)
    return [one for one in standing if first.setdefault(one.id, one) is not one]


def repeated_headers(article: Article) -> list[int]:
    """The places of the headers, if there are several and one is not as the editor left it."""
    places = [at for at, block in enumerate(article.blocks) if forms.is_header(block)]
    lists = sum(article.blocks[at].text.count("Raw: ") for at in places)
    is_whole = len(places) == 1 and article.blocks[places[0]].own
    return places if lists > 1 and not is_whole and any(b.own for b in article.blocks) else []


def needless(article: Article) -> list[int]:
    """The places of the copies and stray marks that can go with nothing lost."""
    blocks, places = article.blocks, []
    seen: set[str] = set()
    marks = {claim.mark for claim in article.claims}
    for index, block in enumerate(blocks):
        if block.kind is Kind.HEADING:
            seen = set()
        elif block.own and (forms.is_header(block) or is_listed_link(block)):
            name = block.fingerprint if block.kind is Kind.ITEM else "header"
            places += [index] * (name in seen)
            seen.add(name)
        elif block.own and index not in marks and forms.status_of(block) == "outdated":
            places.append(index)
    if len({one.id for one in article.claims}) == len(article.claims):
        return places
    groups: list[list[ClaimBlock]] = []
    for claim in article.claims:
        groups += [] if claim.against and groups else [[]]
        groups[-1].append(claim)
    for first, *sides in groups:
        twins = (one for one in sides if _said([one]) <= _said([first]) and one.mark is None)
        places += (one.block for one in twins if not one.by_person and one.end == one.block)
    for kept, copy in permutations(groups, 2):
        ends = (one.end if one.mark is None else one.mark for one in copy)
        span = range(copy[0].block, max(ends) + 1)
        is_free = kept[0].block not in places and copy[0].block not in places
        if is_free and _said(copy) <= _said(kept) and all(blocks[at].own for at in span):
            places += span
    return places


def _said(group: list[ClaimBlock]) -> set[tuple[str, ...]]:
    cited = {(one.id, c.path, c.quote) for one in group for c in one.citations}
    return cited | {(one.id, one.heading) for one in group}

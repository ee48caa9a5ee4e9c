"""The log's lines for one write to an article."""

from collections.abc import Iterator

from rawikid.wiki.article.article import Article
from rawikid.wiki.article.log_entry import Field

# More new claims than this are counted. The article has their words.
_MOST_SPELLED = 3
# The fields that hold a source's words.
WORDINGS = ("Added", "Disputed", "Was", "Now", "Outdated", "Restored")
COUNTED = "New claims"


def differences(old: Article, new: Article) -> Iterator[Field]:
    """New and old wording, disputes, marks, and sources that lost a citation."""
    before, now = ({claim.id: claim for claim in one.claims} for one in (old, new))
    for claim in old.claims:
        if (after := now.get(claim.id)) is None:
            yield "Was", claim.text
        elif (claim.status == "outdated") != (after.status == "outdated"):
            yield "Outdated" if after.status == "outdated" else "Restored", claim.text
        kept = after.citations if after else ()
        labels, quotes = {one.label for one in kept}, {(one.path, one.quote) for one in kept}
        for one in claim.citations:
            if one.label not in labels and (one.path, one.quote) not in quotes:
                yield "Uncited", one.path
    doubted = {claim.id for claim in old.claims if claim.unverified}
    for claim in (one for one in new.claims if one.unverified != (one.id in doubted)):
        yield "Unverified claim" if claim.unverified else "Verified claim", claim.id
    came = [claim for claim in new.claims if claim.id not in before]
    if len(came) == 1 == len(before.keys() - now.keys()):
        yield "Now", came[0].text
        return
    added = [claim for claim in came if not claim.against]
    if not old.claims and added:
        yield "Started", f"with {len(added)} claim{'s' * (len(added) > 1)}"
    elif len(added) > _MOST_SPELLED:
        yield COUNTED, str(len(added))
    else:
        yield from (("Added", claim.text) for claim in added)
    for claim in new.claims:
        if claim.against and not (claim.id in before and before[claim.id].against):
            yield "Disputed", claim.text

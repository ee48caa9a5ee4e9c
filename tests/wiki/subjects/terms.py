"""Terms as a corpus would count them."""

from rawikid.wiki.subjects.mentions import Usage
from rawikid.wiki.subjects.ranking import Term


def term(name, uses=40, **counts):
    usual = dict.fromkeys(("ending", "beginning", "alone", "nominal", "lower"), uses)
    usage = Usage(**{"sources": uses // 4, "uses": uses} | usual | counts)
    return Term(name.replace(" ", ""), tuple(name.split()), usage)

"""Checking that a heading names its section, and asserts nothing more."""

import re
from collections.abc import Sequence

from rawikid.text import lexicon
from rawikid.text.terms import terms
from rawikid.text.words import length
from rawikid.wiki.check.checker import ModelUnavailable
from rawikid.wiki.check.figures import with_sources_figures
from rawikid.wiki.check.grounds import Ground
from rawikid.wiki.check.meaning import CONTRADICTED, SUPPORTED, Judge, premise
from rawikid.wiki.errors import Refusal

_GENERAL = frozenset(terms(" ".join(lexicon.words("general_headings"))))
_NEGATION = lexicon.pattern("negation")
# So few words make a label, such as "Early life", and no statement.
_LABEL_WORDS = 2.5
_JOINT = re.compile(" › ")


def is_plain_heading(heading: str, grounds: Sequence[Ground]) -> bool:
    """Whether it is the source's own, or a general one such as "History"."""
    names = (one for g in grounds for one in (g.source.title, g.context.name, *g.context.trail))
    own = [set(terms(one)) for one in names]
    # The last word of a shortened one may be cut.
    heading = re.sub(r"\S{0,20}…", "", heading)
    parts = (set(terms(part)) - _GENERAL for part in _JOINT.split(heading))
    negates = _NEGATION.search(heading) and not any(_NEGATION.search(g.setting) for g in grounds)
    return not negates and all(not part or any(part <= one for one in own) for part in parts)


def require_fitting(heading: str, grounds: Sequence[Ground], judge: Judge) -> None:
    said = premise(heading, grounds)
    is_label = length(heading) <= _LABEL_WORDS and not _NEGATION.search(heading)
    has_its_words = set(terms(heading)) - _GENERAL <= set(terms(said))
    try:
        claimed = with_sources_figures(heading, grounds)
        if is_label and has_its_words:
            return
        stated, about = judge.weigh([(said, claimed), (said, f"This is about: {claimed}")])
    except Refusal:
        fits = False
    except ModelUnavailable:
        fits = is_label or (has_its_words and not _NEGATION.search(heading))
    else:
        borne_out = max(stated.entailment, about.entailment) >= SUPPORTED
        fits = borne_out or (
            is_label and min(stated.contradiction, about.contradiction) <= CONTRADICTED
        )
    if not fits:
        raise Refusal(
            "heading",
            f"The quotations do not bear out the heading “{heading}”. Name the topic in a word or "
            "two, and assert nothing.",
        )

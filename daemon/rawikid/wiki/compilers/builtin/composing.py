"""What one subject's article should say. What it says already stays, unless something is better."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby, zip_longest

import msgspec
from msgspec.structs import replace

from rawikid.text.folding import folded_words
from rawikid.text.markdown.blocks import Author
from rawikid.text.plain import squeezed
from rawikid.text.terms import overlap, share, terms
from rawikid.text.words import is_unspaced
from rawikid.wiki.article.article import SUBJECT, Article, ClaimBlock
from rawikid.wiki.check.quotations import Proposal
from rawikid.wiki.compilers.builtin import sections
from rawikid.wiki.compilers.builtin.comparing import differences
from rawikid.wiki.compilers.builtin.evidence import MOST_OPENINGS, ScoredExtract, SubjectEvidence
from rawikid.wiki.compilers.builtin.extracts import Extract
from rawikid.wiki.editor.composition import Composition, is_replaceable
from rawikid.wiki.plan import Subject, key_of

# Of a source about the subject. A longer one gives the opening of each section.
WHOLE = 60
MOST_OF_A_LONG_ONE = 48
MOST_OWN = 120
_MOST_AIMS = 8
# Of what other sources say in passing.
MOST_MENTIONS = 16
MOST_BESIDE = 6
FEWEST = 2
TELLING = 0.5
# Where the sources say little, less will do.
_FEW, _TELLING_OF_FEW = 3, 0.3
# A claim that is there gives way only to one that is this much better.
_STANDING = 1.3
# Each further extract of one source counts this much less.
_SAME_SOURCE = 0.93
_LATEST = 1.25
_REPEAT, _COVERED = 0.6, 0.85
MOST_CITED = 3
# Above this logit, an extract reads as a definition by its own words.
DEFINES_ALONE = 0.7
# Words that so many sources have are a part of their form.
_BOILERPLATE = 4

# Gives the extract that says what the subject is, if one does.
Opening = Callable[[Sequence[ScoredExtract]], ScoredExtract | None]


class Material(msgspec.Struct, frozen=True):
    """`own` are the extracts of each source about the subject. What is not `usable` stays out."""

    subject: Subject
    own: list[list[Extract]]
    pool: SubjectEvidence
    sections: sections.Sections
    usable: Callable[[Extract], bool]
    opening: Opening


def composition_of(
    material: Material, article: Article | None, author: Author, fewest: int = FEWEST
) -> Composition | None:
    """None if there is too little for a new article."""
    subject, claims = material.subject, article.claims if article else ()
    standing = [one for one in claims if one.status != "outdated"]
    free = {
        _place(one): one
        for one in standing
        if article and one.status == "current" and one.citations
        if is_replaceable(article, one, author)
    }
    fixed = {_place(one, at) for one in standing for at in range(len(one.citations))} - free.keys()
    said = _Said(standing)
    own = list(_own(material, said, free, fixed))
    pool = [one for one in material.pool.evidence if one.extract.path not in subject.main_sources]
    pool = [one for one in pool if _key(one.extract) not in fixed and material.usable(one.extract)]
    places = {_key(each) for one in pool for each in (one.extract, one.reply) if each}
    copies = Counter(one.extract.text for one in pool)
    pool = [
        one for one in pool if copies[one.extract.text] < _BOILERPLATE or _key(one.extract) in free
    ]
    held = [one for one in standing if _place(one) not in places & free.keys()]
    is_beside = bool(subject.main_sources) or any(not one.citations for one in held)
    room = 3 + int(2 * math.log2(1 + subject.uses / 3))
    room = min(room, MOST_BESIDE if is_beside else MOST_MENTIONS)
    room -= sum(
        bool(one.citations) and one.sources.isdisjoint(subject.main_sources) for one in held
    )
    lead = None
    if not subject.main_sources and all(one.heading for one in held):
        first = [one for one in pool if (c := free.get(_key(one.extract))) and not c.heading][:1]
        likeliest = sorted(pool, key=lambda one: (-one.defines, one.place))[:MOST_OPENINGS]
        lead = first[0] if first else material.opening(likeliest)
    chosen = _chosen([one for one in pool if one is not lead], room, said, free, lead)
    is_defined = lead and lead.defines >= DEFINES_ALONE
    if not (article or own or is_defined or len(chosen) + bool(lead) >= fewest):
        return None
    texts = [*(c.text for c in standing[:3]), *(one.text for one in own[:3])]
    chinese = is_unspaced(" ".join(texts or [one.extract.text for one in pool[:3]]))
    statements = [*own, *_placed(material, lead, chosen, chinese)]
    wanted = {(quote.path, squeezed(quote.text)) for one in statements for quote in one.quotes}
    return Composition(
        statements,
        frozenset(one.id for place, one in free.items() if place in places or place in wanted),
        subject.aliases,
        article.kind if article else "" if own else SUBJECT,
        material.pool.mentioning,
        chinese,
    )


Place = tuple[str, str]


def _place(claim: ClaimBlock, at: int = 0) -> Place:
    cited = claim.citations[at : at + 1]
    return (cited[0].path, squeezed(cited[0].quote)) if cited else ("", claim.id)


def _key(extract: Extract) -> Place:
    return extract.path, squeezed(extract.quotes[0].text)


def _wording(text: str) -> str:
    """The same in any script, spelling and punctuation."""
    parts = re.findall(r"([^\W\d]+)|(\d[\d.,]*\d|[\d%+#<>=-])", folded_words(text))
    return "".join(sign or key_of(word) for word, sign in parts)


class _Said:
    def __init__(self, claims: Sequence[ClaimBlock]) -> None:
        self._texts: dict[str, frozenset[str]] = {}
        for claim in claims:
            self.add(claim.text)

    def add(self, text: str) -> None:
        self._texts[text] = frozenset(terms(text))

    def covers(self, text: str) -> bool:
        own = terms(text)
        likely = (old for old, theirs in self._texts.items() if share(own, theirs) >= _COVERED)
        return any(not differences(text, old) for old in likely)

    def is_like(self, text: str) -> bool:
        own = terms(text)
        return any(overlap(own, theirs) >= _REPEAT for theirs in self._texts.values())


def _own(
    material: Material, said: _Said, free: Collection[Place], fixed: Collection[Place]
) -> Iterator[Proposal]:
    """A sentence that a later source repeats gains its citation, and so outlives either."""
    title, statements = material.subject.title, dict[str, Proposal]()
    dates = {one.context.date for each in material.own for one in each}
    count = len(free) + len(fixed)
    for number, extracts in enumerate(material.own):
        chosen = [one for one in _substance(extracts) if _key(one) not in fixed]
        new = []
        for one in filter(material.usable, chosen):
            wording = _wording(one.quotes[0].text if one.form else one.text)
            if first := statements.get(wording):
                paths = {quote.path for quote in first.quotes}
                if one.path not in paths and len(paths) < MOST_CITED and not one.form:
                    statements[wording] = replace(first, quotes=(*first.quotes, *one.quotes))
                continue
            is_there = _key(one) in free
            is_told = number and not (one.form or one.mark) and said.covers(one.text)
            if is_there or not (is_told or count >= MOST_OWN):
                label = sections.own_label(one, len(dates - {None}) > 1)
                statements[wording] = one.statement(sections.own_heading(one, title), label)
                count += not is_there
                new.append(one.text)
        for text in new:
            said.add(text)
    return iter(statements.values())


def _substance(extracts: Sequence[Extract]) -> Sequence[Extract]:
    """Whole paragraphs, lists and tables, in turn from each section."""
    if len(extracts) <= WHOLE:
        return extracts
    parts: dict[tuple[str, ...], list[list[Extract]]] = {}
    # A short list before its first sentence gives a long source's contents or aims.
    opening = enumerate(extracts[:_MOST_AIMS])
    first = next((at for at, one in opening if not (one.mark or one.leads_in)), 0)
    first *= extracts[first].context.headings == extracts[0].context.headings
    for _, group in groupby(extracts[first:], lambda one: one.block):
        block = list(group)
        section = parts.setdefault(block[0].context.headings, [])
        if section and section[-1][-1].leads_in:
            section[-1] += block
        else:
            section.append(block)
    chosen: list[Extract] = []
    for blocks in zip_longest(*(parts[key] for key in sorted(parts, key=len)), fillvalue=()):
        for each in blocks:
            # A list is taken whole or not at all. Prose may stop after any sentence.
            is_list = any(one.mark or one.form for one in each)
            taken = each if is_list else [one for one in each[:6] if not one.leads_in]
            chosen += taken if len(chosen) + len(taken) <= MOST_OF_A_LONG_ONE else ()
    return sorted(chosen, key=lambda one: one.start)


def _chosen(
    pool: Sequence[ScoredExtract],
    room: int,
    said: _Said,
    free: Collection[Place],
    lead: ScoredExtract | None,
) -> list[ScoredExtract]:
    """No more leave than come, so a claim leaves only for a better one."""
    there = {one.place for one in pool if _key(one.extract) in free}
    latest = max((one.extract.context.date or "" for one in pool), default="")
    left = [one for one in pool if one.place in there or one.tells >= _TELLING_OF_FEW]
    taken, chosen = Counter[str](), list[ScoredExtract]()
    if lead:
        said.add(lead.extract.text)

    def tells(one: ScoredExtract) -> float:
        return one.tells * (_LATEST if one.extract.context.date == latest else 1)

    def value(one: ScoredExtract) -> tuple[float, tuple[str, int]]:
        weight = _STANDING if one.place in there else 1
        return -tells(one) * weight * _SAME_SOURCE ** taken[one.extract.path], one.place

    while left and len(chosen) < max(room - bool(lead), len(there)):
        left.remove(best := min(left, key=value))
        is_wanted = tells(best) >= TELLING or len(chosen) < _FEW
        if best.place in there or (is_wanted and not said.is_like(best.extract.text)):
            chosen.append(best)
            said.add(best.extract.text)
            taken[best.extract.path] += 1
    return chosen


def _placed(
    material: Material, lead: ScoredExtract | None, chosen: Sequence[ScoredExtract], chinese: bool
) -> Iterator[Proposal]:
    """What is undated in the sources' order, and then the latest first."""
    ordered = sorted(chosen, key=lambda one: (_numbered(one.extract.path), one.extract.start))
    dated = [one for one in ordered if one.extract.context.date]
    dated.sort(key=lambda one: one.extract.context.date or "", reverse=True)
    if lead:
        # What a thing is holds anywhere. All else is somebody's, and of some time.
        is_general = lead.defines >= DEFINES_ALONE and not sections.has_figure(lead.extract)
        label = (
            lead.extract.context.speaker if is_general else material.sections.label(lead.extract)
        )
        yield replace(lead.extract, mark="").statement(label=label)
    for one in (*(one for one in ordered if not one.extract.context.date), *dated):
        heading = material.sections.heading(one.extract, chinese)
        for extract in (one.extract, *filter(material.usable, filter(None, [one.reply]))):
            label = material.sections.label(extract, heading)
            yield replace(extract, mark="").statement(heading, label)


def _numbered(path: str) -> str:
    """Chapter 2 comes before chapter 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), path)

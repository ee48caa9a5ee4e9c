"""What the author of an article is given: its subject's numbered passages, and its words so far."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

import msgspec

from rawikid.models.chat.size import head, tokens_in
from rawikid.models.chat.tools import as_data
from rawikid.text.markdown.escapes import one_line
from rawikid.text.plain import squeezed
from rawikid.text.secrets import has_secret
from rawikid.wiki.article.article import Article, ClaimBlock
from rawikid.wiki.check.quotations import Quote
from rawikid.wiki.compilers.builtin.evidence import SubjectEvidence
from rawikid.wiki.compilers.builtin.extracts import Extract
from rawikid.wiki.compilers.builtin.gathering import Gathering
from rawikid.wiki.compilers.builtin.writing import Writing
from rawikid.wiki.editor.composition import is_replaceable, is_worded
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.plan import Matcher, Subject

# A passage's number and its share of the labels.
_OVERHEAD_TOKENS = 8
# How many extracts away from a piece of evidence its context is looked for.
_REACH = 20


class Brief(msgspec.Struct, frozen=True):
    """The reply takes the place of the claims `replacing`."""

    subject: Subject
    pool: SubjectEvidence
    title: str
    passages: dict[int, Extract]
    replacing: frozenset[str]
    text: str


def brief_of(
    editor: Editor,
    gathering: Gathering,
    writing: Writing,
    subject: Subject,
    pool: SubjectEvidence,
    room: int,
    first: int = 1,
) -> Brief:
    """In about `room` tokens. Its passages are numbered from `first`."""
    entry = writing.article_of(subject)
    article = editor.read(entry.path) if entry else None
    claims = [one for one in article.claims if one.status != "outdated"] if article else []
    free = [one for one in claims if article and _is_free(editor, article, one)]
    fixed = [one for one in claims if one not in free]
    worded = [one for one in free if article and is_worded(article, one)]
    taken = {squeezed(cited.quote) for one in fixed for cited in one.citations if not one.by_person}
    cited = {one.id: list(_cited(editor, gathering, one)) for one in worded}
    staying = head("\n".join(one_line(one.text) for one in fixed), room // 6)
    left = room - tokens_in(staying) - sum(tokens_in(one.text) for one in worded)
    if left < room // 3:  # the passages matter more
        left, worded = room - tokens_in(staying), []
    chosen: dict[tuple[str, int], Extract] = {}
    had = [one for each in cited.values() for one in each]
    for one in _by_worth(editor, gathering, subject, pool, had):
        cost = tokens_in(said := _said(one)) + _OVERHEAD_TOKENS
        is_new = (one.path, one.start) not in chosen and squeezed(one.quotes[0].text) not in taken
        usable = is_new and cost <= left and not has_secret(said) and one.form != "code"
        if usable and writing.is_usable(subject, entry.path if entry else "", one):
            chosen[one.path, one.start], left = one, left - cost
    order = sorted(chosen, key=lambda place: (chosen[place].context.date or "", place))
    passages = {number: chosen[place] for number, place in enumerate(order, first)}
    title = entry.title if entry else subject.title
    others = [one for one in (subject.title, *subject.aliases) if one != title]
    parts = [f"Also called: {', '.join(others)}"] * bool(others)
    parts.append(listed(passages))
    if worded:
        numbers = {place: number for number, place in enumerate(order, first)}
        parts.append("The article so far:\n" + "\n".join(_so_far(worded, cited, numbers)))
    if staying:
        parts.append(f"These stay in the article. Do not repeat them:\n{staying}")
    text = as_data("\n\n".join([f"# {title}", *parts]))
    return Brief(subject, pool, title, passages, frozenset(one.id for one in free), text)


def listed(passages: dict[int, Extract]) -> str:
    lines = []
    for label, group in groupby(passages.items(), lambda item: item[1].context.label):
        lines += [
            f"From {one_line(label)}:",
            *(f"[{number}] {_said(one)}" for number, one in group),
        ]
    return "\n".join(lines)


def _said(extract: Extract) -> str:
    rows = [quote.text for quote in extract.quotes] * bool(extract.form)
    return "\n".join([one_line(extract.text), *rows])


def _is_free(editor: Editor, article: Article, claim: ClaimBlock) -> bool:
    """An assistant acts on a person's request, so it may rewrite what was merged or asked for."""
    author = editor.session.origin.author
    is_plain = claim.status != "disputed" and not _is_code(article, claim)
    return is_plain and is_replaceable(article, claim, author, overrules=author == "assistant")


def _is_code(article: Article, claim: ClaimBlock) -> bool:
    """No reply can hold a block of code, so it stays."""
    return bool(claim.body) and article.blocks[claim.block + 1].text.startswith("```")


def _cited(editor: Editor, gathering: Gathering, claim: ClaimBlock) -> Iterator[Extract]:
    for citation in claim.citations:
        for ground in editor.sources.grounds([citation]):
            start = ground.sentences[0].start
            extracts = gathering.extracts(editor, citation.path)
            same = (
                one for one in extracts if squeezed(one.quotes[0].text) == squeezed(ground.quote)
            )
            quotes = (Quote(ground.quote, citation.path, start),)
            yield next(same, None) or Extract(ground.text, quotes, ground.context, start)


def _by_worth(
    editor: Editor,
    gathering: Gathering,
    subject: Subject,
    pool: SubjectEvidence,
    cited: Sequence[Extract],
) -> Iterator[Extract]:
    """What is cited now, its own sources, the evidence, and then its paragraphs and sections."""
    evidence = sorted(pool.evidence, key=lambda one: -one.tells)
    defining = sorted(evidence, key=lambda one: -one.defines)[:1]
    yield from cited
    own = [gathering.extracts(editor, path) for path in subject.main_sources]
    # Of long sources, the opening of each paragraph comes before the rest of any.
    yield from (one for each in own for one in each if one.opens_block)
    yield from (one for each in own for one in each)
    yield from (each for one in (*defining, *evidence) for each in (one.extract, one.reply) if each)
    matcher = Matcher(dict.fromkeys(subject.names, ""))
    heads = cache(lambda heading: bool(matcher.find(heading)))
    beside: list[tuple[float, int, Extract]] = []
    for rank, one in enumerate(each.extract for each in evidence):
        extracts = gathering.extracts(editor, one.path)
        at = bisect_left(extracts, one.start, key=lambda each: each.start)
        is_headed = any(map(heads, one.context.headings[-1:]))
        for place in range(max(0, at - _REACH), min(at + _REACH, len(extracts))):
            other = extracts[place]
            if other.block == one.block or (is_headed and other.context == one.context):
                beside.append((abs(place - at - 0.25), rank, other))
    yield from (one for *_, one in sorted(beside, key=lambda item: item[:2]))


def _so_far(
    claims: Sequence[ClaimBlock],
    cited: dict[str, list[Extract]],
    numbers: dict[tuple[str, int], int],
) -> Iterator[str]:
    for heading, group in groupby(claims, lambda one: one.heading):
        yield from [f"## {heading}"] * bool(heading)
        for one in group:
            places = ((each.path, each.start) for each in cited[one.id])
            marks = "".join(f"[{numbers[place]}]" for place in places if place in numbers)
            yield f"{one_line(one.text)} {marks}"

"""The tables, steps and code that are the substance of a source."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from rawikid.sources.document import Document
from rawikid.text import lexicon
from rawikid.text.markdown.paragraphs import Paragraph, markdown_parts
from rawikid.text.sentences import sentence_spans
from rawikid.text.terms import share, terms
from rawikid.text.wording import CODE_SPAN, as_read, is_unspaced, length
from rawikid.wiki.check.claims import LONGEST_QUOTATION
from rawikid.wiki.check.quotations import Quote, Statement

# A source with fewer passages than this has its substance elsewhere, and gives more excerpts.
LITTLE_PROSE = 8
MOST = 2
MOST_WITH_LITTLE_PROSE = 8
MOST_LINES = 25
# A shorter line, such as "For example:", tells less of what follows than the heading does.
FEWEST_CAPTION_WORDS = 4
MOST_CAPTION_WORDS = 45

_LEANING = lexicon.pattern("leaning")
_BACK_MATTER = lexicon.pattern("back_matter")
_WALKTHROUGH = lexicon.pattern("walkthrough")
_OUTPUT = lexicon.pattern("output")
_LINK = re.compile(r"\]\(")

Form = Literal["table", "steps", "code"]


class Excerpt(msgspec.Struct, frozen=True):
    """`lead` is the line or the heading above it, which gives its `caption`."""

    form: Form
    caption: str
    lead: Quote
    body: Quote
    headings: tuple[str, ...]

    @property
    def end(self) -> int:
        return self.body.near + len(self.body.text)

    def statement(self, heading: str) -> Statement:
        return Statement(self.caption, (self.lead, self.body), heading, excerpt=self.form)


def excerpts_of(document: Document, title: str, passages: int) -> list[Excerpt]:
    """Whole ones only: a table that is cut short would mislead."""
    if not document.markdown or document.tabular:
        return []
    little, named = passages < LITTLE_PROSE, terms(title)

    def worth(one: Excerpt) -> float:
        about = share(named, terms(one.caption + " " + one.body.text[:300]))
        shown = any(map(_WALKTHROUGH.search, one.headings[1:]))
        return (one.form != "code") + about - 0.5 * shown - one.body.near / len(document.text)

    found = {one.body.text: one for one in _excerpts(document)}.values()
    best = sorted((one for one in found if little or worth(one) > 0.3), key=worth, reverse=True)
    # A heading cannot be the caption of two.
    distinct = list({one.caption: one for one in reversed(best)}.values())[::-1]
    kept = sorted(distinct, key=best.index)[: MOST_WITH_LITTLE_PROSE if little else MOST]
    return sorted(kept, key=lambda one: one.end)


def _excerpts(document: Document) -> Iterator[Excerpt]:
    parts, at = list(markdown_parts(document.text)), 0
    while at < len(parts):
        form, count = _form_at(parts, at)
        first, last, above = parts[at], parts[at + count - 1], parts[at - 1] if at else None
        at += count
        if not form or any(map(_BACK_MATTER.match, first.headings)):
            continue
        start = first.offset + len(first.text) - len(first.text.lstrip())
        body = document.text[start : last.offset + len(last.text.rstrip())]
        if form == "code" and first.form == "prose":
            start, body = start + 1, body[1:-1]
        if len(body) > LONGEST_QUOTATION or body.count("\n") > MOST_LINES * (1 + (form == "steps")):
            continue
        if _is_readable(form, body) and (lead := _lead(document, above, first)):
            caption = as_read(lead.text, markdown=True).rstrip(":：.。 ")
            colon = "：" if is_unspaced(caption) else ":"
            yield Excerpt(form, caption + colon, lead, Quote(body, near=start), first.headings)


def _form_at(parts: Sequence[Paragraph], at: int) -> tuple[Form | None, int]:
    """What starts at a part, and how many parts it has."""
    part = parts[at]
    if part.numbered:
        end = next((n for n in range(at, len(parts)) if not _goes_on(parts[n], part)), len(parts))
        flat = all(
            one.form == "prose" and one.depth == 1 and not one.aside for one in parts[at:end]
        )
        return "steps" if flat and end - at > 2 else None, max(end - at, 1)
    if part.depth or part.aside:
        return None, 1
    if part.form == "code" or CODE_SPAN.fullmatch(part.text.strip()):
        return "code", 1
    return "table" if part.form == "table" and part.text.count("\n") > 2 else None, 1


def _goes_on(part: Paragraph, first: Paragraph) -> bool:
    return part.numbered and part.headings == first.headings


def _is_readable(form: Form, body: str) -> bool:
    """A list of links is navigation, and markup in cells would be left as litter."""
    if form == "code":
        return len(body.strip()) > 3 and not body.startswith("`")
    litter = re.search(r"<(?!br)\w+[^<>]*>|!\[|\{\{", CODE_SPAN.sub("", body))
    return not litter and len(_LINK.findall(body)) * 2 <= body.count("\n") + 1


def _lead(document: Document, above: Paragraph | None, first: Paragraph) -> Quote | None:
    if above and above.headings == first.headings:
        spans = list(sentence_spans(above.text)) if above.form == "prose" else []
        start, end = (above.offset + place for place in spans[-1]) if spans else (0, 0)
        line = as_read(document.text[start:end], markdown=True)
        if _OUTPUT.search(line) or (above.form == "code" and first.form == "code"):
            return None
        telling = FEWEST_CAPTION_WORDS <= length(line) <= MOST_CAPTION_WORDS or above.depth
        if line.endswith((":", "：")) and telling and not _LEANING.match(line):
            return Quote(document.text[start:end], near=start)
    heading = first.headings[-1] if first.headings else ""
    start = document.text.rfind(f"# {heading}", 0, first.offset)
    return Quote(heading, near=start) if len(heading.encode()) > 3 and start >= 0 else None

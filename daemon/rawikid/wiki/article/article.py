"""An article as compilers read it: its title, sections, claims and citations."""

import hashlib
import re
import unicodedata
from collections.abc import Container, Iterator, Sequence
from itertools import islice, takewhile
from typing import Literal

import msgspec
from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.text.markdown import inline
from rawikid.text.markdown.blocks import Block, Blocks, Kind, first_lines, render
from rawikid.text.markdown.escapes import one_line
from rawikid.text.markdown.front_matter import split_front_matter, strings_in
from rawikid.text.markdown.paragraphs import TABLE_RULE
from rawikid.text.plain import squeezed
from rawikid.text.secrets import has_secret
from rawikid.wiki.article import forms, labels, places
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.errors import Refusal

Status = Literal["current", "disputed", "outdated", "unverified"]

# Only earlier releases wrote digests and series.
SUBJECT, DIGEST, SERIES = KINDS = ("subject", "digest", "series")
DATE_KEYS = ("updated", "last_updated", "modified", "date", "created")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_UPDATED = re.compile(r"Updated:[\s>]*(\d{4}-\d\d-\d\d)")
PROSE = (Kind.PARAGRAPH, Kind.ITEM, Kind.QUOTE)
_RELATED = re.compile(
    r"see also|related( \w+)?|(相关|关联|相關)(主题|页面|条目|概念|链接)页?|另见|参见",
    re.IGNORECASE,
)
_SOURCES = re.compile(
    r"sources?|references|(来源|源|原始)(文档|资料)?|参考(资料|文档)", re.IGNORECASE
)


class ClaimBlock(msgspec.Struct, frozen=True, gc=False):
    """A block of prose. A person's may have no citations.

    `against` is the claim that this one disputes. `block` and `mark` are the places, among the
    article's blocks, of the claim and of its outdated mark. One that ends in a colon takes in the
    `body` blocks of the table, list or code below it. Its `label` stands before its text.
    One that is `unverified` ends in that mark, and has that status unless it has another.
    """

    id: str
    article: str
    text: str
    heading: str
    citations: tuple[Footnote, ...]
    status: Status
    by_person: bool
    line: int
    end_line: int
    against: str | None = None
    block: int = 0
    mark: int | None = None
    body: int = 0
    label: str = ""
    unverified: bool = False

    @property
    def date(self) -> str:
        return found[0] if (found := _DATE.match(self.label)) else ""

    @property
    def end(self) -> int:
        """The place of its last block."""
        return self.block + self.body + self.unverified

    @property
    def sources(self) -> set[str]:
        return {citation.path for citation in self.citations}

    @property
    def has_secret(self) -> bool:
        return any(map(has_secret, {self.text, *(one.quote for one in self.citations)}))


class Section(msgspec.Struct, frozen=True, gc=False):
    """A heading and its place among the blocks. `role` tells lists of links from content."""

    heading: str
    block: int
    line: int
    role: Literal["title", "content", "related", "sources"]


class Article(msgspec.Struct, frozen=True):
    """A parsed article.

    `citations` are all the footnotes that quote a source, by label.
    """

    path: str
    title: str
    blocks: Blocks
    sections: tuple[Section, ...]
    claims: tuple[ClaimBlock, ...]
    citations: dict[str, Footnote]
    front_matter: dict[str, object]
    namesakes: labels.Namesakes = {}

    @property
    def text(self) -> str:
        return render(self.blocks)

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(section.heading for section in self.sections if section.role == "content")

    @property
    def kind(self) -> str:
        """One of `KINDS` if the built-in compiler composes it, and otherwise empty."""
        kind = self.front_matter.get("type")
        return kind if isinstance(kind, str) and kind in KINDS else ""

    def find(self, id: str) -> ClaimBlock | None:
        return next((claim for claim in self.claims if claim.id == id), None)

    def claim(self, id: str) -> ClaimBlock:
        if found := self.find(id):
            return found
        raise Refusal("missing", f"{self.path} has no claim {id!r}. Read the article again.")


def is_empty(article: Article) -> bool:
    """Whether an article has no claim, and nothing of a person's."""
    return bool(article.blocks) and not article.claims and all(one.own for one in article.blocks)


def claim_id(text: str) -> str:
    """The same for the same words, wherever they stand and whatever they cite."""
    words = squeezed(unicodedata.normalize("NFC", text))
    return hashlib.blake2b(words.encode(), digest_size=4).hexdigest()


def read_article(layout: Layout, path: str, blocks: Blocks, alone: Container[str] = ()) -> Article:
    """The claims that are `alone` dispute nothing, since what they stood under was deleted."""
    lines = first_lines(blocks)
    citations: dict[str, Footnote] = {}
    for block, line in zip(blocks, lines, strict=True):
        if block.kind is Kind.FOOTNOTE and (one := forms.read_footnote(layout, path, block, line)):
            citations.setdefault(one.label, one)
    has_front_matter = bool(blocks) and blocks[0].kind is Kind.FRONT_MATTER
    front_matter = split_front_matter(blocks[0].text)[0] if has_front_matter else {}
    sections = tuple(_sections(blocks, lines))
    titles = [front_matter.get("title"), *(one.heading for one in sections if one.role == "title")]
    title = next((one for one in titles if one and isinstance(one, str)), places.stem_of(path))
    namesakes = {
        label: {at: forms.read_footnote(layout, path, blocks[at], lines[at]) for at in footnotes}
        for label, footnotes in labels.repeated(blocks).items()
    }
    article = Article(path, title, blocks, sections, (), citations, front_matter, namesakes)
    return replace(article, claims=_with_disputes(_claims(article, lines, alone)))


def citations_of(block: Block, article: Article) -> tuple[Footnote, ...]:
    def meant(label: str) -> list[Footnote | None]:
        if footnotes := article.namesakes.get(label):
            return [footnotes[at] for at in labels.meant_by(block, article.blocks, footnotes)]
        return [article.citations.get(label)]

    marks = dict.fromkeys(mark[1] for mark in inline.marks(block.text))
    return tuple(one for label in marks for one in meant(label) if one)


def updated_in(blocks: Sequence[Block], front_matter: dict[str, object]) -> str | None:
    for block in blocks[:4]:
        if forms.is_header(block) and (found := _UPDATED.search(block.text)):
            return found[1]
    dates = (_DATE.match(one) for key in DATE_KEYS for one in strings_in(front_matter.get(key)))
    return next((date[0] for date in dates if date), None)


def links_in(block: Block) -> list[inline.InlineLink]:
    return [] if block.kind in (Kind.VERBATIM, Kind.FRONT_MATTER) else inline.links(block.text)


def role_of(heading: str) -> Literal["content", "related", "sources"]:
    if _RELATED.fullmatch(heading):
        return "related"
    return "sources" if _SOURCES.fullmatch(heading) else "content"


def _sections(blocks: Blocks, lines: list[int]) -> Iterator[Section]:
    first = True
    for index, block in enumerate(blocks):
        if block.kind is Kind.HEADING:
            level, text = forms.read_heading(block)
            is_title = first and level == 1
            yield Section(text, index, lines[index], "title" if is_title else role_of(text))
            first = False


def _claims(article: Article, lines: list[int], alone: Container[str]) -> list[ClaimBlock]:
    path, blocks = article.path, article.blocks
    starts = {section.block: section for section in article.sections}
    claims: list[ClaimBlock] = []
    section: Section | None = None
    last_end, disputable = -1, None
    for index, block in enumerate(blocks):
        if index in starts:
            section, disputable = starts[index], None
        if block.kind is Kind.FOOTNOTE and section and section.role != "content":
            # What a person types at the end of the file is no part of the list above it.
            section = None
        if block.kind not in PROSE or index < last_end or _is_no_claim(block):
            continue
        status = forms.status_of(block)
        if status == "outdated":
            if last_end == index and claims and not _has_strayed(block, blocks[claims[-1].block]):
                claims[-1] = replace(claims[-1], status="outdated", mark=index)
            continue
        if status == "unverified":
            if last_end == index and claims and not claims[-1].unverified:
                last_end, claims[-1] = index + 1, _doubted(claims[-1], block)
            continue
        whole = blocks[index : index + 1 + body_length(blocks, index)]
        cited = tuple(dict.fromkeys(one for each in whole for one in citations_of(each, article)))
        in_list = section is not None and section.role in ("related", "sources")
        prose = forms.prose_of(block)
        label, prose = forms.split_label(prose) if cited else ("", prose)
        text = "" if in_list and not cited else claim_text(prose, whole[1:])
        if not text:
            continue
        heading = section.heading if section and section.role != "title" else ""
        last_end = index + len(whole)
        extent = (lines[index], lines[last_end - 1] + whole[-1].text.count("\n"))
        status = None if (id := claim_id(text)) in alone else status
        against = (_anchored(block, claims) or disputable) if status else None
        state: Status = "disputed" if status else "current"
        by_person = not all(one.own for one in whole)
        claim = ClaimBlock(
            id, path, text, heading, cited, state, by_person, *extent, against, index
        )
        claims.append(replace(claim, body=len(whole) - 1, label=label))
        disputable = disputable if status else id
    return claims


def _anchored(side: Block, above: Sequence[ClaimBlock]) -> str | None:
    """The claim that the editor set a side against, whatever has come between the two."""
    anchors = set(side.origin.against)
    return next((c.id for c in above if anchors and c.id in anchors and not c.against), None)


def _has_strayed(mark: Block, above: Block) -> bool:
    """A mark that gives no reason tells of a lost quotation, so it is not about an uncited line."""
    return mark.own and not above.own and "[^" not in mark.text + above.text


def _doubted(claim: ClaimBlock, mark: Block) -> ClaimBlock:
    status: Status = "unverified" if claim.status == "current" else claim.status
    return replace(claim, unverified=True, status=status, by_person=claim.by_person or not mark.own)


def _is_no_claim(block: Block) -> bool:
    return forms.is_header(block) or forms.tally_in(block) > 0 or _is_only_links(block)


def _is_only_links(block: Block) -> bool:
    """Such as the rest of a header, which a tool has wrapped."""
    links = links_in(block) if block.kind is Kind.PARAGRAPH and block.text[0] == "[" else ()
    if not links:
        return _is_lone_link(block)
    ends = [0, *(one.end for one in links)]
    starts = [*(one.start for one in links), len(block.text)]
    return not any(block.text[a:b].strip("; \r\n") for a, b in zip(ends, starts, strict=True))


def is_listed_link(block: Block) -> bool:
    """An item of the editor's that is one link and no more, wherever a merge has left it."""
    return block.own and _is_lone_link(block)


def _is_lone_link(block: Block) -> bool:
    return block.kind is Kind.ITEM and any(
        is_only_link(block, link) for link in links_in(block)[:1]
    )


def is_only_link(block: Block, link: inline.InlineLink) -> bool:
    """Whether a block is a list's item with this link and no more."""
    before, after = block.text[: link.start], block.text[link.end :]
    return block.kind is Kind.ITEM and len(before.split()) == 1 and not after.strip()


def claim_text(markdown: str, body: Sequence[Block] = ()) -> str:
    """What a reader sees of a claim, on one line."""
    parts = [inline.plain(markdown)]
    for block in body:
        if block.kind is Kind.VERBATIM:
            parts += block.text.splitlines()[1:-1]
        elif not TABLE_RULE.match(block.text):
            parts.append(inline.plain(forms.prose_of(block)))
    return one_line(" ".join(parts))


def body_length(blocks: Blocks, index: int) -> int:
    """The blocks of the table, list or code that the editor put under a paragraph, if any."""
    following = blocks[index + 1 : index + 2]
    if blocks[index].kind is not Kind.PARAGRAPH or not following:
        return 0
    kind = following[0].kind
    if kind is Kind.VERBATIM:
        body = list(following) if following[0].text.startswith("```") else []
    else:
        rest = islice(blocks, index + 1, None) if kind in (Kind.ROW, Kind.ITEM) else ()
        body = list(takewhile(lambda one: one.kind is kind and not _is_cited_item(one), rest))
    if not body or not any(one.own for one in (blocks[index], *body)):
        return 0
    return len(body) if inline.without_marks(blocks[index].text).endswith((":", "：")) else 0


def _is_cited_item(block: Block) -> bool:
    return block.kind is Kind.ITEM and bool(inline.marks(block.text))


def _with_disputes(claims: list[ClaimBlock]) -> tuple[ClaimBlock, ...]:
    """A dispute is open while two of its sides are not outdated."""
    sides: dict[str, list[int]] = {}
    for index, claim in enumerate(claims):
        if claim.status != "outdated":
            sides.setdefault(claim.against or claim.id, []).append(index)
    for group in sides.values():
        if any(claims[index].against for index in group):
            for index in group:
                alone: Status = "unverified" if claims[index].unverified else "current"
                status = "disputed" if len(group) > 1 else alone
                claims[index] = replace(claims[index], status=status)
    return tuple(claims)

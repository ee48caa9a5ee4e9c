"""Where new blocks go in an article, and the parts of it that follow from its claims."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from rawikid.bases.layout import Layout
from rawikid.text.markdown import escapes, inline
from rawikid.text.markdown.blocks import (
    Block,
    Blocks,
    Kind,
    is_same,
    newline_of,
    rewritten,
    spliced,
)
from rawikid.text.markdown.front_matter import split_front_matter, strings_in
from rawikid.text.plain import folded
from rawikid.text.words import is_unspaced
from rawikid.wiki.article import forms, places
from rawikid.wiki.article.article import is_listed_link, links_in, role_of
from rawikid.wiki.article.style import Style

_PROPERTIES = ("aliases:", "type:")
_ENTRY = re.compile(r"\n(?=\w[^\n:]*+:(?:\s|$))")


def started(title: str, style: Style) -> Blocks:
    """An article with no claims. `tidied` fills in its front matter and header."""
    blocks = [Block(Kind.FRONT_MATTER, "---\n---")] if style.front_matter else []
    blocks.append(forms.heading(1, title))
    if style.header:
        blocks.append(Block(Kind.QUOTE, "> Updated:"))
    if style.sources_heading:
        blocks.append(forms.heading(2, style.sources_heading))
    return spliced((), 0, 0, blocks)


def _headings(blocks: Blocks) -> list[tuple[int, int, str]]:
    """The place, level and text of each heading but the title."""
    found = [
        (index, *forms.read_heading(block))
        for index, block in enumerate(blocks)
        if block.kind is Kind.HEADING
    ]
    return found[1:] if found and found[0][1] == 1 else found


def _section_end(blocks: Blocks, start: int) -> int:
    """The place after the last block of a section, its footnotes aside."""
    later = (i for i in range(start + 1, len(blocks)) if blocks[i].kind is Kind.HEADING)
    return _before_footnotes(blocks, next(later, len(blocks)))


def _before_footnotes(blocks: Blocks, end: int) -> int:
    """What a person has typed below the footnotes stays there, at the end."""
    for index in reversed(range(end)):
        if blocks[index].kind is Kind.HEADING:
            break
        if blocks[index].kind is Kind.FOOTNOTE:
            end = index
    return end


def with_content(blocks: Blocks, heading: str, new: Sequence[Block]) -> Blocks:
    """Add blocks at the end of a section, which is made if need be. "" is the opening one."""
    headings = _headings(blocks)
    if not heading:
        at = _before_footnotes(blocks, headings[0][0] if headings else len(blocks))
        return spliced(blocks, at, at, new)
    for index, _, text in headings:
        if folded(text) == folded(heading):
            at = _section_end(blocks, index)
            return spliced(blocks, at, at, new)
    at = _content_end(blocks)
    return spliced(blocks, at, at, [forms.heading(2, heading), *new])


def _content_end(blocks: Blocks) -> int:
    """The place before the closing lists of links and the footnotes."""
    headings, at = _headings(blocks), len(blocks)
    while headings and role_of(headings[-1][2]) != "content":
        at = headings.pop()[0]
    return _before_footnotes(blocks, at)


def with_tally(blocks: Blocks, tally: Block | None) -> Blocks:
    """The blocks with this count of further sources, or none, at the end of the content."""
    blocks = without(blocks, [i for i, one in enumerate(blocks) if one.own and forms.tally_in(one)])
    if tally is None or any(map(forms.tally_in, blocks)):
        return blocks
    at = _content_end(blocks)
    return spliced(blocks, at, at, [tally])


def with_properties(blocks: Blocks, aliases: Sequence[str], kind: str) -> Blocks:
    """Set the aliases and the type, unless a person wrote the top of the article."""
    if not blocks[0].own:
        return blocks
    present = blocks[0].kind is Kind.FRONT_MATTER
    others = _entries(blocks[0]) if present else []
    lines = _yaml({"aliases": list(aliases), "type": kind}, flow=None)
    lines += [line for line in others if not line.startswith(_PROPERTIES)]
    new = [Block(Kind.FRONT_MATTER, "\n".join(["---", *lines, "---"]))] if lines else []
    return blocks if present and not (lines or _properties(blocks[0])) else _at_top(blocks, new)


def with_aliases(blocks: Blocks, names: Sequence[str], but: str = "") -> Blocks:
    """Add aliases. Whoever wrote the front matter still owns it, and its other keys stay."""
    present = blocks[0].kind is Kind.FRONT_MATTER
    old = strings_in(split_front_matter(blocks[0].text)[0].get("aliases")) if present else []
    new = {folded(name): name for name in reversed([*old, *names]) if folded(name) != folded(but)}
    aliases = [name for name in dict.fromkeys([*old, *names]) if name in new.values()]
    return blocks if aliases == old else _with_property(blocks, "aliases", aliases)


def with_title(blocks: Blocks, title: str) -> Blocks:
    if blocks[0].kind is Kind.FRONT_MATTER and "title" in split_front_matter(blocks[0].text)[0]:
        blocks = _with_property(blocks, "title", title)
    first = next((at for at, block in enumerate(blocks) if block.kind is Kind.HEADING), None)
    if first is None or forms.read_heading(blocks[first])[0] != 1:
        return blocks
    heading = replace(blocks[first], text=forms.heading(1, title).text)
    return (*blocks[:first], heading, *blocks[first + 1 :])


def _with_property(blocks: Blocks, key: str, value: object) -> Blocks:
    entries = _entries(blocks[0]) if blocks[0].kind is Kind.FRONT_MATTER else []
    at = next((at for at, one in enumerate(entries) if one.startswith(f"{key}:")), None)
    entries[at or 0 : 0 if at is None else at + 1] = _yaml({key: value}, flow=None)
    return _at_top(blocks, [Block(Kind.FRONT_MATTER, "\n".join(["---", *entries, "---"]))])


def _at_top(blocks: Blocks, front_matter: list[Block]) -> Blocks:
    present = blocks[0].kind is Kind.FRONT_MATTER
    if present and front_matter:
        return rewritten(blocks, 0, front_matter[0].text)
    return spliced(blocks, 0, present, front_matter)


def _properties(front_matter: Block) -> list[str]:
    return [line for line in _entries(front_matter) if line.startswith(_PROPERTIES)]


def _entries(front_matter: Block) -> list[str]:
    """Each key with its value, which a formatter may have spread over several lines."""
    body = "\n".join(front_matter.text.splitlines()[1:-1])
    return _ENTRY.split(body) if body else []


def without_repeated_keys(blocks: Blocks) -> Blocks:
    """A merge leaves the lines of both sides in the front matter, which is then no valid YAML."""
    if not blocks or not blocks[0].own or blocks[0].kind is not Kind.FRONT_MATTER:
        return blocks
    entries = _entries(blocks[0])
    last = {entry.partition(":")[0]: entry for entry in entries}
    if len(last) == len(entries):
        return blocks
    each = (split_front_matter(f"---\n{entry}\n---\n")[0] for entry in entries)
    names = [name for values in each for name in strings_in(values.get("aliases"))]
    text = "\n".join(["---", *last.values(), "---"]).replace("\n", newline_of(blocks))
    return with_aliases((replace(blocks[0], text=text), *blocks[1:]), names)


def _yaml(values: dict[str, object], flow: bool | None) -> list[str]:
    """The lines of the values that are not empty, or with `flow` off, of all."""
    import yaml

    values = {key: value for key, value in values.items() if value or flow is False}
    flow = flow if any(isinstance(value, list) for value in values.values()) else False
    text = yaml.safe_dump(
        values, allow_unicode=True, sort_keys=False, width=2**20, default_flow_style=flow
    )
    return text.splitlines() if values else []


def with_footnotes(blocks: Blocks, footnotes: Sequence[Block]) -> Blocks:
    after = (index + 1 for index, block in enumerate(blocks) if block.kind is Kind.FOOTNOTE)
    at = max(after, default=len(blocks))
    return spliced(blocks, at, at, footnotes)


def with_related(blocks: Blocks, link: str, style: Style) -> Blocks:
    """Add a link to the list of related articles."""
    lists = [index for index, _, text in _headings(blocks) if role_of(text) == "related"]
    if lists:
        return _with_item(blocks, lists[-1], link)
    at = _before_footnotes(blocks, len(blocks))
    said = " ".join(inline.plain(one.text) for one in blocks if one.kind is Kind.PARAGRAPH)
    heading = style.related_heading or ("参见" if is_unspaced(said) else "See also")
    return spliced(blocks, at, at, [forms.heading(2, heading), item(link)])


def item(markdown: str, like: Block | None = None) -> Block:
    bullet = like.text[0] if like and like.kind is Kind.ITEM and like.text[0] in "*+" else "-"
    return Block(Kind.ITEM, f"{bullet} {markdown}")


def _with_item(blocks: Blocks, section: int, markdown: str) -> Blocks:
    at = _section_end(blocks, section)
    return spliced(blocks, at, at, [item(markdown, blocks[at - 1])])


def without(blocks: Blocks, indexes: Sequence[int]) -> Blocks:
    for index in sorted(set(indexes), reverse=True):
        blocks = spliced(blocks, index, index + 1)
    return blocks


def tidied(
    layout: Layout, path: str, title: str, blocks: Blocks, style: Style, today: str
) -> Blocks:
    """Drop own footnotes and headings that nothing needs, and name the sources and the date."""
    marked = {
        mark[1]
        for block in blocks
        if not (block.own and block.kind is Kind.FOOTNOTE)
        for mark in inline.marks(block.text)
    }
    blocks = _with_links_in_place(blocks, style)
    blocks = without(blocks, _needless_footnotes(blocks, marked))
    footnotes = (block for block in blocks if block.kind is Kind.FOOTNOTE and block.own)
    citations = (forms.read_footnote(layout, path, block, 0) for block in footnotes)
    sources = list(dict.fromkeys(citation.path for citation in citations if citation))
    for index, block in enumerate(blocks):
        if block.own and block.kind is Kind.FRONT_MATTER:
            blocks = rewritten(blocks, index, _front_matter(block, title, sources, style, today))
        elif block.own and forms.is_header(block):
            blocks = rewritten(blocks, index, forms.header(layout, path, sources, today).text)
    tally = next((block for block in blocks if block.own and forms.tally_in(block)), None)
    blocks = with_tally(blocks, None) if tally else blocks
    blocks = _with_sources_listed(layout, path, blocks, sources)
    blocks = without_empty_sections(blocks)
    return with_tally(blocks, tally) if tally else blocks


def _with_links_in_place(blocks: Blocks, style: Style) -> Blocks:
    """To keep both sides of a merge can leave links to related articles among the footnotes."""
    strays, past = [], False
    for index, block in enumerate(blocks):
        past = block.kind is Kind.FOOTNOTE or (past and block.kind is not Kind.HEADING)
        strays += [index] * (past and is_listed_link(block))
    result = without(blocks, strays)
    for stray in (blocks[index] for index in strays):
        if all(block.text != stray.text for block in result):
            result = with_related(result, forms.prose_of(stray), style)
    return result


def without_empty_sections(blocks: Blocks) -> Blocks:
    own = (index for index, _, _ in _headings(blocks) if blocks[index].own)
    return without(blocks, [index for index in own if _is_empty_section(blocks, index)])


def _needless_footnotes(blocks: Blocks, marked: set[str]) -> list[int]:
    first: dict[str, Block] = {}
    return [
        index
        for index, block in enumerate(blocks)
        if block.own and (label := forms.footnote_label(block))
        if label not in marked
        or ((other := first.setdefault(label, block)) is not block and is_same(other, block.text))
    ]


def _is_empty_section(blocks: Blocks, index: int) -> bool:
    after = next((one for one in blocks[index + 1 :] if one.kind is not Kind.FOOTNOTE), None)
    return after is None or (after.kind is Kind.HEADING and forms.read_heading(after)[0] <= 2)


def _front_matter(old: Block, title: str, sources: list[str], style: Style, today: str) -> str:
    lines = _properties(old)
    if style.front_matter or not lines or len(lines) < len(_entries(old)):
        lines += _yaml({"title": title, style.source_key: sources}, flow=False)
        lines.append(f"{style.date_key}: {today}")
    return "\n".join(["---", *lines, "---"])


def _with_sources_listed(layout: Layout, path: str, blocks: Blocks, sources: list[str]) -> Blocks:
    """In an article that lists its sources under a heading, keep the editor's among them."""
    lists = [index for index, _, text in _headings(blocks) if role_of(text) == "sources"]
    if not lists:
        return blocks
    section = lists[-1]
    listed: set[str | None] = set()
    wanted = {
        source: escapes.link(places.name_of(source), places.target_for(layout, path, source))
        for source in sources
    }
    for index in reversed(range(section + 1, _section_end(blocks, section))):
        block = blocks[index]
        named = {places.source_at(layout, path, link.name) for link in links_in(block)}
        if block.own and block.kind is Kind.ITEM and block.text[2:] not in wanted.values():
            blocks = without(blocks, [index])
        else:
            listed |= named
    for source, link in wanted.items():
        if source not in listed:
            blocks = _with_item(blocks, section, link)
    return blocks


def with_block(blocks: Blocks, index: int, new: Block) -> Blocks:
    """The blocks with another text in one, which stays its author's."""
    if new.kind is blocks[index].kind:
        return rewritten(blocks, index, new.text)
    return spliced(blocks, index, index + 1, [replace(new, origin=blocks[index].origin)])


def with_origin(blocks: Blocks, indexes: Iterable[int], **values: Any) -> Blocks:
    """The editor's blocks at these places, with another `author` or `held`."""
    places = set(indexes)
    return tuple(
        replace(one, origin=replace(one.origin, **values)) if one.own and at in places else one
        for at, one in enumerate(blocks)
    )


def held(blocks: Blocks) -> Blocks:
    return with_origin(blocks, range(len(blocks)), held=True)

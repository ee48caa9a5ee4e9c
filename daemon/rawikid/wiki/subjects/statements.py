"""The sentences of a document that say something, and can be read away from their page."""

import re
from collections.abc import Iterator

import msgspec

from rawikid.sources.document import Document
from rawikid.sources.paragraphs import plain_paragraphs, stated_part
from rawikid.text import lexicon
from rawikid.text.markdown.paragraphs import Paragraph, markdown_paragraphs
from rawikid.text.sentences import is_ended, sentence_spans, sentences
from rawikid.text.wording import CODE_SPAN, as_read, is_unspaced, length

# Lengths are in words. Fewer make a label; more are a table or a list that lost its lines.
SHORTEST = 3
LONGEST = 150
# With no full stop, a shorter text is more likely a caption or a name than a sentence.
SHORTEST_UNSTOPPED = 6
# Markup and link targets included, so that no pattern ever runs over a huge text.
LONGEST_QUOTE = 1500
# Formulas, code and rows of figures have a smaller share of letters than this.
LETTERS = 0.5
# In a page with this share of its lines in lists of links, the other items are their labels.
NAVIGATION = 0.4
ERROR_PAGE_WORDS = 120
ERROR_PAGE_CHARS = 3000

_LEANING = lexicon.pattern("leaning")
_POINTING = lexicon.pattern("pointing")
_SENDS_ON = lexicon.pattern("sends_on")
_WALKTHROUGH = lexicon.pattern("walkthrough")
_BOILERPLATE = lexicon.pattern("boilerplate")
_ERROR = lexicon.pattern("error")
_BACK_MATTER = lexicon.pattern("back_matter")
_REFERENCE = lexicon.pattern("reference")
_STOP_WORDS = lexicon.words("stop")
_NOT_PROSE = re.compile(
    r"\$\$|\\[a-z]{2,}[{ _^]|\{\{|\}\}|[∑∫∏√∂∈∀]|\s\|\s|</?\w+>"
    r"|[;{]\s*\}|\w\(\);|\ufffd|(?:=[^=]*){3}"
)
_NO_LETTER = re.compile(r"[^A-Za-z \x80-\U0010ffff]")
_LABEL = re.compile(r"\s*\*\*([^*]{1,160})\*\*")
_LINK_ALONE = re.compile(r"\W*\[[^\[\]]*\]\([^()]*\)\W*")
_LINK_ITEM = re.compile(r"^[ \t]*+[-*+] \[[^\n\[\]]{1,200}\]\([^\n()]{1,500}\)$", re.MULTILINE)
_NUMBERING = re.compile(
    r"^(?:\d{1,2}(?:\.\d{1,2})+\.?\s|\d{1,2}\s(?=[A-Z][a-z])|\d{1,2}[.、)](?!\d)|[IVX]{1,4}\.\s"
    r"|[一二三四五六七八九十]{1,3}、"
    r"|第\s?[一二三四五六七八九十\d]{1,3}\s?[章节節步][:：.]?|(?:步骤|Step) ?\d{1,2}[:：.])\s*"
)
_PAIRS = tuple(zip("(（“「《[", ")）”」》]", strict=True))


class Sentence(msgspec.Struct, frozen=True):
    """`text` is the sentence as it reads; `quote` is the document from `offset` to `end`.

    One that `leans` opens with a word such as "it" or "however", and needs the one before it.
    """

    text: str
    quote: str
    offset: int
    end: int
    headings: tuple[str, ...] = ()
    leans: bool = False
    place: int = 0  # among the sentences of its paragraph, from 0
    depth: int = 0  # of lists
    numbered: bool = False  # in a numbered list
    stopped: bool = True
    aside: bool = False  # in a note, an example or a walk through steps
    label: str = ""  # the words in bold that open its item or paragraph


def is_error_page(document: Document) -> bool:
    """Whether this is what a server sent in place of the page. A manual of errors is longer."""
    text = document.text.strip()
    if len(text) > ERROR_PAGE_CHARS:
        return False
    lines = [line.strip("#* ") for line in text.split("\n") if line.strip()]
    opening = [document.title, *lines[:1], *sentences(" ".join(lines[1:]))[:1]]
    return any(_ERROR.search(one) for one in opening) and length(text) <= ERROR_PAGE_WORDS


def statements(document: Document) -> Iterator[Sentence]:
    if document.tabular:
        return
    if document.markdown:
        paragraphs = markdown_paragraphs(document.text)
    else:
        paragraphs = plain_paragraphs(document)
    navigation = len(_LINK_ITEM.findall(document.text)) > NAVIGATION * document.text.count("\n")
    label = ""
    for paragraph in paragraphs:
        if not (paragraph.depth and paragraph.aside):
            bold = _LABEL.match(paragraph.text)
            label = as_read(bold[1], markdown=True) if bold else ""
        if navigation and not is_ended(paragraph.text):
            continue
        headings = tuple(_NUMBERING.sub("", heading) for heading in paragraph.headings)
        if not any(map(_BACK_MATTER.match, headings)):
            yield from _statements_in(paragraph, headings, label, document)


def _statements_in(
    paragraph: Paragraph, headings: tuple[str, ...], label: str, document: Document
) -> Iterator[Sentence]:
    base, text = stated_part(paragraph)
    if len(text) < LONGEST_QUOTE and _is_reference(text, paragraph.depth):
        return
    for place, (start, end) in enumerate(sentence_spans(text)):
        if end - start > LONGEST_QUOTE or _LINK_ALONE.fullmatch(text, start, end):
            continue
        if _SENDS_ON.search(text[start:end]):
            continue
        wording = as_read(text[start:end], document.markdown)
        stopped = is_ended(wording)
        # On a page, a line with no full stop is a caption or a footer unless it is an item.
        whole = stopped or paragraph.depth > 0 or not document.pages
        if whole and _is_whole(wording, stopped) and _says_something(wording):
            yield Sentence(
                text=wording,
                quote=document.text[base + start : base + end],
                offset=base + start,
                end=base + end,
                headings=headings,
                leans=_LEANING.match(wording) is not None,
                place=place,
                depth=paragraph.depth,
                numbered=paragraph.numbered,
                stopped=stopped,
                aside=paragraph.aside or any(map(_WALKTHROUGH.search, paragraph.headings[1:])),
                label=label,
            )


def _is_reference(text: str, depth: int) -> bool:
    marks = len(_REFERENCE.findall(text.lstrip()))
    return marks > 0 and (depth > 0 or marks * 40 > length(text))


def _is_whole(text: str, stopped: bool) -> bool:
    words = length(text)
    if not SHORTEST <= words <= LONGEST or text.rstrip("\"'”’)）").endswith(("?", "？", "؟")):
        return False
    prose = CODE_SPAN.sub("X", text)
    if any(prose.count(opening) != prose.count(closing) for opening, closing in _PAIRS):
        return False
    if not (prose[0].isalnum() or prose[0] in "\"'“‘「《$€£¥¡") or "`" in prose:
        return False
    unspaced = is_unspaced(prose)
    first = prose.partition(" ")[0]
    if not unspaced and first.isalpha() and first.islower():
        return False
    if stopped:
        return True
    if words < SHORTEST_UNSTOPPED or not (prose[-1].isalnum() or prose[-1] in '%)）”"'):
        return False
    return unspaced or sum(word in _STOP_WORDS for word in prose.split()) >= 1


def _says_something(text: str) -> bool:
    prose = CODE_SPAN.sub("X", text)
    if _NOT_PROSE.search(prose) or _POINTING.search(prose) or _BOILERPLATE.search(prose):
        return False
    # Vowel signs of Indic scripts are no letters to Python, so count what is plainly not one.
    others = len(_NO_LETTER.findall(prose))
    if others > (1 - LETTERS) * len(prose) or length(prose) < SHORTEST:
        return False
    if is_unspaced(prose):
        return True
    # Names, addresses and titles have capitals all through.
    return any(not word[0].isupper() and word[0].isalpha() for word in prose.split())

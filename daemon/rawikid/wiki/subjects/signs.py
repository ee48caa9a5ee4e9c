"""The names that a source itself marks out, and the pairs of names that it gives for one thing."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from rawikid.sources.document import Document
from rawikid.text import lexicon
from rawikid.text.markdown import inline
from rawikid.text.markdown.front_matter import split_front_matter, strings_in
from rawikid.text.scripts import UNSPACED
from rawikid.text.wording import as_read, is_unspaced
from rawikid.wiki.subjects.statements import Sentence
from rawikid.wiki.subjects.words import LONGEST_KEY, Role, Word, name_key, words_in

# The long form of an acronym is sought this many words before it.
_REACH = 7
# A source that says "also called" counts as this many that only put a name in brackets.
CALLED = 5

_SET_OFF = re.compile(
    r"\*\*([^*\n]{2,60}?)[:：]?\*\*|(?<![\w*])[*_]([^*_\n]{2,60})[*_](?![\w*])"
    r"|《([^《》]{2,40})》|[“「]([^“”「」]{2,30})[”」]"
)
_CALLED = lexicon.pattern("also_called").pattern
_NAME = r"[`\"“_*]?(?P<name>[^()（）,，;；:：。`\"“”*]{2,48}?)[`\"”_*]?\s?"
_BRACKETED = re.compile(rf"`? ?[(（]\s?(?P<called>(?i:{_CALLED}) ?)?{_NAME}[)）,，;；]")
_BETWEEN_COMMAS = re.compile(
    rf"`?[,，] ?(?!called|known)(?P<called>(?i:{_CALLED}) ?){_NAME}(?:[,，;；。]|\.$)"
)
# The number under which a standard or a catalogue has a thing: "RFC 6455".
_DESIGNATION = re.compile(r"[A-Z]{2,}[ -]?\d{2,}")
_KINDS = lexicon.words("kinds")
_HAN = re.compile(f"[{UNSPACED}]")


def marked_names(document: Document, sentences: Sequence[Sentence]) -> set[str]:
    """The keys of its headings, tags, link texts, and terms in bold, italics or quotation marks."""
    names = {document.title, *(tag.rpartition("/")[2] for tag in document.tags)}
    for sentence in sentences:
        names.update(sentence.headings)
        names.update(found[found.lastindex or 0] for found in _SET_OFF.finditer(sentence.quote))
        for link in inline.links(sentence.quote) if document.markdown else ():
            page = link.name.rpartition("/")[2] if link.wikilink else link.label
            names.update([] if link.embed else [as_read(page, markdown=True)])
    return {name_key(name) for name in names if 0 < len(name) <= 2 * LONGEST_KEY}


def declared_aliases(document: Document) -> list[str]:
    """Those of its front matter. Site generators list old addresses under the same key."""
    values = split_front_matter(document.text)[0] if document.markdown else {}
    names = strings_in(values.get("aliases") or values.get("alias"))
    return [name for name in names if "/" not in name and 0 < len(name) <= LONGEST_KEY]


def name_pairs(text: str, words: list[Word]) -> Iterator[tuple[tuple[str, str], int]]:
    """A name and the other one that follows it, both as they are written, and their weight."""
    ends = {word.end: place for place, word in enumerate(words)}
    for found in (*_BRACKETED.finditer(text), *_BETWEEN_COMMAS.finditer(text)):
        last, other = ends.get(found.start()), found["name"].strip()
        if last is None or words[last].role is not Role.CONTENT:
            continue
        if not (designates := _DESIGNATION.fullmatch(other)) and not _is_one_name(other):
            continue
        before = [text[word.start : found.start()] for word in _run_before(words, last)]
        if long := next((one for one in before if abbreviates(other, one)), None):
            yield (long, other), 1
        elif abbreviates(before[0], other):
            yield (before[0], other), 1
        elif found["called"]:
            # "(called steeping)" mostly names all that its sentence has described.
            weight = 1 if found["called"].strip().lower() == "called" else CALLED
            yield from (((one, other), weight) for one in _called(text, words, last, other))
        elif name_key(other) in map(name_key, before[:-1]):
            # "the pour-over kettle (kettle)" says what the text will call it.
            longer = (one for one in _readings(text, words, last) if len(one) > len(other))
            yield from (((one, other), CALLED) for one in longer)
        elif designates or _is_translation(before[0], other):
            yield from (((one, other), 1) for one in _readings(text, words, last))


def _readings(text: str, words: list[Word], last: int) -> list[str]:
    """Where the first name begins is not marked, so the commonest reading will count."""
    run = takewhile(lambda word: word.role is Role.CONTENT, _run_before(words, last))
    names = [text[word.start : words[last].end] for word in run]
    return [one for one in names if is_unspaced(one) == is_unspaced(names[0])]


def _called(text: str, words: list[Word], last: int, other: str) -> list[str]:
    """The readings of a name before "also called", without a word for its kind."""
    run = list(_run_before(words, last))
    if len(run) <= 2 and text.endswith(") ", 0, run[-1].start) and last >= len(run):
        # "Rapid Brew (RB) kettles (also called flash kettles)"
        same_kind = any(word.key in name_key(other) for word in run)
        return _readings(text, words, last - len(run)) if same_kind else []
    return _readings(text, words, last - (len(run) > 1 and run[0].key in _KINDS))


def _run_before(words: list[Word], last: int) -> Iterator[Word]:
    for place in range(last, max(last - _REACH, -1), -1):
        yield words[place]
        if not words[place].joined:
            return


def _is_one_name(text: str) -> bool:
    words = words_in(text)
    if (
        not words
        or len(words) > _REACH
        or not all(word.joined or word.lower == "s" for word in words[1:])
    ):
        return False
    if any(word.lower == "的" for word in words):
        return False
    scripts = {bool(word.tag) for word in words}
    return len(scripts) == 1 and words[0].role is words[-1].role is Role.CONTENT


def _is_translation(one: str, other: str) -> bool:
    return bool(_HAN.search(one)) != bool(_HAN.search(other))


def abbreviates(short: str, long: str) -> bool:
    """Whether an acronym's letters stand in a longer name, in order and at its words' starts."""
    capitals = sum(map(str.isupper, short))
    if " " in short or capitals < 2 or len(short) > 10 or len(long) < 2 * capitals:
        return False
    letters = [one for one in short.removesuffix("s").lower() if one.isalnum()]
    parts = re.split(r"[\s_-]+", long.lower())
    parts = parts[1:] if "_" in long and parts[0][:1] != letters[0] else parts
    rest = iter("".join(parts))
    if not parts[0].startswith(letters[0]) or not all(letter in rest for letter in letters):
        return False
    # Each word but the small ones gives a letter.
    initials = iter(letters)
    return all(part[0] in initials for part in parts if len(part) > 3)

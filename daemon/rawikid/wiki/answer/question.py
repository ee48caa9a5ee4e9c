"""What a question asks for, and what its evidence must therefore hold."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from importlib.resources import files
from itertools import accumulate, groupby, pairwise
from typing import Literal

import msgspec

from rawikid.text import lexicon
from rawikid.text.amounts import amounts_in
from rawikid.text.dates import MONTHS
from rawikid.text.scripts import HAN, script_of
from rawikid.text.spellings import spelled_things
from rawikid.text.terms import WORD, simplified, stem, terms

_TABLES = tomllib.loads(files(__package__).joinpath("asking.toml").read_text("utf-8"))
_HAN = re.compile(f"[{HAN}]")


def _one_script(text: str) -> str:
    """The same for simplified and traditional Chinese."""
    return _HAN.sub(lambda found: simplified(found[0])[:1] or found[0], text)


_KINDS = {kind: re.compile(_one_script(one), re.I) for kind, one in _TABLES["kinds"].items()}
_ASKING = re.compile(_one_script(_TABLES["wording"]["asking"]), re.IGNORECASE)
WORDING = {name: re.compile(one, re.IGNORECASE) for name, one in _TABLES["wording"].items()}

Sense = tuple[str, str]


def _sense_patterns() -> dict[Sense, re.Pattern[str]]:
    groups: dict[str, list[str]] = {}
    for members, group in lexicon.table("contrasts").items():
        groups.setdefault(group, []).append(members.replace(",", "|"))
    return {
        (group, side): re.compile(rf"(?<![a-z_-])(?:{side})s?(?![a-z_-])", re.IGNORECASE)
        for group, sides in (groups | _TABLES["senses"]).items()
        for side in sides
    }


_SENSES = _sense_patterns()
YEAR = re.compile(r"(?<![\d.,#$€£¥-])(?:1[5-9]|20)\d\d(?![\d%]|[.,]\d)")
_QUOTED = re.compile(r"`([^`]+)`|《([^《》]+)》|“([^“”]+)”|\"([^\"]+)\"")
_CODE = re.compile(r"(?<![\w-])-*[A-Za-z][A-Za-z\d]*(?:[_.][A-Za-z\d]{2,})+(?![A-Za-z\d])", re.A)
_LATIN = re.compile(r"[A-Za-z][A-Za-z\d]*(?:-[A-Za-z\d]+)*[#+]*")
_NUMBER = re.compile(r"(?<![\d.,])\d{3,}(?![\d%]|[.,]\d)")
_BEFORE_VERSION = re.compile(r"(?:[A-Z]\w*|version|版本) ?$")
_NO_LAWS = "方算语用做写办想看说无违合非依司执立疗手玩喝泡"  # before 法, as in 方法
_LAW = re.compile(rf"[刑宪]法|.+法典|..+(?:条例|(?<![{_NO_LAWS}])法)")
_IRREGULAR = {
    stem(form): stem(verb) for verb, forms in _TABLES["irregular"].items() for form in forms.split()
}
_RUN = re.compile(rf"([{HAN}]+)|{WORD}")
# Particles, prepositions, conjunctions, pronouns, adverbs, measure words and directions.
_SMALL_TAGS = frozenset("upcrydqf")
_UNITS = frozenset(lexicon.table("units"))
_NO_NAMES = lexicon.words("stop") | {month.lower() for month in MONTHS}
_CONJUNCTION = re.compile(r" (?:and|or|with|vs\.?|versus) |(?<![饱缓温总柔调参])[和与跟]|还是")
_SHARED_OPENING = re.compile(r".*(?:\b(?:of|for|in|to|is|are|was|were)\b|[,，的])")
_SHARED_CLOSE = re.compile(r" (?:in|for|on|at|cost|weigh)\b|[的是有在各?？]|什么|何时|多少|$")


class Mark(msgspec.Struct, frozen=True):
    """Something in a question that no other thing may stand in for.

    A `name` may be translated. A `code`, such as an option's name, is the same in any language.
    """

    kind: Literal["year", "date", "division", "version", "identifier", "code", "name"]
    text: str
    key: str


class Asked(msgspec.Struct, frozen=True):
    """`kind` is a key of asking.toml's `kinds`, or empty. `subject` is the X of "What is X?".

    `counted` are the terms of the X in "how many X". Each of `qualified` is a term that may
    qualify the next, as "black" does "tea". `words` are those outside its marks.
    """

    text: str
    kind: str
    script: str
    terms: tuple[str, ...]
    marks: tuple[Mark, ...]
    senses: dict[Sense, frozenset[str]]
    subject: str
    counted: tuple[str, ...]
    qualified: tuple[tuple[str, str], ...]
    words: tuple[str, ...]


def read_question(text: str) -> Asked:
    text = unicodedata.normalize("NFKC", text)
    folded = _one_script(text)
    kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(folded)), "")
    marks = tuple(dict.fromkeys(_marks(text)))
    words = list(_words(text))
    wanted = tuple(dict.fromkeys(term for word in words for term in word.terms))
    senses = {
        sense: frozenset(term for word in pattern.findall(text) for term in terms(word))
        for sense, pattern in _SENSES.items()
        if pattern.search(text)
    }
    subject = named_by("definition", text)
    if re.search(r"\b(?:of|for|in|on|to|when|my|our)\b", subject) or kind not in ("", "person"):
        subject = ""
    counting = WORDING["counting"].search(text)
    noun = next((w for w in words if w.start == counting.end()), None) if counting else None
    is_unit = noun and text[noun.start : noun.end].lower() in _UNITS
    qualified = tuple(
        (one.terms[-1], two.terms[0])
        for one, two in pairwise(words)
        if one.may_qualify and text[one.end : two.start] in ("", " ", "-", "的")
    )
    marked = " ".join(mark.text for mark in marks)
    return Asked(
        text,
        kind,
        script_of(text),
        wanted or tuple(terms(text)),
        marks,
        senses,
        subject,
        noun.terms if noun and noun.may_qualify and not is_unit else (),
        qualified,
        tuple(one for w in words if (one := text[w.start : w.end]) not in marked),
    )


class _Word(msgspec.Struct, frozen=True):
    start: int
    end: int
    terms: tuple[str, ...]
    may_qualify: bool


def _words(text: str) -> Iterator[_Word]:
    """Those that say what is asked about. A pair of characters across two words says nothing."""
    blanked = list(text)
    for asking in _ASKING.finditer(_one_script(text)):
        blanked[asking.start() : asking.end()] = " " * len(asking[0])
    for run in _RUN.finditer("".join(blanked)):
        start = run.start()
        for word, tag in _tagged(run[0]) if run[1] else [(run[0], "n")]:
            if tag[:1] not in _SMALL_TAGS and (found := base_terms(word)):
                yield _Word(start, start + len(word), tuple(found), tag[:1] in "nj" or tag == "vn")
            start += len(word)


def _tagged(text: str) -> list[tuple[str, str]]:
    import rjieba

    tagged: list[tuple[str, str]] = rjieba.tag(text, False)
    return tagged


def named_by(wording: str, question: str) -> str:
    """The subject of a question that is worded so."""
    found = WORDING[wording].match(question)
    return next(filter(None, found.groups()), "").strip() if found else ""


def senses_in(text: str, groups: set[str]) -> set[Sense]:
    return {one for one, pattern in _SENSES.items() if one[0] in groups and pattern.search(text)}


def other_words(asked: Asked) -> list[str]:
    """The usual words for each sense of the question, in its script, that it does not use."""
    is_han, found = bool(_HAN.search(asked.text)), []
    for group, side in asked.senses:
        if group in _TABLES["senses"] and group != "bound":
            plain = re.sub(r"\(.*?\)", "?", side).split("|")
            found += [word for word in plain if word.isalpha() and word.isascii() != is_han][:2]
    return [word for word in found if word not in asked.text]


def base_terms(text: str) -> list[str]:
    """As `terms`, with "pay" for "paid"."""
    return [_IRREGULAR.get(term, term) for term in terms(text)]


def sides_of(question: str) -> list[str]:
    """A comparison as one question for each side, and any other question as none."""
    if not WORDING["comparing"].search(question):
        return []
    rest = WORDING["comparing"].sub("", question).strip()
    if not (joint := _CONJUNCTION.search(rest)):
        return []
    left, right = rest[: joint.start()], rest[joint.end() :].removeprefix("in ")
    opening = found[0] if (found := _SHARED_OPENING.match(left)) else ""
    cut = found.start() if (found := _SHARED_CLOSE.search(right, 1)) else len(right)
    first, second, close = left[len(opening) :], right[:cut], right[cut:]
    if not (terms(first) and terms(second)):
        return []
    gap = " " * opening[-1:].isascii()
    return [f"{opening}{gap}{side.strip()}{close}".strip(" .") for side in (first, second)]


def _marks(text: str) -> Iterator[Mark]:
    def blank(start: int, end: int) -> None:
        nonlocal text
        text = text[:start] + "\0" * (end - start) + text[end:]

    whole = text
    for found in _QUOTED.finditer(whole):
        words = next(filter(None, found.groups()))
        yield Mark("code" if found[1] else "name", words, words)
        blank(*found.span())
    for found in _CODE.finditer(text):
        if not spelled_things(found[0]) or "_" in found[0]:
            yield Mark("code", found[0], found[0])
            blank(*found.span())
    for thing in spelled_things(text):
        written = text[thing.start : thing.end]
        is_named = written[0] in "vV" or _BEFORE_VERSION.search(whole, 0, thing.start)
        if thing.kind != "version" or is_named or written.count(".") > 1:
            yield Mark(thing.kind, written, thing.key)
            blank(thing.start, thing.end)
    measured = [one for one in amounts_in(text) if not one.kind.startswith(("count", "year"))]
    for found in _NUMBER.finditer(text):
        if not any(one.start <= found.start() < one.end for one in measured):
            yield Mark("year" if YEAR.match(text, found.start()) else "code", found[0], found[0])
    yield from _latin_names(text)
    if _HAN.search(text):
        yield from _chinese_names(text)


def _latin_names(text: str) -> Iterator[Mark]:
    words = list(_LATIN.finditer(text))
    in_chinese = len(_HAN.findall(text)) > len(words)
    # In a question that is all capitals, or in Title Case, a capital tells nothing.
    if not in_chinese and len(words) > 3 and not any(word[0].islower() for word in words):
        return
    for word in words:
        has_capital = not word[0][not word.start() :].islower() and len(word[0]) > 1
        if (in_chinese or has_capital) and word[0].lower() not in _NO_NAMES:
            yield Mark("code" if in_chinese and "-" in word[0] else "name", word[0], word[0])


def _chinese_names(text: str) -> Iterator[Mark]:
    tagged = _tagged(text)
    yield from (Mark("name", w, w) for w, tag in tagged if tag in ("ns", "nt") and len(w) > 1)
    for in_name, run in groupby(tagged, lambda one: one[1][:1] in "nljg" or one[1] in ("vn", "an")):
        names = accumulate(word for word, _ in run if in_name)
        if laws := [name for name in names if _LAW.fullmatch(name)]:
            yield Mark("name", laws[-1], laws[-1])

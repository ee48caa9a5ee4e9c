"""Whether a piece speaks of the very thing that a question names, and is the kind of answer."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from rawikid.text import lexicon
from rawikid.text.amounts import amounts_in
from rawikid.text.dates import find_dates
from rawikid.text.folding import folded_words
from rawikid.text.numbers import find_numbers, numbers_in
from rawikid.text.scripts import HAN, is_foreign
from rawikid.text.spellings import spelled_things
from rawikid.text.terms import terms
from rawikid.wiki.answer.passages import Excerpt
from rawikid.wiki.answer.pieces import Piece
from rawikid.wiki.answer.question import WORDING, YEAR, Asked, Mark, base_terms, senses_in

_HAN = re.compile(f"[{HAN}]")
_CAPITALISED = re.compile(r"\b[A-Z][\w-]+")
_OF_OUR_OWN = re.compile(r"\b(?:[Ww]e|[Oo]ur|I|[Mm]y|[Tt]he [Cc]ompany)\b|我们|本公司")
_RELATIVE_YEAR = re.compile(r"\b(?:last|this|the) year\b|[今去本]年", re.IGNORECASE)
_FORMAL = re.compile("^(?:中华人民共和国|the )")
_WORD_PAIR = re.compile(r"\b(\w+)[ -](?=(\w+))")
_BASELINE = re.compile(
    rf"(?:\b(?:from|since|than|versus|compared)\b|[较比自]).{{0,30}}?{YEAR.pattern}"
)
# 10年 is more often a span of time than a year.
_OLD_DATE = re.compile(r"\d{3}年|(?:公元前?|民国) ?\d|世纪|century")
_MONEY = {"dollars", "euros", "pounds", "yuan"}
_TIMES = {"year", "month", "day", "clock", "weekday", "time"}
_STOP_WORDS = lexicon.words("stop")
# A source that has a name this often, or this early, speaks of it without naming it each time.
_OFTEN, _OPENING_CHARS = 3, 300


class Place(msgspec.Struct, frozen=True):
    """A piece with all that tells what it is about. `title` is its file's."""

    passage: Excerpt
    piece: Piece

    @property
    def title(self) -> str:
        return self.passage.hit.title

    @property
    def own(self) -> str:
        before = self.piece.before
        return f"{before.text} {self.piece.text}" if before else self.piece.text

    @property
    def headings(self) -> str:
        return " > ".join(one for one in self.piece.headings if one != self.title)

    @property
    def near(self) -> str:
        """Without the title."""
        return "; ".join([self.headings, self.piece.lead_in, self.piece.earlier, self.own])

    @property
    def of_file(self) -> str:
        return f"{self.title}; {self.passage.hit.path.partition('/')[2].rpartition('.')[0]}"

    @property
    def date(self) -> str:
        """That of the source, or at least the year in its name."""
        stated = self.passage.source.document.date if self.passage.hit.kind == "source" else None
        return stated or next(iter(YEAR.findall(self.of_file)), "")


class Fit(msgspec.Struct, frozen=True):
    """`implied` are names that only the file as a whole has, and `unseen` may be translated."""

    in_label: int
    implied: tuple[str, ...]
    unseen: tuple[str, ...]


def fit(asked: Asked, place: Place, titled: frozenset[Mark]) -> Fit | None:
    """None where the piece is about something else. `titled` are marks that are a file's title."""
    if _is_contrary(asked, place):
        return None
    implied, unseen, in_label = [], [], 0
    by_article = any(mark.kind == "division" for mark in asked.marks)
    for mark in (*asked.marks, *titled.difference(asked.marks)):
        if mark in titled:
            # 专利法实施细则 is not 专利法, whose articles have other numbers.
            is_its_file = is_title(mark, place.title)
            if not is_its_file and (by_article or not holds(place.near, mark)):
                return None
            in_label += is_its_file
        elif mark.kind == "year":
            if not _is_of_year(mark.key, place):
                return None
        elif holds(f"{place.of_file}; {place.headings}; {place.date}", mark):
            in_label += 1
        elif holds(place.near, mark):
            continue
        elif mark.kind == "name" and _is_understood(mark, asked, place):
            implied.append(mark.text)
        elif mark.kind == "name" and _may_be_translated(mark, asked, place):
            unseen.append(mark.text)
        else:
            return None
    return Fit(in_label, tuple(implied), tuple(unseen))


def is_title(mark: Mark, title: str) -> bool:
    name, title = (_FORMAL.sub("", folded_words(one).strip()) for one in (mark.key, title))
    return name == title


def title_marks(asked: Asked, passages: Sequence[Excerpt]) -> frozenset[Mark]:
    """The Chinese names in a question that are a source's title, since no capital shows them."""
    titles = {one.hit.title for one in passages if one.hit.kind == "source"}
    named = {m for m in asked.marks if _HAN.match(m.key) and any(is_title(m, t) for t in titles)}
    inside = [t for t in titles if len(t) > 2 and all(map(_HAN.match, t)) and t in asked.text]
    names = {*inside, *(mark.key for mark in asked.marks)}
    whole = (title for title in inside if not any(title in other for other in names - {title}))
    return frozenset({*named, *(Mark("name", title, title) for title in whole)})


def holds(text: str, mark: Mark) -> bool:
    if mark.kind == "code":
        return bool(re.search(rf"(?<![a-z\d_]){re.escape(mark.key)}(?![a-z\d_])", text, re.I))
    if mark.kind == "name":
        if _HAN.match(mark.key):  # 普洱生茶 is a 普洱茶
            letters = folded_words(mark.key).replace(" ", "").rstrip("省市县")
            return bool(re.search(".?".join(map(re.escape, letters)), folded_words(text)))
        words = terms(text)
        return set(terms(mark.key)) <= {
            *words,
            *(p for w in words for p in re.split(r"[._]|\d+$", w)),
        }
    keys = _keys(text)
    if mark.kind == "version":  # 7.1.0 is 7.1, and no other of its releases
        short = mark.key.removesuffix(".0")
        return mark.key in keys or any(one.key == short for one in spelled_things(text))
    if mark.kind == "identifier":  # "BIPs 328, 390 and 373" has BIP390
        letters, _, number = mark.key.partition(":")
        return mark.key in keys or (len(number) > 2 and {*terms(letters), number} <= {*terms(text)})
    return mark.key in keys


def said(asked: Asked, text: str) -> set[str]:
    """The terms of the question that a text has, as they are or in other words."""
    shared = senses_in(text, {group for group, _ in asked.senses}).intersection(asked.senses)
    held = set(base_terms(text)).union(*(asked.senses[sense] for sense in shared))
    # BIP379 is a BIP, and the stems of "specifies" and "specification" differ by a letter.
    held |= {term.rstrip(string.digits) for term in held}
    held |= {f"{term}i" for term in held if term.endswith("if")}
    folded = folded_words(text) if _HAN.search(asked.text) else ""
    return {term for term in asked.terms if term in held or (_HAN.match(term) and term in folded)}


def is_qualified_otherwise(asked: Asked, place: Place, held: set[str]) -> bool:
    """Whether it may speak of green tea where the question is of black tea."""
    heads = {head for first, head in asked.qualified if first not in held and head in held}
    if any(map(_HAN.match, heads)):
        return True
    pairs = _WORD_PAIR.finditer(f"{place.title}; {place.near}") if heads else ()
    return any(terms(pair[1]) and heads.intersection(terms(pair[2])) for pair in pairs)


def is_of_kind(asked: Asked, place: Place) -> bool:
    text = place.own
    if asked.kind in ("amount", "money"):
        is_uncounted = asked.counted and not said(
            asked, f"{place.headings}; {place.piece.lead_in}; {text}"
        ).issuperset(asked.counted)
        if is_uncounted and not is_foreign(text, asked.script):
            return False
        stated = {number.value for number in find_numbers(_without_names(text))}
        has_number = bool(stated - numbers_in(asked.text) or WORDING["no_amount"].search(text))
        return has_number and (asked.kind == "amount" or _speaks_of_money(place))
    if asked.kind == "day":
        return has_date(text)
    if asked.kind == "time":
        kinds = {amount.kind for amount in amounts_in(" ".join(text.split()))}
        return has_date(text) or bool(kinds & _TIMES or WORDING["occasion"].search(text))
    return True


def has_date(text: str) -> bool:
    return bool(find_dates(text) or YEAR.search(text) or _OLD_DATE.search(text))


def _speaks_of_money(place: Place) -> bool:
    text = " ".join(place.own.split())
    is_priced = senses_in(place.near, {"price"}) or re.search(r"[$€£¥元%费]|\b(?:fee|free)", text)
    return bool(is_priced) or any(amount.kind in _MONEY for amount in amounts_in(text))


def _without_names(text: str) -> str:
    for thing in reversed(spelled_things(text)):
        if thing.kind in ("identifier", "division"):
            text = text[: thing.start] + text[thing.end :]
    return text


@lru_cache(maxsize=256)
def _keys(text: str) -> frozenset[str]:
    things = spelled_things(text, loosely=True)
    return frozenset(key for thing in things for key in (thing.key, *thing.wider))


def _is_of_year(year: str, place: Place) -> bool:
    """The nearest years count: the piece's own, else its paragraph's, else its file's."""
    own = "" if _RELATIVE_YEAR.search(place.own) and year not in place.own else place.own
    own = own if year in own else _BASELINE.sub("", own)
    earlier = " ".join(YEAR.findall(place.piece.earlier)[-1:]) if own else ""
    around = f"{place.piece.lead_in}; {place.headings}"
    for text in (own, earlier, around, place.of_file.replace("-", " "), place.date):
        if years := YEAR.findall(text):
            return year in years or (text == earlier and year in place.of_file)
    return False


def _is_contrary(asked: Asked, place: Place) -> bool:
    groups = {group for group, _ in asked.senses}
    stated = senses_in(place.own, groups) if groups else set()
    others = {group for group, _ in stated.difference(asked.senses)}
    agreed = senses_in(f"{place.headings}; {place.own}", others).intersection(asked.senses)
    return bool(others - {group for group, _ in agreed})


def _is_understood(mark: Mark, asked: Asked, place: Place) -> bool:
    """A company's letter says "our float", and a manual seldom repeats its product's name."""
    text = place.passage.source.document.text
    words = f"{place.piece.lead_in} {place.piece.earlier} {place.own}"
    opens_with_it = mark.text.lower() in text[:_OPENING_CHARS].lower()
    if opens_with_it and _OF_OUR_OWN.search(words):
        return True
    return (opens_with_it or text.count(mark.text) >= _OFTEN) and not any(
        name not in asked.text and name.lower() not in _STOP_WORDS and name.lower() not in text
        for name in _CAPITALISED.findall(words)
    )


def _may_be_translated(mark: Mark, asked: Asked, place: Place) -> bool:
    if _HAN.match(mark.key):
        return not _HAN.search(place.own)
    return mark.key.istitle() and is_foreign(place.own, asked.script)

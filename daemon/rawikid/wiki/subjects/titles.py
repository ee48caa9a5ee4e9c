"""What a source is about, in its own words: the title and the topic of a new article."""

import heapq
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import msgspec

from rawikid.sources.document import Source
from rawikid.text import lexicon
from rawikid.text.lexicon import UNSPACED
from rawikid.text.terms import share, stem, terms
from rawikid.text.wording import is_unspaced, length
from rawikid.wiki.errors import Refusal
from rawikid.wiki.format import places
from rawikid.wiki.format.article import Article
from rawikid.wiki.subjects.passages import Run
from rawikid.wiki.subjects.words import name_key

LONGEST_WORDS = 24
# A key phrase is sought in this many passages, and has at most this many words or characters.
PHRASE_PASSAGES = 40
PHRASE_WORDS = 4
PHRASE_CHARS = 12
_PHRASES_TRIED = 8

_VAGUE = lexicon.words("vague_titles")
_LEGAL_FORMS = lexicon.words("legal_forms")
_STOP_WORDS = lexicon.words("stop")
_FILE_WORDS = lexicon.words("file_words")
_PLACEHOLDER = lexicon.pattern("placeholder")
_INTRODUCING = lexicon.pattern("introducing")
_SECOND_NAME = re.compile(r"(?<=\S) ?[(（][^()（）\d]*[)）]$")
_PIECE = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+[+#]*")
_UNSPACED = re.compile(f"[{UNSPACED}·]")
_PHRASE_BREAK = lexicon.pattern("phrase_break")
_SPACED_WORD = rf"[^\W_{UNSPACED}](?:[^\W{UNSPACED}]|['’&-])*"
_RUN = re.compile(rf"[{UNSPACED}·]+|{_SPACED_WORD}(?: {_SPACED_WORD})*")
_SITE = re.compile(
    r"^Microsoft (?:Word|PowerPoint) - "
    r"|\s+[|–—-]\s+(?:Wikipedia|维基百科.*|[^|]{1,30}\.(?:com|org|net|io))$|\s+\|\s.*"
)


def _unspaced_words(listed: frozenset[str]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(filter(is_unspaced, listed), key=lambda w: (-len(w), w))))


_VAGUE_UNSPACED = _unspaced_words(_VAGUE)
_LEGAL_UNSPACED = _unspaced_words(_LEGAL_FORMS)


class Title(msgspec.Struct, frozen=True):
    """One that is not `given` by the source or its name is a key phrase of its text."""

    text: str
    given: bool


def title_of(source: Source, found: Sequence[Run]) -> Title:
    document = source.document
    texts = [passage.text for passage in found[:PHRASE_PASSAGES]] or [document.text[:1000] + " x"]
    body = frozenset(term for text in texts for term in terms(text))
    heading = found[0].first.headings[:1] if found and found[0].first.offset < 1000 else ()
    # A heading names the whole source only if no other of its rank follows.
    if document.markdown and any(one.first.headings[:1] != heading for one in found):
        heading = ()
    name = unicodedata.normalize("NFC", places.stem_of(source.path))
    # In a folder of notes, the name of the file is the title.
    typed = [name] if document.markdown and document.own_lines and _is_typed(name) else []
    for title in (_SITE.sub("", document.title[:500]), *typed, *heading):
        real = length(title) <= LONGEST_WORDS and not _PLACEHOLDER.search(title)
        if real and _is_telling(title, body):
            return Title(_INTRODUCING.sub("", title.replace("`", "")) or title, given=True)
    words = re.sub(r"[-_\s]+", " ", name).split()
    name = " ".join(word for word in words if word.casefold() not in _FILE_WORDS)
    spoken_of = share(telling_terms(name), body) >= 1 / 2 and not re.search(r"\b\d|\d$", name)
    if name and (spoken_of or _is_typed(name)) and _is_telling(name, body):
        return Title(_spelled_as_in(name, " ".join(texts)), given=True)
    return Title(key_phrase(texts), given=False)


def _is_typed(name: str) -> bool:
    """Whether a file's name is written as a title is, and not as a label for sorting."""
    words = name.split()
    labelled = re.search(r"_|^\d|\d{3}|[a-z]-[a-z]+-|\(\d+\)", name) or (
        name.isascii() and name.islower()
    )
    return bool(words) and not labelled and _FILE_WORDS.isdisjoint(map(str.casefold, words))


@lru_cache(maxsize=20_000)
def subject_key(title: str) -> str:
    """The key of the name in a title, without a legal form or a second name in brackets."""
    name = _LEGAL_UNSPACED.sub("", _SECOND_NAME.sub("", _INTRODUCING.sub("", title))) or title
    words = name.split()
    while len(words) > 1 and words[-1].casefold().strip(".,") in _LEGAL_FORMS:
        words.pop()
    return name_key(" ".join(words))


def is_key_phrase(article: Article, read: Callable[[str], Source]) -> bool:
    """Whether an article's title was made from its text, since its first source had none."""
    first = next((claim for claim in article.claims if not claim.by_person), None)
    said = " ".join(claim.text for claim in article.claims).casefold()
    if not first or not first.citations or article.title.casefold() not in said:
        return False
    try:
        source = read(first.citations[0].path)
    except Refusal:
        return False
    opening = source.document.text[:1000].strip().partition("\n")[0].strip("# ")
    names = (source.document.title, opening, places.stem_of(source.path).replace("_", " "))
    own = set(terms(article.title))
    return not any(length(name) <= LONGEST_WORDS and own <= set(terms(name)) for name in names)


def telling_terms(title: str) -> list[str]:
    """A title's terms, without those that any title might have."""
    title = _VAGUE_UNSPACED.sub(" ", _LEGAL_UNSPACED.sub(" ", title))
    dull = _VAGUE | _LEGAL_FORMS
    return terms(
        " ".join(word for word in title.split() if word.casefold().strip(".,:") not in dull)
    )


def title_key(title: str) -> str:
    """Equal for titles that differ only in case, punctuation, word endings or a legal form."""
    folded = _LEGAL_UNSPACED.sub("", unicodedata.normalize("NFKC", title).casefold())
    pieces = _PIECE.findall(folded)
    kept = [piece for piece in pieces if piece not in _LEGAL_FORMS and piece != "the"]
    return " ".join(map(stem, kept or pieces)) or folded


def _is_telling(title: str, body: frozenset[str]) -> bool:
    """Serial numbers, dates and hashes tell nothing, unless the text speaks of them."""
    pieces = _PIECE.findall(_VAGUE_UNSPACED.sub(" ", title.casefold()))
    if not pieces:
        return any(unicodedata.category(char) == "So" for char in title)
    return any(
        (len(piece) > 1 and not any(map(str.isdigit, piece)))
        or (not piece.isdigit() and piece.rstrip("+#") in body)
        for piece in pieces
        if piece not in _VAGUE and piece not in _STOP_WORDS
    )


def _spelled_as_in(name: str, text: str) -> str:
    """File names are in lower case, so take a name's capitals from the text."""
    spellings = Counter(re.findall(r"(?<![.!?] )(?<!^)\b[^\W\d_]+", text))
    usual = {word.lower(): word for word, _ in reversed(spellings.most_common())}
    title = " ".join(usual.get(word, word) for word in name.split())
    return title[0].upper() + title[1:] if title.split()[0].islower() else title


def key_phrase(texts: Sequence[str], taken: Callable[[str], object] = lambda _: False) -> str:
    """The phrase that the text repeats most, or else the one with which it opens."""
    counts: Counter[str] = Counter()
    whole: Counter[str] = Counter()
    written: dict[str, str] = {}
    for text in texts:
        for units, joint in _runs(text):
            whole[joint.join(units).casefold()] += 1
            longest = PHRASE_WORDS if joint else PHRASE_CHARS
            for start in range(len(units)):
                for end in range(start + (1 if joint else 2), min(len(units), start + longest) + 1):
                    phrase = joint.join(units[start:end])
                    written.setdefault(phrase.casefold(), phrase)
                    counts[phrase.casefold()] += 1
    # 国广播 is no phrase where it only ever stands in 美国广播公司.
    cut = {
        part
        for phrase, count in counts.items()
        if " " not in phrase
        for part in (phrase[1:], phrase[:-1])
        if counts.get(part) == count or (count > 1 and counts.get(part) == count + 1)
    }
    opening = texts[0].casefold()
    unspaced = is_unspaced(" ".join(texts))

    def worth(phrase: str) -> float:
        if (counts[phrase] < 2 or phrase in cut) and not whole[phrase]:
            return 0
        at = opening.find(phrase)
        early = 1 + (1.2 / (1 + at / 15) if at >= 0 else 0)
        named = 1.3 if not written[phrase].islower() and at != 0 and not unspaced else 1
        foreign = 0.5 if is_unspaced(phrase) != unspaced else 1
        repeats: float = (counts[phrase] - 0.5 + 0.25 * whole[phrase]) ** 0.8
        return repeats * min(length(phrase), 3.5) * early * named * foreign

    ranked = [written[phrase] for phrase in heapq.nlargest(_PHRASES_TRIED, counts, key=worth)]
    free = (phrase for phrase in ranked if not taken(phrase))
    best = next(free, ranked[0]) if ranked else texts[0][:PHRASE_CHARS]
    return best[0].upper() + best[1:] if best.islower() else best


def _runs(text: str) -> Iterator[tuple[list[str], str]]:
    """Stretches of words between the small words and marks that no name holds, with joints."""
    for piece in _PHRASE_BREAK.split(text.replace("`", ",")):
        for run in _RUN.findall(piece or ""):
            if _UNSPACED.match(run):
                yield list(run.strip("·")), ""
                continue
            words: list[str] = []
            for word in (*run.split(), "the"):
                if word.casefold() in _STOP_WORDS or word[0].isdigit():
                    yield words, " "
                    words = []
                else:
                    words.append(re.sub("['’]s$", "", word))

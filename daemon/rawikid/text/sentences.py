"""Where the sentences of a paragraph begin and end."""

import re
from collections.abc import Iterator

from rawikid.text import lexicon
from rawikid.text.scripts import UNSPACED

SENTENCE_ENDS = "。！？.!?"
CLAUSE_ENDS = "；;，,"
_CLOSERS = "\"'”’»)）」』】*_"
_STOP = re.compile(
    rf"[。！？｡।؟։።]++(?:[”’）」』】*_]|==)*+"
    rf"|(?<![.!?])[.!?]++(?:[{_CLOSERS}]|\s»(?!\w)|==)*+(?:\[\^?\w{{1,4}}\])*+"
    rf"(?=\s|$|[{UNSPACED}])"
)
_ENDED = re.compile(rf"(?:[。！？｡।؟։።!?]|(?<!\.)\.)(?:[{_CLOSERS}]|==){{0,4}}$")
# No sentence ends inside code, a link, a bracketed aside or a Chinese quotation.
_ENCLOSED = re.compile(
    r"``[^`]{1,300}``|`[^`]{1,300}`|\[[^\[\]]{0,300}\]\([^()]{0,500}\)"
    r"|（[^（）]{1,200}）|\([^()]{1,200}\)|“[^“”]{1,200}(?=.”)|《[^《》]{1,100}》"
)
# The stop of an ordinal or of a shortened month. Only German goes on with a capital after one.
_INNER_STOP = re.compile(
    r"(?:(?<!\bI )\b(?:[aAiI]m|vom|zu[mr]|beim|[dD](?:e[mnrs]|ie|as)|[sS]eit|[aA]b|bis) \d{1,3}\."
    r"|\b[0-3]?\d\.(?=\s(?:(?:Jan|Febr?)(?:uar)?|März|April|Mai|Ju[nl]i|August|Okt(?:ober)?"
    r"|(?:Sept|Nov|Dez)(?:ember)?)\b)|\b[0-3]?\d\.? [^\W\d]{3,5}\.(?= [12]\d{3}\b))"
)
_ANY_DIGIT = re.compile(r"\d")
_LAST_WORD = re.compile(r"[\w.]+$")
_NEXT_WORD = re.compile(r"\s*[\"'“‘(\[*_]*(\w*)")
_ABBREVIATIONS = lexicon.words("abbreviations")
_CLOSING_ABBREVIATIONS = lexicon.words("closing_abbreviations")
_STOP_WORDS = lexicon.words("stop")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The range of each sentence, without the white space around it. The last may lack a stop."""
    masked = _ENCLOSED.sub(lambda found: "¤" * len(found[0]), text)
    start = 0
    for stop in _STOP.finditer(masked):
        if stop[0][0] != "." or _full_stop_ends(masked, stop.start(), stop.end()):
            yield _trimmed(text, start, stop.end())
            start = stop.end()
    if text[start:].strip():
        yield _trimmed(text, start, len(text))


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def is_ended(text: str) -> bool:
    """Whether a text ends as a sentence does."""
    return _ENDED.search(text.rstrip()[-8:]) is not None


def _full_stop_ends(text: str, at: int, after: int) -> bool:
    if _ANY_DIGIT.search(text, max(0, at - 8), at):
        inner = _INNER_STOP.finditer(text, max(0, at - 12), at + 12)
        if any(one.end() == after for one in inner):
            return False
    found = _LAST_WORD.search(text[max(0, at - 12) : at])
    word = found[0] if found else ""
    ahead = _NEXT_WORD.match(text[after : after + 40])
    following = ahead[1] if ahead else ""
    if word.lower() in _ABBREVIATIONS or (following.islower() and following.isalpha()):
        return False
    if text[: at - len(word)].endswith("°"):
        return True
    parts = word.split(".")
    initials = all(part.isalpha() and len(part) == 1 and part < "\u3000" for part in parts)
    if initials or word.lower() in _CLOSING_ABBREVIATIONS:
        return len(following) > 1 and following.istitle() and following.lower() in _STOP_WORDS
    return True


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())

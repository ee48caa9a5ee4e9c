"""How well an extract serves the article of a subject that it mentions, by fitted weights."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import msgspec

from rawikid.text.scripts import UNSPACED
from rawikid.text.sentences import is_ended
from rawikid.text.words import length
from rawikid.wiki.compilers.builtin.extracts import Extract

Signals = dict[str, float]
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+|\d+|[^\w\s]")
_ASIDE = re.compile(r"^ ?[(（][^()（）]*[)）]")
_SAMPLED_TOKENS = 3


class WorthWeights(msgspec.Struct, frozen=True):
    """Whether it is about the subject and `tells` a reader something, and whether it `defines` it.

    `opens` decides on the opening, from the reranker's score.
    """

    tells: Signals
    defines: Signals
    opens: Signals


@cache
def weights() -> WorthWeights:
    return msgspec.json.decode(
        files(__package__).joinpath("worth.json").read_bytes(), type=WorthWeights
    )


def logit(fitted: Mapping[str, float], signals: Signals) -> float:
    return sum(value * fitted.get(name, 0) for name, value in signals.items())


def probability(value: float) -> float:
    return 1 / (1 + math.exp(-max(-30, min(value, 30))))


def own_signals(extract: Extract) -> Signals:
    """Those that are the same for every subject. The small words' weights are fitted too."""
    text, words = extract.text, length(extract.text)
    tokens = [token if token.isalpha() or not token.isalnum() else "0" for token in _tokens(text)]
    return {
        "bias": 1,
        "length": math.log1p(words) - 3,
        "short": words < 8,
        "long": words > 60,
        "unended": not is_ended(text),
        "opens paragraph": extract.opens_block,
        "item": bool(extract.mark),
        "spoken": bool(extract.context.speaker),
        "figures": tokens.count("0") / len(tokens),
        "marks": sum(not token.isalnum() for token in tokens) / len(tokens),
        "variety": len(set(tokens)) / len(tokens) - 0.8,
        "lower start": text[0].islower(),
        f"first {tokens[0]}": 1,
        **{f"has {token}": 1 for token in tokens},
    }


def mention_signals(
    extract: Extract,
    spans: Sequence[tuple[int, int]],
    others: Sequence[int],
    earlier: int,
    heads: bool,
) -> Signals:
    """`spans` are the subject's mentions, and `others` where those of other subjects start.

    The source has mentioned it `earlier` so often, and it `heads` the passage or not.
    """
    text, (start, end) = extract.text, spans[0]
    before = _tokens(text[max(0, start - 30) : start])
    after = _tokens(_ASIDE.sub("", text[end : end + 120])[:40])
    name, quoted = text[start:end], extract.quotes[0].text
    return {
        "subject first": length(text[:start]) < 2,
        "words before": math.log1p(length(text[:start])) - 2,
        "place": start / len(text),
        "later sentence": bool(re.search(r"[.!?] [A-Z]|[。！？]", text[:start])),
        "again": len(spans) > 1,
        "others": math.log1p(len(others)),
        "other before": any(other < start for other in others),
        "first in source": not earlier,
        "heads": heads,
        "set off": any(f"{mark}{name}" in quoted for mark in '*_“"「'),
        "in speech": text.count("“", 0, start) > text.count("”", 0, start),
        "in brackets": sum(map(text[:start].count, "(（")) > sum(map(text[:start].count, ")）")),
        "aside": bool(_ASIDE.match(text[end:])),
        "longer name": bool(re.match(r"[ -][A-Z]", text[end:])),
        f"before {''.join(before[-1:])}": 1,
        f"after {''.join(after[:1])}": 1,
        **{f"soon {token}": 1 for token in after[:_SAMPLED_TOKENS]},
    }


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())

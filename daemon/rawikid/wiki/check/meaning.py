"""The judgement of a claim that is not its source's own words."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import msgspec

from rawikid.text.plain import shortened
from rawikid.text.sentences import sentences
from rawikid.text.terms import share, terms
from rawikid.text.words import length
from rawikid.wiki.check import attribution
from rawikid.wiki.check.checker import Checker, Entailment, ModelUnavailable, Pair
from rawikid.wiki.check.extracts import is_extract
from rawikid.wiki.check.figures import figures_in, with_sources_figures
from rawikid.wiki.check.grounds import Ground
from rawikid.wiki.check.names import lacking_names
from rawikid.wiki.errors import Refusal

# Chosen on one half of the claims of `bench.claims`, which reports on the other.
SUPPORTED = 0.1
CONTRADICTED = 0.9
_CONTESTED = 0.5
# The model gives little to a claim that takes a step of reasoning. That will do for one that has
# this share of its words from the evidence, and with none of them it is unrelated.
_FAINT = 0.01
_FEWEST_SHARED = 0.2
# An assistant or a questioner waits this long for the model, and then goes on without it.
PATIENCE_SECONDS = 40.0
# The model reads 512 tokens, and the claim needs some of them.
_PREMISE_WORDS = 260
_SHOWN_CHARS = 300


class Support(msgspec.Struct, frozen=True):
    """How well its sources bear a claim out.

    An "extract" or a "checked" claim stands. One that the model has "doubted", or that is
    "unchecked" for want of the model, is unverified for the `reason`."""

    kind: Literal["extract", "checked", "doubted", "unchecked"]
    reason: str = ""
    confidence: float = 0  # the entailment of its weakest sentence, for a caller who wants more

    @property
    def stands(self) -> bool:
        return self.kind in ("extract", "checked")


EXTRACT = Support("extract", confidence=1)


class Judge:
    """Decides whether sources bear a claim out, with the entailment model.

    Serves one piece of work, which waits for the model once, for `patience` seconds.

    One that never `asks` the model knows only its earlier findings. `listed_names` gives the
    other names that the wiki has for a name.
    """

    def __init__(
        self,
        checker: Checker,
        check_stop: Callable[[], None] = lambda: None,
        patience: float | None = None,
        urgent: bool = True,
        asks: bool = True,
        listed_names: attribution.AlsoCalled = lambda name: (),
    ) -> None:
        self.checker, self._check_stop = checker, check_stop
        self._patience, self._urgent, self.asks = patience, urgent, asks
        self._listed_names = listed_names
        self._names: dict[str, tuple[str, ...]] = {}

    def know(self, *names: str) -> None:
        """Take these for names of one thing, beside those that articles list."""
        self._names |= dict.fromkeys(names, names)

    def require_model(self) -> None:
        """Raises `ModelUnavailable`, whatever was found earlier."""
        self.checker.ask(
            [("It is here.", "It is ready.")], self._check_stop, self._patience, self._urgent
        )

    def weigh(self, pairs: Sequence[Pair]) -> list[Entailment]:
        """How each premise bears on its hypothesis. Raises `ModelUnavailable`."""
        if not self.asks:
            if all(known := self.checker.known(pairs)):
                return list(filter(None, known))
            raise ModelUnavailable("The checker has not seen it.")
        try:
            return self.checker.weigh(pairs, self._check_stop, self._patience, self._urgent)
        except ModelUnavailable as error:
            self._patience = 0 if error.loading else self._patience
            raise

    def support(self, text: str, grounds: Sequence[Ground]) -> Support:
        """Raises `Refusal` for a claim that its grounds contradict, or have no bearing on."""
        for one in sentences(text):
            if attribution.is_unattributed(one, grounds):
                return Support("doubted", f"“{_shown(one)}” is what someone says. Tell who.")
        if is_extract(text, grounds):
            return EXTRACT
        claimed = sentences(with_sources_figures(text, grounds))
        # In a paragraph, each sentence has quotations of its own.
        each = [_covering(one, grounds) if len(claimed) > 1 else grounds for one in claimed]
        try:
            return self._judged(text, claimed, each, grounds)
        except ModelUnavailable as error:
            return Support("unchecked", f"Its meaning could not be checked. {error}")

    def _judged(
        self,
        text: str,
        claimed: list[str],
        each: Sequence[Sequence[Ground]],
        grounds: Sequence[Ground],
    ) -> Support:
        pairs, contests = [], []
        for before, sentence, own in zip(["", *claimed], claimed, each, strict=False):
            said = premise(sentence, own)
            contest = attribution.contest(sentence, before, own, self._also_called)
            # The name may stand further back than the sentence before.
            is_far = contest and len(own) == 1 and not share(terms(contest.names[0]), terms(said))
            pairs.append((contest.said if contest and is_far else said, sentence))
            contests += [contest] if contest and contest.names[1:] else []
        found = self.weigh(pairs)
        for (said, sentence), one in zip(pairs, found, strict=True):
            _require_bearing(sentence, said, one)
        if names := lacking_names(text, grounds):
            return Support(
                "doubted",
                f"Its sources never name {', '.join(names)}. Use their names, or quote a source "
                "that has these.",
            )
        for (said, sentence), one in zip(pairs, found, strict=True):
            least = _FAINT if share(terms(sentence), terms(said)) >= _FEWEST_SHARED else SUPPORTED
            if one.entailment < least or one.contradiction > _CONTESTED:
                return Support(
                    "doubted",
                    f"The quoted sentences do not plainly bear out “{_shown(sentence)}”. Stay "
                    "closer to their words, or quote more.",
                )
        for contest in contests:
            if rival := contest.winner(self.weigh([(contest.said, one) for one in contest.claims])):
                return Support(
                    "doubted",
                    f"The passage may say this of {rival}, and not of {contest.names[0]}. Check "
                    "who is meant, and quote a sentence that names them.",
                )
        return Support("checked", confidence=min((one.entailment for one in found), default=0))

    def _also_called(self, name: str) -> Iterable[str]:
        return (*self._names.get(name, ()), *self._listed_names(name))


def _covering(sentence: str, grounds: Sequence[Ground]) -> Sequence[Ground]:
    """The few that have the words of it that any has. For a translation, that is all of them."""
    left, chosen = set(terms(sentence)), list[int]()
    words = [set(terms(one.text)) for one in grounds]
    while (best := max(words, key=lambda one: len(one & left))) & left:
        chosen.append(words.index(best))
        left -= best
    is_translated = share(terms(sentence), left) > 1 - _FEWEST_SHARED
    return grounds if is_translated or not chosen else [grounds[at] for at in sorted(chosen)]


def premise(sentence: str, grounds: Sequence[Ground]) -> str:
    """The grounds that the model has room for, the nearest in words first, each in its setting."""
    wanted = terms(sentence)
    chosen: list[Ground] = []
    words = 0.0
    for ground in sorted(grounds, key=lambda one: -share(wanted, terms(one.text))):
        words += length(f"{ground.before} {ground.text}")
        if words <= _PREMISE_WORDS or not chosen:
            chosen.append(ground)
    numbers = {figure.number.value for figure in figures_in(sentence)}
    parts: dict[str, None] = {}
    for ground in (one for one in grounds if any(one is other for other in chosen)):
        date = ground.context.date
        dated = date and not numbers.isdisjoint(
            (date[:4], *(f.number.value for f in figures_in(date)))
        )
        setting = f"{ground.setting}, {date}:" if dated else f"{ground.setting}:"
        said = (one.named or one.text for one in ground.sentences)
        speaker = ground.context.speaker and f"{ground.context.speaker}:"
        parts |= dict.fromkeys((setting, ground.before, speaker, *said))
    return " ".join(filter(None, parts))


def _require_bearing(sentence: str, said: str, found: Entailment) -> None:
    if found.contradiction > CONTRADICTED:
        raise Refusal(
            "contradicted",
            f"The source contradicts “{_shown(sentence)}”. In full it says: “{_shown(said)}”. "
            "Say what it says.",
        )
    if found.entailment < _FAINT and not share(terms(sentence), terms(said)):
        raise Refusal(
            "unrelated",
            f"The quoted sentences do not speak of “{_shown(sentence)}”. Quote those that do.",
        )


def _shown(text: str) -> str:
    return shortened(text, _SHOWN_CHARS)

"""What a plan takes and gives."""

from typing import Literal, get_args

import msgspec

SubjectKind = Literal["person", "place", "organisation", "product", "concept"]
KINDS: tuple[SubjectKind, ...] = get_args(SubjectKind)


class Subject(msgspec.Struct, frozen=True):
    """One thing that the sources discuss. `main_sources` are the sources that are about it alone.

    A `common` one is written in lower case inside a sentence, whatever its title's capitals.
    """

    title: str
    aliases: tuple[str, ...] = ()
    kind: SubjectKind = "concept"
    probability: float = 1.0
    uses: int = 0
    main_sources: tuple[str, ...] = ()
    common: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """The title and the aliases as sentences have them, for a `Matcher`."""
        return (self.title.lower() if self.common else self.title, *self.aliases)


class PlanDecisions(msgspec.Struct, frozen=True):
    """People's decisions. In a pair of `same`, the first name joins the second, which titles it."""

    same: frozenset[tuple[str, str]] = frozenset()
    dismissed: frozenset[str] = frozenset()


class Plan(msgspec.Struct, frozen=True):
    """The subjects, the main ones first, and pairs of titles that may be one thing."""

    subjects: list[Subject]
    maybe_same: list[tuple[str, str]]

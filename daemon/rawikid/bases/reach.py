"""Which bases an owner can reach. Every request finds its bases here."""

from rawiki.errors import Forbidden, InvalidRequest, NotFound
from rawiki.protocol.envelope import USER
from rawikid.bases.records import Base, same_name
from rawikid.bases.registry import Registry


class Reach:
    """One caller's view. A base out of reach looks exactly like one that does not exist."""

    def __init__(self, registry: Registry, owner: str) -> None:
        self.owner = owner
        self.bot = None if owner == USER else registry.bot(owner)
        self._all = registry.bases

    @property
    def own(self) -> list[Base]:
        return [base for base in self._all if base.owner == self.owner]

    @property
    def readable(self) -> list[Base]:
        """What a search of all bases covers: the caller's own, and those granted to a bot."""
        granted = self.bot.reads if self.bot else ()
        return self.own + [base for base in self._all if base.id in granted]

    @property
    def managed(self) -> list[Base]:
        """What the caller may change: the person manages every base."""
        return self.own if self.bot else list(self._all)

    @property
    def visible(self) -> list[Base]:
        return self.readable if self.bot else self.managed

    def require_person(self, what: str) -> None:
        if self.bot:
            raise Forbidden(f"Only the person may {what}, not a bot.")

    def read(self, kb: str | None) -> Base:
        return self._implied(self.readable) if kb is None else self._named(kb)

    def write(self, kb: str | None) -> Base:
        base = self._implied(self.own) if kb is None else self._named(kb)
        if base not in self.managed:
            raise Forbidden(f"This bot may only read the base {base.name!r}.")
        return base

    def read_all(self, kb: str | None) -> list[Base]:
        return self.readable if kb is None else [self.read(kb)]

    def write_all(self, kb: str | None) -> list[Base]:
        return self.own if kb is None else [self.write(kb)]

    def manage_all(self, kb: str | None) -> list[Base]:
        return self.managed if kb is None else [self.write(kb)]

    def _named(self, kb: str) -> Base:
        for found in (
            [base for base in self.visible if base.id == kb],
            [base for base in self.readable if same_name(base.name, kb)],
            [base for base in self.visible if same_name(f"{base.owner}/{base.name}", kb)],
        ):
            if found:
                return found[0]
        raise NotFound(f"There is no base {kb[:100]!r}. {self._choices(self.readable)}")

    def _implied(self, bases: list[Base]) -> Base:
        default = [base for base in self.own if base.default]
        if default or len(bases) == 1:
            return (default or bases)[0]
        if not bases:
            raise NotFound(f"There is no base yet. {self._choices(bases)}")
        raise InvalidRequest(f"Say which base, with --kb. {self._choices(bases)}")

    def _choices(self, bases: list[Base]) -> str:
        if bases:
            return f"The bases: {', '.join(base.name for base in bases)}."
        if self.bot:
            return "The default base is made at the first save."
        return "Make one with `rawiki init DIR`."

"""Looking up the decisions that apply to a claim, a title or a source."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rawikid.text.plain import folded, squeezed
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.store.decisions import Quoted, StoredDecision
from rawikid.wiki.store.exclusions import Exclusions, KeptOut

# A shorter piece of a rejected passage may well belong to another statement.
_DISTINCT_BYTES = 24

# Whether a source still holds these words.
Holds = Callable[[Quoted], bool]


class Rulings:
    """A person's decisions, arranged for lookup. `followed` gives an article's present path."""

    def __init__(
        self,
        decisions: Sequence[StoredDecision],
        kept_out: Sequence[KeptOut],
        followed: Callable[[str], str | None],
    ) -> None:
        self.decisions = decisions
        self.exclusions = Exclusions(self._of("exclude"), kept_out)
        self.excluding = self.exclusions.covering
        self._followed = followed
        self._rejections = self._of("reject", "leave_out")
        self._words = [(squeezed(q[1]), q, one) for one in self._rejections for q in one.quotes]
        self._reconciled = [{squeezed(q) for _, q in one.quotes} for one in self._of("reconcile")]
        self._confirmed = {one.claim for one in self._of("confirm")}
        self.aliases = [one.names for one in self._of("alias")]
        self.planned = [one for one in self._of("plan") if one.names[1:]]
        self.dismissed = [name for one in self._of("dismiss", "delete") for name in one.names]

    def against(
        self, article: str, id: str, quotes: Iterable[Quoted], holds: Holds
    ) -> StoredDecision | None:
        """The decision that keeps a claim out of an article."""
        for one in self._rejections:
            if one.claim == id and self._is_about(one, article):
                return one
        for path, quote in quotes if self._words else ():
            words = squeezed(quote)
            for theirs, quoted, one in self._words:
                inside = theirs in words or (
                    words in theirs and len(words.encode()) > _DISTINCT_BYTES
                )
                if inside and self._reaches(one, quoted, path, [article], holds):
                    return one
        return None

    def rejected_in(
        self, path: str, text: str, citing: Sequence[str], holds: Holds
    ) -> Iterator[str]:
        """The words of a source that were rejected, or lost a dispute.

        `citing` are the articles that cite it.
        """
        whole = squeezed(text) if self._words else ""
        for words, quoted, one in self._words:
            is_wrong = one.kind == "reject" or one.kept
            if is_wrong and words in whole and self._reaches(one, quoted, path, citing, holds):
                yield quoted[1]

    def reconciles(self, *sides: Sequence[Footnote]) -> bool:
        """Whether a person has said that claims with these citations can all be true."""
        quoted = [{squeezed(one.quote) for one in side} for side in sides if side]
        return any(quoted and all(words & side for side in quoted) for words in self._reconciled)

    def confirms(self, id: str) -> bool:
        return id in self._confirmed

    def forbidding(self, title: str, path: str) -> StoredDecision | None:
        """The decision that there is to be no such article."""
        for one in self._of("dismiss", "delete"):
            by_name = one.kind == "dismiss" and folded(title) in map(folded, one.names)
            if by_name or folded(one.article) == folded(path):
                return one
        return None

    def other_names(self, name: str) -> list[str]:
        """All that were said to be one with a name."""
        found = {folded(name): name}
        for _ in self.aliases:
            joined = [
                pair for pair in self.aliases if not found.keys().isdisjoint(map(folded, pair))
            ]
            if not (
                new := {folded(n): n for pair in joined for n in pair if folded(n) not in found}
            ):
                break
            found |= new
        return list(found.values())[1:]

    def _of(self, *kinds: str) -> list[StoredDecision]:
        return [one for one in self.decisions if one.kind in kinds]

    def _is_about(self, decision: StoredDecision, article: str) -> bool:
        return article in (decision.article, self._followed(decision.article))

    def _reaches(
        self,
        decision: StoredDecision,
        quoted: Quoted,
        path: str,
        articles: Sequence[str],
        holds: Holds,
    ) -> bool:
        """The same words in another source, on another subject, are another statement.

        They are the same one if they have left their source, as they do when that is renamed.
        """
        here = any(self._is_about(decision, one) for one in articles)
        return here or (decision.kind == "reject" and (quoted[0] == path or not holds(quoted)))

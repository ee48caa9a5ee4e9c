"""Requests by which people keep the wiki their own. Each is logged.

A `claim` is given by its id, by one of its lines, or by words that only it has.
"""

from rawiki.protocol.envelope import Message, Request


class Decision(Message, frozen=True):
    """`kind` is reject, leave_out, reconcile, confirm, dismiss, delete, alias or exclude, or plan
    for what a model or an assistant has planned.

    One that is `guessed` was read by release 0.2.0 from a save that lacked the claim.
    """

    id: str
    kind: str
    date: str
    text: str
    article: str | None = None
    by_hand: bool = False
    guessed: bool = False


class Decided(Message, frozen=True):
    """`path` is the article that was merged into or renamed. `articles` are all that changed."""

    kb: str
    message: str
    decisions: list[Decision] = []
    articles: list[str] = []
    path: str | None = None
    notes: list[str] = []


class Settle(Request[Decided], frozen=True):
    """End a dispute in favour of `claim`, and reject its other sides.

    With `both`, all its sides stay as plain claims.
    """

    path: str
    claim: str
    kb: str | None = None
    both: bool = False


class Reject(Request[Decided], frozen=True):
    """Take a claim out of the wiki and out of answers, for good."""

    path: str
    claim: str
    kb: str | None = None


class Confirm(Request[Decided], frozen=True):
    """Vouch for an unverified claim, which then has no mark."""

    path: str
    claim: str
    kb: str | None = None


class Dismiss(Request[Decided], frozen=True):
    """Say that something is no subject, so that it has no article."""

    name: str
    kb: str | None = None


class Alias(Request[Decided], frozen=True):
    """Say that `other` is another name for `name`. If both have an article, the two are merged."""

    name: str
    other: str
    kb: str | None = None


class Merge(Request[Decided], frozen=True):
    """Move all of an article `into` another, which gets its title as an alias, and its links."""

    path: str
    into: str
    kb: str | None = None


class Rename(Request[Decided], frozen=True):
    """Give an article another `title`, another `topic` folder or both. Links follow it."""

    path: str
    title: str = ""
    kb: str | None = None
    topic: str = ""


class Delete(Request[Decided], frozen=True):
    """Delete an article for good. With `force`, one that a person wrote in goes to the trash."""

    path: str
    kb: str | None = None
    force: bool = False


class Tidy(Request[Decided], frozen=True):
    """Remove the untouched articles of an earlier release that are no subjects, as one decision."""

    kb: str | None = None


class Exclude(Request[Decided], frozen=True):
    """Keep the sources that match a gitignore `pattern` searchable, but out of the wiki."""

    pattern: str
    kb: str | None = None


class Purge(Request[Decided], frozen=True):
    """Exclude sources, and erase their words from the articles, the index and the log."""

    pattern: str
    kb: str | None = None


class DecisionList(Message, frozen=True):
    kb: str
    decisions: list[Decision]


class ListDecisions(Request[DecisionList], frozen=True):
    """List the decisions that stand, the oldest first."""

    kb: str | None = None


class Undo(Request[Decided], frozen=True):
    """Take a decision back."""

    id: str
    kb: str | None = None


class ArticleChange(Message, frozen=True):
    """`kind` is such as created, added, revised, disputed, outdated, fixed or deleted."""

    date: str
    kind: str
    text: str
    source: str | None = None


class Revision(Message, frozen=True):
    """An article as it was from `time` on. `changes` are what sets it apart from the one before."""

    id: str
    time: str
    why: str
    by_hand: bool
    exists: bool
    changes: list[ArticleChange]


class Revisions(Message, frozen=True):
    kb: str
    path: str
    revisions: list[Revision]


class ListRevisions(Request[Revisions], frozen=True):
    """List the revisions of an article, also of a deleted one, the latest first."""

    path: str
    kb: str | None = None

    @classmethod
    def operation(cls) -> str:
        return "history"


class Restore(Request[Decided], frozen=True):
    """Bring back a `revision` of an article, or else the one before the present."""

    path: str
    revision: str = ""
    kb: str | None = None


class ArticleHistory(Message, frozen=True):
    path: str
    title: str
    exists: bool
    changes: list[ArticleChange]


class History(Message, frozen=True):
    kb: str
    since: str
    articles: list[ArticleHistory]


class Changes(Request[History], frozen=True):
    """Tell what changed, by article, the latest first.

    `since` is a day such as 2026-03-02, today, yesterday, or a span such as 7d or 2w.
    """

    since: str = "7d"
    kb: str | None = None
    path: str | None = None

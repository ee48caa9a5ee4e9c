"""The four verdicts, and the rule that a compile's edits must bear its verdict out."""

from collections.abc import Collection

from rawikid.wiki.errors import Refusal

NEW = "new"
UPDATE = "update"
DISPUTED = "disputed"
NO_MATERIAL = "no material"
VERDICTS = (NEW, UPDATE, DISPUTED, NO_MATERIAL)


def in_order(verdicts: Collection[str]) -> list[str]:
    return [verdict for verdict in VERDICTS if verdict in verdicts]


def checked_verdicts(given: Collection[str] | None, earned: Collection[str]) -> list[str]:
    """The verdicts to log: all that the edits earned, provided that `given` claims no other."""
    borne_out = in_order(earned) or [NO_MATERIAL]
    if given is None:
        return borne_out
    if not given or any(verdict not in VERDICTS for verdict in given):
        raise Refusal("verdict", f"A verdict is one or more of: {', '.join(VERDICTS)}.")
    for verdict in given:
        if verdict not in borne_out:
            done = "The edits made" if earned else "No claim was written or changed, so the edits"
            raise Refusal(
                "verdict",
                f'{done} do not bear out "{verdict}". Make the edit first, or finish with: '
                f"{', '.join(borne_out)}.",
            )
    return borne_out

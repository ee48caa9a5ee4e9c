"""The refusals that formats share. One for a limit names its setting."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Literal

from rawikid.settings import MEGABYTE, Limits
from rawikid.sources.document import SourceError

SizeLimit = Literal["file_mb", "text_mb", "unpacked_mb", "fetch_mb"]


def past_limit(code: str, what: str, setting: str) -> SourceError:
    return SourceError(code, f"{what}. To allow more, raise `limits.{setting}` in the settings.")


def check_size(what: str, size: int, setting: SizeLimit, limits: Limits) -> None:
    allowed = getattr(limits, setting)
    if size > allowed * MEGABYTE:
        raise past_limit("too_large", f"{what} is larger than {allowed} MB", setting)


def too_deep(limits: Limits) -> SourceError:
    return past_limit("too_deep", f"The file nests more than {limits.nesting} levels", "nesting")


def check_nesting(steps: Iterable[int], limits: Limits) -> None:
    """`steps` has 1 for each level that opens and -1 for each that closes."""
    if any(map(limits.nesting.__lt__, accumulate(steps))):
        raise too_deep(limits)


def password_protected() -> SourceError:
    return SourceError(
        "password_protected", "The file is password-protected. Save a copy without the password."
    )


def cut_off() -> SourceError:
    return SourceError("truncated", "The file is cut off before its end. Copy or fetch it again.")


def misnamed() -> SourceError:
    return SourceError("damaged", "The file is not what its extension says.")


def damaged() -> SourceError:
    return SourceError("damaged", "The file is damaged. Copy it again, or save it anew.")

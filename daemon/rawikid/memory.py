"""Keeping an idle daemon small."""

import ctypes
import gc
import sys
from typing import TypeVar

import msgspec

S = TypeVar("S", bound=msgspec.Struct)


def shared(struct: S, *fields: str) -> S:
    """Several stores name each file and its hash. Loaded this way, they hold one copy."""
    strings = {field: sys.intern(getattr(struct, field)) for field in fields}
    return msgspec.structs.replace(struct, **strings)


def release_freed() -> None:
    """glibc keeps what each thread once used, so a daemon would idle at its peak size."""
    gc.collect()  # an idle daemon makes too few objects to set off a collection
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)

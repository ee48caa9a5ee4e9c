"""Keeping an idle daemon small."""

import ctypes
import gc
import sys
from importlib import import_module
from typing import TypeVar

import msgspec

S = TypeVar("S", bound=msgspec.Struct)

_M_ARENA_MAX = -8
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def shared(struct: S, *fields: str) -> S:
    """Several stores name each file and its hash. Loaded this way, they hold one copy."""
    strings = {field: sys.intern(getattr(struct, field)) for field in fields}
    return msgspec.structs.replace(struct, **strings)


def start_small() -> None:
    """Before the daemon's imports and threads."""
    # glibc never trims the top of a further arena, so each thread would keep its peak.
    if tune := getattr(ctypes.CDLL(None), "mallopt", None):
        tune(_M_ARENA_MAX, 1)
    # structlog imports 10 MB of rich if it can, for coloured tracebacks that no log of ours has.
    if "rich" not in sys.modules:
        sys.modules["rich"] = None  # type: ignore[assignment]
        try:
            import_module("structlog")
        finally:
            del sys.modules["rich"]


def collect_rarely() -> None:
    """After the imports. A collection stops every thread, and few of our objects are in cycles."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def release_freed() -> None:
    """glibc keeps what each thread once used, so a daemon would idle at its peak size."""
    gc.collect()  # an idle daemon makes too few objects to set off a collection
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)

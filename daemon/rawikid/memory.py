"""Giving freed memory back to the system."""

import ctypes
import gc


def release_freed() -> None:
    """glibc keeps what each thread once used, so a daemon would idle at its peak size."""
    gc.collect()  # an idle daemon makes too few objects to set off a collection
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)

"""Giving freed memory back to the system."""

import ctypes


def release_freed() -> None:
    """glibc keeps what each thread once used, so a daemon would idle at its peak size."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)

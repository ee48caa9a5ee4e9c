"""Waiting for something that happens in the background."""

import time


def until(look, seconds=60):
    """Return the first true value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (value := look()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.03)
    return value

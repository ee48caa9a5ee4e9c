"""Reading a file as release 0.1.0 did, so that what was quoted from it then is still found."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_first = ContextVar("first", default=False)


def is_first() -> bool:
    return _first.get()


@contextmanager
def reading(first: bool) -> Iterator[None]:
    token = _first.set(first)
    try:
        yield
    finally:
        _first.reset(token)

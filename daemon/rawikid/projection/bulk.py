"""Bulk work at low priority, off the daemon's interpreter lock, which queries need."""

import errno
from collections.abc import Callable
from typing import TypeVar

from rawikid.process import ChildKind, Died, Overdue, Pool

T = TypeVar("T")

# Two for all bases: one reads files while the other posts. Each idles long enough to bridge two
# batches; a new start costs about a quarter of a second.
LEARNERS = 2
_LEARNER = Pool(ChildKind("rawiki-learner", idle_seconds=5, niceness=10), size=LEARNERS)
# A batch takes seconds, but the merge of a large index on a busy machine many minutes.
_DEADLINE_SECONDS = 3600


def in_bulk(work: Callable[[], T]) -> T:
    """Raises what the work raises, and `OSError` if the process dies or hangs."""
    try:
        return _LEARNER.call(work, _DEADLINE_SECONDS)
    except (Died, Overdue):
        raise OSError(errno.ECHILD, "The process that learns files died") from None

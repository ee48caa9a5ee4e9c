"""Parsers of binary formats, each in a child process that is held to a time and a memory limit."""

import os
import signal
from functools import partial

from rawikid.process import Child, ChildKind, Died, Overdue, Pool, reporter
from rawikid.settings import MEGABYTE, Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import extract, ocr
from rawikid.sources.extract.refusals import past_limit

# It idles long enough to serve a folder that is being copied in, file by file.
_PARSER = ChildKind("rawiki-parser", idle_seconds=10, niceness=5, quiet=True)
# At least two, so that a parser that hangs does not hold up a preview or another base.
_MOST_PARSERS = min(4, max(2, os.cpu_count() or 1))
# The daemon ends a parser that overruns. The alarm ends one that has outlived its daemon.
_ALARM_MARGIN_SECONDS = 5
_LONGEST_REASON = 200


class Parsers:
    def __init__(self) -> None:
        self._pool = Pool(_PARSER, _MOST_PARSERS)

    def parse(self, data: bytes, suffix: str, limits: Limits) -> Document:
        """Raises `SourceError`."""

        # macOS does not enforce a memory rlimit, so memory is watched.
        def watch(child: Child | None) -> None:
            if child and child.memory() > limits.parse_memory_mb * MEGABYTE:
                what = f"Reading the file takes more than {limits.parse_memory_mb} MB of memory"
                raise past_limit("parser_memory", what, "parse_memory_mb")

        try:
            work = partial(_parse_in_child, data, suffix, limits)
            return self._pool.call(work, limits.parse_seconds, watch)
        except Overdue:
            what = f"Reading the file takes more than {limits.parse_seconds:g} seconds"
            raise past_limit("parser_timeout", what, "parse_seconds") from None
        except Died as death:
            # These signals come from outside, so they say nothing about the file.
            if death.status in (None, -signal.SIGKILL, -signal.SIGTERM):
                said = "The parser was stopped. The file will be read again."
                raise SourceError("unreadable", said) from None
            said = f"The parser crashed on this file (status {death.status})."
            raise SourceError("parser_crashed", said) from None
        except OSError as error:
            said = f"No parser could be started: {error.strerror}."
            raise SourceError("unreadable", said) from None

    def close(self) -> None:
        """A file that is being parsed fails as `unreadable`."""
        self._pool.close()


def parse(data: bytes, suffix: str, limits: Limits) -> Document:
    """In this process. Raises only `SourceError`."""
    try:
        return extract(data, suffix, limits)
    except SourceError:
        raise
    except Exception as error:  # A parser given a damaged file can raise anything.
        reason = ascii(error)[:_LONGEST_REASON]
        said = f"The file is damaged, or is no {suffix} file: {reason}"
        raise SourceError("damaged", said) from None


def _parse_in_child(data: bytes, suffix: str, limits: Limits) -> Document:
    report, seconds = reporter(), int(limits.parse_seconds) + _ALARM_MARGIN_SECONDS

    def page_read() -> None:
        signal.alarm(seconds)
        report(None)

    ocr.page_listeners[:] = [page_read]
    signal.alarm(seconds)
    try:
        return parse(data, suffix, limits)
    finally:
        signal.alarm(0)

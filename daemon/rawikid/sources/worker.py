"""The process in which parsers of binary formats run, one file at a time."""

import os
import signal
import sys
import threading
from multiprocessing.connection import Connection

import msgspec

from rawikid.settings import Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import extract, ocr

# The daemon ends a parser that overruns. The alarm ends one that has outlived its daemon.
_ALARM_MARGIN_SECONDS = 5
_LONGEST_REASON = 200


class Job(msgspec.Struct, frozen=True):
    """Sent ahead of the file's bytes."""

    suffix: str
    limits: Limits


class Parsed(msgspec.Struct, frozen=True, tag=True):
    document: Document


class Failed(msgspec.Struct, frozen=True, tag=True):
    code: str
    message: str


class Advanced(msgspec.Struct, frozen=True, tag=True):
    """OCR has read a page, so the time limit starts anew."""


Report = Parsed | Failed | Advanced


def parse(data: bytes, job: Job) -> Parsed | Failed:
    try:
        return Parsed(extract(data, job.suffix, job.limits))
    except SourceError as error:
        return Failed(error.code, error.message)
    except Exception as error:  # A parser given a damaged file can raise anything.
        reason = ascii(error)[:_LONGEST_REASON]
        return Failed("damaged", f"The file is damaged, or is no {job.suffix} file: {reason}")


def serve(connection: Connection) -> None:
    def start_clock() -> None:
        signal.alarm(int(job.limits.parse_seconds) + _ALARM_MARGIN_SECONDS)

    def advance() -> None:
        start_clock()
        connection.send_bytes(msgspec.msgpack.encode(Advanced()))

    ocr.page_listeners.append(advance)
    while True:
        job = msgspec.msgpack.decode(connection.recv_bytes(), type=Job)
        start_clock()
        report = parse(connection.recv_bytes(), job)
        signal.alarm(0)
        connection.send_bytes(msgspec.msgpack.encode(report))


def _exit_with_daemon() -> None:
    # The daemon never writes to this pipe, which closes however the daemon ends.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_daemon, daemon=True).start()
    serve(Connection(int(sys.argv[1])))

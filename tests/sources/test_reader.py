"""Reading through real worker processes, and what happens when one misbehaves."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest

from rawikid.bases.layout import Layout
from rawikid.settings import Limits
from rawikid.sources.document import SourceError
from rawikid.sources.reader import Reader
from tests.daemons import write_files
from tests.sources.samples import docx, word_paragraph
from tests.waiting import until

GOOD = docx(word_paragraph("Tea"))
# A few kilobytes that take a parser many seconds and hundreds of megabytes.
GREEDY = docx("<w:p/>" * 3_000_000)


@pytest.fixture
def reader():
    with closing(Reader(Limits())) as reader:
        yield reader
    assert workers() == []


def workers():
    children = psutil.Process().children()
    alive = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in alive if "rawiki-parser" in child.cmdline()]


def failure(action, *arguments):
    with pytest.raises(SourceError) as raised:
        action(*arguments)
    return raised.value


@pytest.mark.parametrize(
    ("setting", "value", "code"),
    [("parse_seconds", 0.5, "parser_timeout"), ("parse_memory_mb", 120, "parser_memory")],
)
def test_a_parser_past_a_limit_is_ended_and_the_next_file_is_read(reader, setting, value, code):
    reader.limits = Limits(**{setting: value})
    error = failure(reader.parse, GREEDY, "a.docx")
    assert (error.code, f"limits.{setting}" in error.message, workers()) == (code, True, [])
    reader.limits = Limits()
    assert reader.parse(GOOD, "b.docx").text == "Tea\n"


@pytest.mark.parametrize(
    ("ending", "code"), [(signal.SIGKILL, "unreadable"), (signal.SIGSEGV, "parser_crashed")]
)
def test_a_dead_parser_costs_only_its_own_file(reader, ending, code):
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(failure, reader.parse, GREEDY, "a.docx")
        [worker] = until(workers)
        worker.suspend()
        assert reader.parse(GOOD, "b.docx").text == "Tea\n"
        worker.send_signal(ending)
        with suppress(psutil.NoSuchProcess):  # SIGKILL ends a stopped process too
            worker.resume()
        assert stuck.result().code == code


def test_what_is_no_readable_file_of_the_base_is_refused(reader, tmp_path):
    write_files(tmp_path, {"raw/big.txt": "x" * 1_100_000, "other.txt": "x", "raw/a.zip": "x"})
    (tmp_path / "raw/link.txt").symlink_to(tmp_path / "other.txt")
    os.mkfifo(tmp_path / "raw/pipe.txt")
    reader.limits = Limits(file_mb=1)
    codes = {
        "big.txt": "too_large",
        "link.txt": "outside_base",
        "pipe.txt": "unreadable",
        "gone.txt": "missing",
        "a.zip": "unsupported",
    }
    layout = Layout(tmp_path.resolve())
    assert {name: failure(reader.read, layout, f"raw/{name}").code for name in codes} == codes

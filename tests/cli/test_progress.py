import pytest

from rawiki.cli.layout import width_of
from rawiki.cli.progress import ProgressDisplay, describe, live_line
from rawiki.protocol.envelope import Progress


@pytest.mark.parametrize(
    ("progress", "text"),
    [
        (
            Progress("embed", "law", 1200, 4000, 95),
            "Embedding law: 1,200 of 4,000, about 2 min left",
        ),
        (Progress("scan", "law", 70), "Scanning law: 70"),
        (
            Progress("download", None, 10**8, 47 * 10**7, 4000, "e5"),
            "Downloading: 100 of 470 MB, about 1 h 7 min left (e5)",
        ),
    ],
)
def test_progress_names_the_work_and_gives_an_estimate(progress, text):
    assert describe(progress) == text


def test_a_log_gets_a_plain_line_now_and_then(capsys):
    second = 0
    display = ProgressDisplay(lambda: second)
    for second in range(12):
        display.show(Progress("learn", "a\x1b[2J", second, 12))
    display.end()
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.splitlines() == [f"Learning a␛[2J: {done} of 12" for done in (1, 6, 11)]


@pytest.mark.parametrize("width", [10, 61, 120])
def test_the_live_line_never_wraps(width):
    progress = Progress("compile", "法律", 3, 10, 5, "raw/" + "合同" * 80)
    assert width - 2 <= width_of(live_line(progress, "*", width)) <= width


def test_no_estimate_is_given_before_there_is_something_to_go_by():
    assert describe(Progress("embed", "law", 1, 4000, 10**6)) == "Embedding law: 1 of 4,000"


def test_of_tasks_that_run_together_the_one_that_others_wait_for_is_shown(capsys):
    second = 0
    display = ProgressDisplay(lambda: second)
    for second in range(1, 6):
        for task in ("learn", "embed") if second < 3 else ("embed",):
            display.show(Progress(task, "law", second))
    assert capsys.readouterr().err.splitlines() == ["Learning law: 1", "Embedding law: 4"]

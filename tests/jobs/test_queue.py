import pytest

from rawikid.jobs.job import Failure, Job
from rawikid.jobs.queue import Queue
from rawikid.jobs.store import Store
from rawikid.settings import JobSettings

SETTINGS = JobSettings(retry_seconds=5, max_retry_seconds=30, attempts=3)


class Desk:
    def __init__(self, file):
        self.now, self.file = 1000.0, file
        self.reopen()

    def reopen(self):
        self.queue = Queue(Store(self.file), lambda: self.now)

    def due(self):
        return self.queue.due("learn", "a", 100)

    def take_turn(self):
        with self.queue.turn(("learn",), lambda *_: True) as (kind, base):
            (job,) = self.queue.due(kind, base, 1)
            self.queue.finish([job])
            return job.base + job.path


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "state.sqlite")


def test_duplicates_merge_and_jobs_outlast_the_process(desk):
    desk.queue.put(Job("learn", "a", "x", version=version) for version in "1122")
    desk.reopen()
    assert [(job.path, job.version) for job in desk.due()] == [("x", "2")]


def test_a_change_during_a_job_is_not_finished_with_it(desk):
    desk.queue.put([Job("learn", "a", "x", version="1")])
    running = desk.due()
    desk.queue.put([Job("learn", "a", "x", version="2")])
    desk.queue.finish(running)
    assert [job.version for job in desk.due()] == ["2"]


def test_failures_of_the_machine_back_off_up_to_the_limit_and_never_park(desk):
    desk.queue.put([Job("learn", "a", "x", version="1")])
    for wait in (5, 10, 20, 30, 30):
        desk.queue.fail([(desk.due()[0], Failure("disk_full", "Full."))], SETTINGS)
        desk.now += wait - 1
        assert desk.due() == []
        desk.now += 1
    assert [job.parked for job in desk.due()] == [False]


def test_a_source_that_keeps_failing_is_parked_until_it_changes(desk):
    desk.queue.put([Job("learn", "a", "x", version="1")])
    for _ in range(SETTINGS.attempts):
        desk.queue.fail([(desk.due()[0], Failure("corrupt", "Bad.", own=True))], SETTINGS)
        desk.now += 100
    desk.queue.put([Job("learn", "a", "x", version="1")])
    assert desk.due() == []
    assert desk.queue.get("learn", "a", "x").problem.parked
    desk.queue.put([Job("learn", "a", "x", version="2")])
    assert [job.failures for job in desk.due()] == [0]


def test_bases_take_turns_and_a_request_goes_first(desk):
    desk.queue.put(Job("learn", base, path) for base in "ab" for path in "123")
    desk.queue.put([Job("learn", "b", "3", urgent=True)])
    assert [desk.take_turn() for _ in range(6)] == ["b3", "a1", "b1", "a2", "b2", "a3"]


def test_a_clock_set_far_back_strands_no_job(desk):
    desk.queue.put([Job("learn", "a", "x", due=desk.now + 1)])
    desk.now -= 365 * 86400
    assert len(desk.due()) == 1

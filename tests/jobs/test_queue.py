import pytest

from rawikid.jobs.queue.job import Failure, Job
from rawikid.jobs.queue.queue import Queue
from rawikid.jobs.queue.store import QueueStore
from rawikid.settings import JobSettings

SETTINGS = JobSettings(retry_seconds=5, max_retry_seconds=30, attempts=3)


class EditSession:
    def __init__(self, file):
        self.now, self.file = 1000.0, file
        self.reopen()

    def reopen(self):
        self.queue = Queue(QueueStore(self.file), lambda: self.now)

    def due(self):
        return self.queue.due("learn", "a", 100)

    def take_turn(self):
        with self.queue.turn(("learn",), lambda *_: True) as (kind, base):
            (job,) = self.queue.due(kind, base, 1)
            self.queue.finish([job])
            return job.base + job.path


@pytest.fixture
def session(tmp_path):
    return EditSession(tmp_path / "state.sqlite")


def test_duplicates_merge_and_jobs_outlast_the_process(session):
    session.queue.put(Job("learn", "a", "x", version=version) for version in "1122")
    session.reopen()
    assert [(job.path, job.version) for job in session.due()] == [("x", "2")]


def test_a_change_during_a_job_is_not_finished_with_it(session):
    session.queue.put([Job("learn", "a", "x", version="1")])
    running = session.due()
    session.queue.put([Job("learn", "a", "x", version="2")])
    session.queue.finish(running)
    assert [job.version for job in session.due()] == ["2"]


def test_failures_of_the_machine_back_off_up_to_the_limit_and_never_park(session):
    session.queue.put([Job("learn", "a", "x", version="1")])
    for wait in (5, 10, 20, 30, 30):
        session.queue.fail([(session.due()[0], Failure("disk_full", "Full."))], SETTINGS)
        session.now += wait - 1
        assert session.due() == []
        session.now += 1
    assert [job.parked for job in session.due()] == [False]


def test_a_source_that_keeps_failing_is_parked_until_it_changes(session):
    session.queue.put([Job("learn", "a", "x", version="1")])
    for _ in range(SETTINGS.attempts):
        session.queue.fail([(session.due()[0], Failure("corrupt", "Bad.", own=True))], SETTINGS)
        session.now += 100
    session.queue.put([Job("learn", "a", "x", version="1")])
    assert session.due() == []
    assert session.queue.get("learn", "a", "x").problem.parked
    session.queue.put([Job("learn", "a", "x", version="2")])
    assert [job.failures for job in session.due()] == [0]


def test_bases_take_turns_and_a_request_goes_first(session):
    session.queue.put(Job("learn", base, path) for base in "ab" for path in "123")
    session.queue.put([Job("learn", "b", "3", urgent=True)])
    assert [session.take_turn() for _ in range(6)] == ["b3", "a1", "b1", "a2", "b2", "a3"]


def test_a_clock_set_far_back_strands_no_job(session):
    session.queue.put([Job("learn", "a", "x", due=session.now + 1)])
    session.now -= 365 * 86400
    assert len(session.due()) == 1

"""The real roster and workers, under a clock that the test sets."""

import datetime
import time
from types import SimpleNamespace

import msgspec
import pytest

from rawiki.paths import Paths
from rawikid.bases.records import Base
from rawikid.bases.registry import Registry
from rawikid.jobs import requested, workers
from rawikid.jobs.nightly import Nightly
from rawikid.jobs.open_bases import OpenBases
from rawikid.jobs.runners import learning
from rawikid.jobs.services import Services
from rawikid.settings import Settings
from tests.daemons import NO_MODELS, write_files
from tests.projection.harness import WordVectors
from tests.waiting import until

TEA = "# Oolong\n\nOolong tea is a partly oxidised tea that is rolled into tight balls by hand.\n"


def at(text):
    return datetime.datetime.fromisoformat(text).timestamp()


class Laptop:
    def __init__(self, folder, start, base, nightly):
        self.now, self.root, self.runs = at(start), folder / "kb", []
        write_files(self.root, {"raw/tea.md": TEA})
        paths = Paths.resolve(folder / "home")
        sections = NO_MODELS | {"nightly": nightly, "wiki": {"quiet_seconds": 0}}
        self.services = Services(paths, msgspec.convert(sections, Settings), self._heard)
        self.open_bases = OpenBases(Registry(paths), self.services)
        self.open_bases.registry.add_base(Base("id", "kb", "user", str(self.root), **base))
        self.open_bases.sync()
        self.base = self.open_bases.get("id")
        self.workers = workers.Workers(self.open_bases)
        self.workers.start()
        self.restart()

    def restart(self):
        self.nightly = Nightly(self.open_bases, lambda: self.now)

    def _heard(self, owner, event):
        if event.kind == "nightly" and "lint" not in event.message:
            moment = datetime.datetime.fromtimestamp(self.now).strftime("%m-%d %H:%M")
            self.runs.append(moment + (" failed" if event.message.startswith("failed") else ""))

    def check_at(self, text):
        self.now = at(text)
        self.nightly.check()

    def awake_until(self, text):
        while self.now + 1800 <= at(text):
            self.now += 1800
            self.nightly.check()

    def settle(self):
        requested.look(self.base, lambda done: requested.await_work(self.base, done))
        until(lambda: self.workers.is_idle(self.base))


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    made = []

    def start(moment, zone="UTC0", base=None, **nightly):
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        made.append(Laptop(tmp_path, moment, base or {"compile": "manual"}, nightly))
        clock = SimpleNamespace(time=lambda: made[0].now, monotonic=time.monotonic)
        monkeypatch.setattr(workers, "time", clock)
        return made[0]

    yield start
    made[0].services.close()
    made[0].workers.join(30)
    made[0].open_bases.close()
    monkeypatch.undo()
    time.tzset()


def test_the_window_holds_its_start_and_not_its_end(laptop):
    one = laptop("2026-05-01 23:00", catch_up=False)
    for moment in ("01 23:59:59", "02 00:00", "02 05:59", "03 06:00", "04 05:59:59"):
        one.check_at(f"2026-05-{moment}")
    assert one.runs == ["05-02 00:00", "05-04 05:59"]


def test_a_window_across_midnight_is_one_night(laptop):
    one = laptop("2026-05-01 12:00", start="22:00", end="04:00")
    one.awake_until("2026-05-03 12:00")
    assert one.runs == ["05-01 22:00", "05-02 22:00"]


def test_a_failed_night_is_tried_again_and_a_restart_repeats_none(laptop):
    one = laptop("2026-05-01 23:30")
    (one.root / "raw").rename(one.root / "away")
    one.awake_until("2026-05-02 00:30")
    assert "offline" in one.nightly.state(one.base).last_result
    (one.root / "away").rename(one.root / "raw")
    one.awake_until("2026-05-02 02:00")
    one.restart()
    one.awake_until("2026-05-02 12:00")
    assert one.runs == ["05-02 00:00 failed", "05-02 00:30 failed", "05-02 01:00"]
    state = one.nightly.state(one.base)
    assert (state.last_run[:16], state.next_run[:16]) == ("2026-05-02T01:00", "2026-05-03T00:00")


@pytest.mark.parametrize(("catch_up", "runs"), [(True, ["05-04 09:30"]), (False, [])])
def test_nights_slept_through_are_made_up_once_after_a_rest(laptop, catch_up, runs):
    one = laptop("2026-05-01 20:00", catch_up=catch_up)
    one.awake_until("2026-05-01 22:00")
    one.check_at("2026-05-04 09:00")
    one.awake_until("2026-05-04 20:00")
    assert one.runs == runs


SPRING = ("03-06", "03-07", "03-08", "03-09")
AUTUMN = ("10-30", "10-31", "11-01", "11-02")
NEW_YORK = "EST5EDT,M3.2.0,M11.1.0"
HAVANA = "CST5CDT,M3.2.0/0,M11.1.0/1"  # it skips, and repeats, the hour after midnight


@pytest.mark.parametrize("days", [SPRING, AUTUMN])
@pytest.mark.parametrize(
    ("zone", "start", "end"),
    [(HAVANA, "00:00", "06:00"), (NEW_YORK, "02:00", "03:00"), (NEW_YORK, "01:00", "02:00")],
)
def test_a_clock_change_neither_skips_nor_doubles_a_night(laptop, days, zone, start, end):
    one = laptop(f"2026-{days[0]} 12:00", zone, start=start, end=end, catch_up=False)
    one.awake_until(f"2026-{days[-1]} 12:00")
    assert tuple(run[:5] for run in one.runs) == days[1:]


def test_a_nightly_base_compiles_and_is_linted_in_the_window_alone(laptop):
    one = laptop("2026-05-01 20:00", base={"compile": "nightly"})
    one.awake_until("2026-05-01 23:30")
    one.settle()
    assert (one.base.projection.totals().docs, one.base.wiki.compiled_count()) == (1, 0)
    one.awake_until("2026-05-02 00:00")
    one.settle()
    assert one.base.wiki.compiled_count() == 1
    assert "lint: 0 fixed" in one.nightly.state(one.base).last_result
    one.awake_until("2026-05-02 06:00")
    write_files(one.root, {"raw/late.md": TEA.replace("Oolong", "Sencha")})
    one.settle()
    assert (one.base.projection.totals().docs, one.base.wiki.compiled_count()) == (2, 1)


def test_with_auto_learn_off_the_night_learns_nothing(laptop):
    one = laptop("2026-05-01 23:30", base={"compile": "manual", "auto_learn": False})
    one.awake_until("2026-05-02 01:00")
    one.settle()
    assert one.nightly.state(one.base).last_result == "auto_learn is off"
    assert one.base.projection.totals().docs == 0


def test_bulk_embedding_waits_for_mains_power(laptop, monkeypatch):
    one = laptop("2026-05-01 12:00")
    write_files(one.root, {f"raw/{n}.txt": f"Note number {n}." for n in range(250)})
    one.settle()
    battery = SimpleNamespace(power_plugged=False)
    monkeypatch.setattr(learning.psutil, "sensors_battery", lambda: battery)
    one.services.models = models = WordVectors()
    one.services.settings = Settings()
    one.base.schedule("embed")
    one.settle()
    assert (one.services.queue.get("embed", "id").code, models.embedded) == ("on_battery", [])
    battery.power_plugged = True
    one.base.schedule("embed")
    one.settle()
    assert len(models.embedded) == 251

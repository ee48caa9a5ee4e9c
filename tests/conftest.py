import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.daemons import RERANKER, Daemon

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--steps", type=int, default=60, help="of the person in tests/wiki/years")
    parser.addoption("--seeds", default="1", help="of that person, as 7 or 1-20")


def _daemons(tmp_path_factory):
    started = []

    def start(settings_toml="", model=False):
        started.append(Daemon(tmp_path_factory.mktemp("daemon"), settings_toml, model))
        return started[-1].start()

    yield start
    for daemon in started:
        daemon.client.close()
        daemon.stop()
    assert [error for daemon in started for error in daemon.logged_errors()] == []


@pytest.fixture
def start_daemon(tmp_path_factory):
    """Starts daemons, and fails the test if one of them logs an unexpected error."""
    yield from _daemons(tmp_path_factory)


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()


@pytest.fixture(scope="module")
def start_module_daemon(tmp_path_factory):
    yield from _daemons(tmp_path_factory)


@pytest.fixture(scope="module")
def module_daemon(start_module_daemon):
    """One daemon for all tests of a file, each of which makes bases of its own."""
    return start_module_daemon()


@pytest.fixture(scope="module")
def asking_daemon(start_module_daemon):
    """As `module_daemon`, with the reranker. Its tests are marked `model`."""
    return start_module_daemon(RERANKER).await_reranker()


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("RAWIKI_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set RAWIKI_DATA to the folder of public data sets")
    return Path(folder)

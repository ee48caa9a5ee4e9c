"""Installing and removing the service, with a real daemon under a stand-in supervisor."""

import shlex
import sys
from pathlib import Path

import pytest

from rawiki import launcher, service
from rawiki.errors import Unavailable
from tests.daemons import Daemon


@pytest.fixture
def home(tmp_path, monkeypatch):
    daemon = Daemon(tmp_path / "100% 知识 库")
    (programs := tmp_path / "bin").mkdir()
    stand_in = shlex.join([sys.executable, str(Path(__file__).with_name("supervisor.py"))])
    for name in ("systemctl", "launchctl"):
        (programs / name).write_text(f'#!/bin/sh\nexec {stand_in} "$@"\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAWIKI_HOME", str(daemon.home))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    yield daemon
    daemon.stop()


@pytest.mark.parametrize("supervisor", ["systemd", "launchd"])
def test_the_service_runs_the_daemon_until_it_is_removed(home, supervisor):
    target = service.service_for(home.paths, supervisor)
    service.install(target)
    launcher.await_socket(home.paths, spawn=False)
    found = service.inspect(target)
    assert (found.installed, found.current, found.pid) == (True, True, home.pid)
    assert service.uninstall(target)
    assert (home.pid, service.inspect(target).installed) == (None, False)


def test_a_client_starts_the_service_and_no_daemon_of_its_own(home):
    target = service.service_for(home.paths)
    target.file.parent.mkdir(parents=True)
    target.file.write_text(target.text())
    launcher.await_socket(home.paths, spawn=True)
    assert home.client.hello().pid == service.inspect(target).pid


def test_without_a_supervisor_nothing_is_installed(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    target = service.service_for(home.paths)
    with pytest.raises(Unavailable, match="Nothing was installed"):
        service.install(target)
    assert not target.file.exists()

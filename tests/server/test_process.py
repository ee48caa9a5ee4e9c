import os
import signal
import socket
import subprocess
import tempfile

import pytest

from rawiki.daemon_process import EXIT_ALREADY_RUNNING, daemon_command
from rawiki.errors import LimitExceeded
from tests.waiting import until


def test_a_second_daemon_leaves_the_first_its_socket(module_daemon):
    second = subprocess.run(daemon_command(), env=module_daemon.env, capture_output=True, text=True)
    assert second.returncode == EXIT_ALREADY_RUNNING
    assert str(module_daemon.client.hello().pid) in second.stderr


def test_sighup_rereads_the_settings_and_wrong_ones_change_nothing(module_daemon):
    def reloaded(settings):
        module_daemon.configure(settings)
        os.kill(module_daemon.pid, signal.SIGHUP)

    reloaded("limits.query_chars = 5")
    until(lambda: "settings read" in module_daemon.paths.log_file.read_text())
    reloaded("limits.query_chars = -1")
    (problem,) = until(lambda: module_daemon.client.status().problems)
    assert "limits.query_chars" in problem.message
    with pytest.raises(LimitExceeded, match="over 5 characters"):
        module_daemon.client.search("quokka")
    reloaded("")
    until(lambda: not module_daemon.client.status().problems)


def test_systemd_hears_ready_then_pings_then_a_clean_stop(daemon):
    daemon.stop()
    with (
        tempfile.TemporaryDirectory() as short,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        systemd.bind(f"{short}/notify")
        systemd.settimeout(60)
        daemon.env |= {"NOTIFY_SOCKET": f"{short}/notify", "WATCHDOG_USEC": "900000"}
        daemon.start()
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        daemon.process.terminate()
        until(lambda: systemd.recv(99) == b"STOPPING=1")
    assert daemon.process.wait() == 0
    assert list(daemon.paths.sockets.glob("*.sock")) == []

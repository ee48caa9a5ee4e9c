"""The files that `rawiki service` writes, read back by their real parsers."""

import os
import plistlib
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawiki.errors import Unavailable
from rawiki.paths import Paths
from rawiki.service import http_beside, service_for

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd-analyze")


def verify(unit, folder):
    """What systemd makes of a unit, without running it."""
    file = folder / unit.name
    file.write_text(unit.text(), "utf-8")
    environment = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "LANG": "C.UTF-8"}
    command = [shutil.which("systemd-analyze"), "--user", "verify", str(file)]
    plain = subprocess.run(command, env=environment, capture_output=True, text=True)
    environment["SYSTEMD_LOG_LEVEL"] = "debug"
    return plain, subprocess.run(command, env=environment, capture_output=True, text=True).stdout


@needs_systemd
@pytest.mark.parametrize("name", ["plain", "100% 知识 库 $HOME ${x} %h {y}", 'it\'s "so" \\n ;'])
def test_systemd_accepts_the_unit_and_reads_its_paths_as_written(name, tmp_path, monkeypatch):
    python = tmp_path / name / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))

    verdict, dump = verify(service_for(Paths.resolve(python.parent), "systemd"), tmp_path)

    assert (verdict.returncode, verdict.stderr) == (0, "")
    assert f"Environment: RAWIKI_HOME={python.parent}\n" in dump
    assert "Type: notify" in dump
    words = dump.split("Command Line: ")[1].splitlines()[0]
    echoed = subprocess.run(["sh", "-c", f"printf '%s\\n' {words}"], capture_output=True, text=True)
    assert echoed.stdout.splitlines()[-4:] == [str(python), "-P", "-m", "rawikid"]


@needs_systemd
def test_systemd_refuses_a_unit_whose_python_is_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    verdict, _ = verify(service_for(Paths.resolve(tmp_path), "systemd"), tmp_path)
    assert verdict.returncode != 0


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"], exclude_characters="/")))
def test_the_plist_gives_back_any_home(name):
    paths = Paths.resolve(f"/nowhere/{name[:50]} <&> % 知识")
    plist = plistlib.loads(service_for(paths, "launchd").text().encode())
    assert plist["EnvironmentVariables"]["RAWIKI_HOME"] == str(paths.home)
    assert plist["StandardErrorPath"] == str(paths.logs / "startup.log")
    assert plist["ProgramArguments"] == [sys.executable, "-P", "-m", "rawikid"]
    assert plist["KeepAlive"] == {"SuccessfulExit": False}
    assert plist["MaterializeDatalessFiles"] is True


@pytest.mark.parametrize("supervisor", ["systemd", "launchd"])
@pytest.mark.parametrize("name", ["a\nExecStartPre=/bin/false", os.fsdecode(b"caf\xe9")])
def test_a_home_that_no_file_can_hold_is_refused(supervisor, name):
    with pytest.raises(Unavailable, match="Rename that folder"):
        service_for(Paths.resolve(f"/nowhere/{name}"), supervisor).text()


@pytest.mark.parametrize("supervisor", ["systemd", "launchd"])
def test_folder_variables_are_kept_and_secrets_are_not(supervisor, monkeypatch):
    monkeypatch.setenv("HF_HOME", "/big/disk")
    monkeypatch.setenv("HF_TOKEN", "top-secret")
    text = service_for(Paths.resolve("/nowhere"), supervisor).text()
    assert "/big/disk" in text
    assert "top-secret" not in text


def test_each_home_has_a_service_of_its_own(monkeypatch):
    monkeypatch.delenv("RAWIKI_HOME", raising=False)
    names = [service_for(Paths.resolve(home), "systemd").name for home in (None, "/a", "/b")]
    assert names[0] == "rawiki.service"
    assert len(set(names)) == 3


@pytest.mark.parametrize("supervisor", [pytest.param("systemd", marks=needs_systemd), "launchd"])
def test_the_http_server_has_a_service_of_its_own(supervisor, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    daemon, http = (service_for(Paths.resolve(tmp_path), supervisor, port) for port in (None, 8123))
    assert http_beside(daemon) is None
    http.file.parent.mkdir(parents=True)
    http.file.write_text(http.text())
    assert (http_beside(daemon).port, daemon.file.exists()) == (8123, False)
    if supervisor == "launchd":
        words = plistlib.loads(http.file.read_bytes())["ProgramArguments"]
        assert words[-3:] == ["rawiki", "serve", "--port=8123"]
    else:
        verdict, dump = verify(http, tmp_path)
        assert (verdict.returncode, "-m rawiki serve --port=8123" in dump) == (0, True)

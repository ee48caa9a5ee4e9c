"""A stand-in for `systemctl` and `launchctl`, which runs what the installed file says to run."""

import os
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path

from rawiki.daemon_process import running_pid, stop_daemon
from rawiki.paths import Paths

HOME = Path.home()


def installed_command():
    for plist in HOME.glob("Library/LaunchAgents/*.plist"):
        values = plistlib.loads(plist.read_bytes())
        return values["ProgramArguments"], values["EnvironmentVariables"]
    [unit] = HOME.glob(".config/systemd/user/*.service")
    lines = [line.partition("=")[::2] for line in unit.read_text().replace("%%", "%").splitlines()]
    variables = (shlex.split(value)[0] for key, value in lines if key == "Environment")
    return shlex.split(dict(lines)["ExecStart"][1:]), dict(v.split("=", 1) for v in variables)


def main(words):
    paths, record = Paths.resolve(), HOME / "supervised"
    pid = running_pid(paths)
    supervised = pid if record.exists() and record.read_text() == str(pid) else None
    if "bootout" in words:
        (HOME / "leaving").touch()
    elif "bootstrap" in words and (HOME / "leaving").exists():
        (HOME / "leaving").unlink()
        raise SystemExit("Bootstrap failed: 5: Input/output error")
    if words & {"start", "bootstrap", "kickstart"} and not supervised:
        command, variables = installed_command()
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        environment = {"HOME": str(HOME), "PATH": os.defpath, **variables}
        record.write_text(str(subprocess.Popen(command, env=environment, **quiet).pid))
    elif words & {"disable", "bootout"} and supervised:
        stop_daemon(paths)
    elif "show" in words:
        print(f"ActiveState={'active' if supervised else 'inactive'}\nMainPID={supervised or 0}")
    elif "print" in words and supervised:
        print(f"\tpid = {supervised}")


if __name__ == "__main__":
    main(set(sys.argv[1:]))

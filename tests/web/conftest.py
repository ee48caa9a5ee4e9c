import subprocess
import sys

import pytest


@pytest.fixture(scope="module")
def launch_url(module_daemon):
    """What `rawiki ui` prints: the page's address, with its token."""
    command = [sys.executable, "-m", "rawiki", "ui", "--no-open"]
    errors = module_daemon.folder / "ui.log"
    with errors.open("w") as stderr:
        options = {"env": module_daemon.env, "stdout": subprocess.PIPE, "stderr": stderr}
        with subprocess.Popen(command, text=True, **options) as process:
            yield process.stdout.readline().strip()
            process.terminate()
    assert "Traceback" not in errors.read_text()

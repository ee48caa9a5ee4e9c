"""A real daemon process in a home of its own."""

import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec

from rawiki import Client
from rawiki.daemon_process import daemon_command, running_pid, stop_daemon
from rawiki.launcher import await_socket
from rawiki.paths import Paths
from rawikid.settings import Settings
from tests.waiting import until

QUICK = {
    "wiki": {"quiet_seconds": 0.1},
    "jobs": {"retry_seconds": 0.1},
    # The nightly check must not depend on the hour at which the tests run.
    "nightly": {"check_minutes": 100_000, "catch_up": False},
}
NO_MODELS = {role: {"model": ""} for role in ("embedder", "reranker", "checker")}
RERANKER = f'[reranker]\nmodel = "{Settings().reranker.model}"\n'


def write_files(folder, files):
    for name, content in files.items():
        file = Path(folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


class Daemon:
    def __init__(self, folder, settings_toml="", model=False):
        self.folder = Path(folder).resolve()
        self.home = self.folder / "home"
        self.paths = Paths.resolve(self.home)
        # The trash lies under the data folder.
        data = str(self.folder / "data")
        self.env = {**os.environ, "RAWIKI_HOME": str(self.home), "XDG_DATA_HOME": data}
        self.client = self.client_for(None)
        self.process = None
        self._model = model
        self.configure(settings_toml)

    def configure(self, settings_toml):
        """Write the settings: those given, over the ones that make tests quick."""
        settings = {}
        for layer in (QUICK, {} if self._model else NO_MODELS, tomllib.loads(settings_toml)):
            for section, values in layer.items():
                settings[section] = settings.get(section, {}) | values
        self.home.mkdir(parents=True, exist_ok=True)
        self.paths.settings_file.write_bytes(msgspec.toml.encode(settings))

    def client_for(self, bot):
        return Client(bot, home=self.home, timeout=120, autostart=False)

    @property
    def pid(self):
        return running_pid(self.paths)

    def start(self, command=None):
        self.process = subprocess.Popen(command or daemon_command(), env=self.env)
        until(lambda: self.pid == self.process.pid or self.process.poll() is not None)
        assert self.process.poll() is None, "the daemon did not start"
        await_socket(self.paths, spawn=False)
        return self

    def stop(self):
        stop_daemon(self.paths)
        if self.process:
            self.process.wait()

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        until(lambda: self.pid is None)
        self.process.wait()

    def make_base(self, files=None, name="kb", **settings):
        root = self.folder / "bases" / name
        write_files(root / "raw", files or {})
        base = self.client.init(str(root), name, settings=settings).base
        self.client.wait(base.id)
        return self.client.status(base.id).bases[0].base

    def await_reranker(self):
        """`ask` gives no answer without it, and does not wait for a download."""
        base = self.make_base({"ready.md": "It is ready."}, "ready", compile="manual")

        def notes():
            return " ".join(self.client.ask("Is it ready?", base.id).degraded)

        until(lambda: "reranker" not in notes(), 280)
        self.client.remove_base(base.id)
        return self

    def cli(self, *args, **options):
        command = [sys.executable, "-m", "rawiki", *map(str, args)]
        options = {"env": self.env, "capture_output": True, "text": True} | options
        return subprocess.run(command, **options)

    def logged_errors(self):
        lines = self.paths.log_file.read_text().splitlines() if self.paths.log_file.exists() else []
        return [line for line in lines if '"level": "error"' in line]

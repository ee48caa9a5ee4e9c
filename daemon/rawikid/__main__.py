"""`python -m rawikid`: the daemon, in the foreground."""

import logging
import os
import resource
import sys
from contextlib import suppress
from importlib.resources import files

from rawiki.daemon_process import EXIT_ALREADY_RUNNING, EXIT_WRONG_SETTINGS, running_pid
from rawiki.errors import InvalidSettings, RawikiError, VersionMismatch
from rawiki.paths import Paths
from rawikid.files import replace_file
from rawikid.memory import collect_rarely, start_small
from rawikid.server.lock import take_lock
from rawikid.settings import load_settings

# A search waits this long for the interpreter, at each step, while background work runs.
_SWITCH_SECONDS = 0.0005
# macOS starts a process with 256, which a few dozen bases would use up.
_OPEN_FILES = 8192


def main() -> int:
    paths = Paths.resolve()
    try:
        settings = load_settings(paths.settings_file)
        if not take_lock(paths):
            print(f"A daemon is running already (pid {running_pid(paths)}).", file=sys.stderr)
            return EXIT_ALREADY_RUNNING
        _prepare(paths)
        start_small()
        # These take a moment to import, which a second daemon need not spend.
        from rawikid.app import App
        from rawikid.logs import configure_logs

        collect_rarely()
        configure_logs(paths.log_file, settings.log)
        app = App(paths, settings)
    except (RawikiError, OSError) as error:
        print(error, file=sys.stderr)
        return EXIT_WRONG_SETTINGS if isinstance(error, InvalidSettings | VersionMismatch) else 1
    app.run()
    return 0


def _prepare(paths: Paths) -> None:
    for folder in (paths.config, paths.state, paths.index, paths.logs):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.path.lexists(paths.settings_file):
        with suppress(OSError):
            replace_file(paths.settings_file, (files("rawikid") / "rawiki.toml").read_bytes())
    sys.setswitchinterval(_SWITCH_SECONDS)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(_OPEN_FILES, hard), hard))


if __name__ == "__main__":
    status = main()
    logging.shutdown()
    sys.stderr.flush()
    os._exit(status)  # a thread that is stuck on a dead mount must not keep the process alive

"""The first release as a peer, taken from git's history."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

COMMIT = "456de59"
PROJECT = Path(__file__).parents[1]


def both_releases(folder: Path) -> tuple[Path, Path]:
    """The folder of today's code, and `folder` filled with the first release's."""
    folder.mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=PROJECT)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
    return PROJECT, folder


@contextmanager
def running(code: Path) -> Iterator[None]:
    """Each process that starts meanwhile, a daemon too, runs the code in this folder."""
    path = os.pathsep.join(str(code / one) for one in ("", "client", "daemon"))
    with patch.dict(os.environ, PYTHONPATH=path):
        yield

"""The tour that `make run` gives."""

import os
import subprocess
import sys
from pathlib import Path

from rawiki.daemon_process import running_pid
from rawiki.paths import Paths

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_tour_shows_hits_and_an_article_and_leaves_the_example_clean(tmp_path):
    before = sorted((EXAMPLES / "teashop").rglob("*"))
    home = tmp_path / "teashop-home"
    home.mkdir()
    (home / "rawiki.toml").write_text('[embedder]\nmodel = ""\n')
    command = [sys.executable, EXAMPLES / "tour.py", "--work", tmp_path]
    environment = os.environ | {"NO_COLOR": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    for seen in ("15 added", "采购合同要点.md:", "80 °C", "[^"):
        assert seen in done.stdout
    assert sorted((EXAMPLES / "teashop").rglob("*")) == before
    assert running_pid(Paths.resolve(home)) is None

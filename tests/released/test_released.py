"""What a release stored has to open in every later one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.daemons import write_files

RELEASES = sorted(folder.parent for folder in Path(__file__).parent.glob("*/stored"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def test_a_stored_home_and_its_bases_open_whole(release, daemon):
    daemon.stop()
    shutil.rmtree(daemon.paths.state)
    shutil.copytree(release / "stored", daemon.folder, dirs_exist_ok=True)
    for file in daemon.home.rglob("*base*.json"):
        file.write_text(file.read_text().replace("@FOLDER@", str(daemon.folder)))
    with closing(sqlite3.connect(daemon.paths.state / "state.sqlite")) as state:
        state.executescript((daemon.paths.state / "state.sql").read_text())
    root = daemon.folder / "shop"
    before = {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}

    client = daemon.start().client
    client.wait()
    status = client.status()
    assert status.problems == []
    assert [(each.kb, each.paused) for each in status.bases] == [("shop", False), ("default", True)]
    assert client.compile().bases[0].compiled == []
    assert {file: file.read_bytes() for file in before} == before
    bot = daemon.client_for("scribe")
    bot.learn()
    assert bot.search("kettle").hits[0].origin.url == "https://example.org/kettle"
    assert {hit.kb for hit in bot.search("order").hits} == {"shop"}

    # The editor still knows its own blocks from the person's.
    write_files(root, {"raw/terms.md": (root / "raw/terms.md").read_text().replace("30", "60")})
    (article,) = client.compile().bases[0].compiled[0].articles
    text = (root / article).read_text()
    assert ("60 days" in text, "30 days" in text, "My own note." in text) == (True, False, True)

    # The decisions of a release that had them outlast a new compile.
    if (root / "wiki/.rawiki/decisions.jsonl").exists():
        client.compile(redo=True)
        wiki = "".join(file.read_text() for file in root.glob("wiki/*/*.md"))
        assert ("Tieguanyin" in wiki, "sold better" in wiki, "wages" in wiki) == (
            True,
            False,
            False,
        )

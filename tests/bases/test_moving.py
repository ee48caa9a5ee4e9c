"""Folders that move, and volumes that ignore case."""

import os
from pathlib import Path

import pytest

from rawikid.bases.layout import Layout
from rawikid.bases.setup import real_folder
from rawikid.sources.scan import scan
from rawikid.sources.watch import scopes_of
from tests.daemons import write_files
from tests.wiki.harness import RETURNS, STORING


def test_init_in_a_moved_folder_finds_the_base_again(daemon):
    base = daemon.make_base({"a/terms.md": RETURNS, "a/tea.md": STORING})
    moved = Path(base.root).rename(daemon.folder / "moved")
    other = daemon.client.init(str(daemon.folder / "other"))
    result = daemon.client.init(str(moved))
    assert (other.created, result.created, result.base.id) == (True, False, base.id)
    daemon.client.set_base(base.id, {"compile": "manual"})
    (moved / "raw/a").rename(moved / "raw/b")
    assert "kb: 2 sources renamed\n" in daemon.cli("compile", "--kb", base.id).stdout
    daemon.client.wait()
    hits = daemon.client.search("airtight", only="raw").hits
    assert [hit.absolute_path for hit in hits] == [f"{moved}/raw/b/tea.md"]


@pytest.fixture
def caseless(monkeypatch):
    """Simulates a volume on which any case of a name finds the file."""
    real = os.lstat

    def lstat(path, **options):
        found = Path("/")
        for name in Path(path).parts[1:]:
            names = os.listdir(found)
            found /= next((one for one in names if one.lower() == name.lower()), name)
        return real(found, **options)

    monkeypatch.setattr(os, "lstat", lstat)


def test_a_file_renamed_to_another_case_is_there_once(tmp_path, caseless):
    write_files(tmp_path, {"raw/notes.md": "Tea"})
    found = scan(Layout(tmp_path), 9, ["raw/Notes.md", "raw/notes.md"])
    assert list(found.files) == ["raw/notes.md"]


def test_a_base_typed_in_another_case_gets_its_events(tmp_path, caseless):
    write_files(tmp_path, {"Notes/raw/a.md": "Tea"})
    assert real_folder(f"{tmp_path}/notes") == tmp_path / "Notes"
    assert scopes_of(Layout(tmp_path / "notes"), {f"{tmp_path}/Notes/raw/a.md"}) == {""}

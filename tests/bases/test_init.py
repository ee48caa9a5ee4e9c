import shutil
from pathlib import Path

import pytest

from rawiki.errors import Conflict, InvalidRequest
from tests.daemons import write_files

TEA = "# Oolong\n\nOolong tea is a partly oxidised tea that is rolled into tight balls by hand.\n"


@pytest.fixture
def client(module_daemon):
    return module_daemon.client


def found(client, kb, query="oolong"):
    client.wait(kb)
    return sorted(hit.path for hit in client.search(query, kb, only="raw").hits)


def test_init_makes_the_folders_says_so_and_can_be_repeated(client, tmp_path):
    first = client.init(str(tmp_path / "我的 notes"))
    assert (first.created, first.base.name, first.base.compile) == (True, "我的 notes", "watch")
    assert first.notes == [f"Created {tmp_path}/我的 notes/{name}." for name in ("raw", "wiki")]
    again = client.init(str(tmp_path / "我的 notes"))
    assert (again.created, again.base.id) == (False, first.base.id)


@pytest.mark.parametrize("exists", [True, False])
def test_the_semibot_root_is_taken_where_it_exists_or_is_asked_for(client, tmp_path, exists):
    if exists:
        (tmp_path / ".semibot/knowledge").mkdir(parents=True)
    base = client.init(str(tmp_path), semibot=not exists).base
    assert base.root == str(tmp_path / ".semibot/knowledge")
    write_files(base.root, {"raw/tea.md": TEA})
    assert found(client, base.id) == ["raw/tea.md"]


def test_documents_outside_raw_bring_a_suggestion_that_starts_no_loop(client, tmp_path):
    write_files(tmp_path, {"papers/tea.md": TEA})
    result = client.init(str(tmp_path))
    assert f"--raw {tmp_path}" in result.suggestions[0]
    client.init(str(tmp_path), raw=[str(tmp_path)])
    assert found(client, result.base.id) == [f"raw/{tmp_path.name}/papers/tea.md"]
    assert len(client.list_articles(result.base.id).articles) == 1
    assert client.learn(result.base.id).bases[0].docs == 1


def test_the_wiki_of_another_base_is_never_a_source(client, tmp_path):
    write_files(tmp_path, {"docs/inner/raw/tea.md": TEA})
    client.wait(client.init(str(tmp_path / "docs/inner")).base.id)
    outer = client.init(str(tmp_path / "outer"), raw=[str(tmp_path / "docs")]).base
    assert list((tmp_path / "docs/inner/wiki").rglob("*.md"))
    assert found(client, outer.id) == ["raw/docs/inner/raw/tea.md"]


def test_a_wiki_that_another_tool_wrote_starts_as_manual(client, tmp_path):
    write_files(tmp_path, {"wiki/tea.md": "---\ntitle: Tea\n---\nSee [[Oolong]].\n"})
    assert client.init(str(tmp_path)).base.compile == "manual"


def test_settings_are_checked_and_names_stay_distinct(client, tmp_path):
    base = client.init(str(tmp_path / "a"), "alpha").base
    with pytest.raises(Conflict):
        client.init(str(tmp_path / "b"), "ALPHA")
    assert not (tmp_path / "b").exists()
    for wrong in ({"compile": "often"}, {"colour": "red"}, {"name": " "}, {"auto_learn": "maybe"}):
        with pytest.raises(InvalidRequest):
            client.set_base(base.id, wrong)
    changed = client.set_base("alpha", {"name": "beta", "auto_learn": "off", "compiler": "agent"})
    assert (changed.name, changed.auto_learn, changed.compile) == ("beta", False, "nightly")


def test_delete_trashes_a_managed_folder_and_never_a_chosen_one(module_daemon, client, tmp_path):
    chosen, managed = client.init(str(tmp_path)).base, client.init(name="managed").base
    for base in (chosen, managed):
        write_files(base.root, {"raw/tea.md": TEA})
        client.remove_base(base.id, delete=True)
        assert not (module_daemon.paths.index / base.id).exists()
    assert (tmp_path / "raw/tea.md").read_text() == TEA
    assert not Path(managed.root).exists()
    assert [file.read_text() for file in (module_daemon.folder / "data").rglob("tea.md")] == [TEA]


def test_after_losing_the_whole_home_init_compiles_nothing_twice(daemon):
    base = daemon.make_base({"tea.md": TEA})
    before = {file: file.read_bytes() for file in Path(base.wiki).rglob("*.md")}
    daemon.stop()
    shutil.rmtree(daemon.home)
    daemon.configure("")
    daemon.start().make_base()
    assert len(before) == 3
    assert {file: file.read_bytes() for file in Path(base.wiki).rglob("*.md")} == before


def test_damaged_state_files_are_set_aside_and_the_bases_come_back(daemon):
    daemon.make_base({"tea.md": TEA})
    daemon.stop()
    for name in ("bases.json", "state/state.sqlite"):
        (daemon.home / name).write_bytes(b"\0garbage" * 500)
    daemon.start()
    assert found(daemon.client, "kb") == ["raw/tea.md"]
    assert [problem.code for problem in daemon.client.status().problems] == ["state_damaged"] * 2
    kept = [file.read_bytes() for file in daemon.home.rglob("*.damaged-*") if file.stat().st_size]
    assert kept == [b"\0garbage" * 500] * 2

"""Folders, bases and guessed encodings, as a person meets them through a running daemon."""

from pathlib import Path

import pytest

from rawiki.errors import Conflict, Forbidden, NotFound
from rawiki.protocol.sources import UploadedFile
from tests.daemons import write_files
from tests.sources.samples import saved
from tests.waiting import until

FOLDER = {
    "2024/budget.md": "The budget was 10.",
    "2025/budget.md": "The budget is 20.",
    "2025/~$budget.docx": "a lock",
    "node_modules/pad/README.md": "Pads.",
    ".git/notes.txt": "Notes.",
}
KEPT = ["raw/papers/2024/budget.md", "raw/papers/2025/budget.md"]


def saved_paths(result):
    return [item.path for item in result.items if item.outcome == "saved"]


def test_a_folder_keeps_its_subfolders_and_not_its_litter(module_daemon, tmp_path):
    client = module_daemon.client
    write_files(tmp_path / "papers", FOLDER)
    named, dropped = (module_daemon.make_base(name=n, compile="manual").id for n in ("a", "b"))
    files = [UploadedFile(f"papers/{path}", text.encode()) for path, text in FOLDER.items()]
    assert saved_paths(client.ingest([str(tmp_path / "papers")], named)) == KEPT
    assert saved_paths(client.upload_files(files, dropped)) == KEPT
    assert sorted(hit.path for hit in client.search("budget", dropped).hits) == KEPT


def test_an_import_never_writes_into_a_folder_of_the_users_own(module_daemon, tmp_path):
    client = module_daemon.client
    write_files(tmp_path, {"papers/own.md": "Mine.", "other/papers/new.md": "New."})
    base = client.init(str(tmp_path / "kb"), "outside", raw=[str(tmp_path / "papers")]).base
    assert saved_paths(client.ingest([str(tmp_path / "other/papers")], base.id)) == [
        "raw/papers-2/new.md"
    ]
    assert saved_paths(client.upload("b.md", b"Tea", base.id, "Papers")) == ["raw/Papers-2/b.md"]
    assert [file.name for file in (tmp_path / "papers").iterdir()] == ["own.md"]


def test_a_folder_that_is_a_base_is_not_made_another(module_daemon):
    client, own = module_daemon.client, module_daemon.make_base(name="first")
    client.add_bot("scribe")
    bots = client.init(name="memory", bot="scribe").base
    with pytest.raises(Conflict, match="'first' already"):
        client.init(own.root, "second", new=True)
    with pytest.raises(Conflict, match="'memory' of the bot scribe"):
        client.init(bots.root, "second")
    assert [client.status(base.id).bases[0].kb for base in (own, bots)] == ["first", "memory"]


def test_a_new_base_holds_nothing_of_a_removed_one(module_daemon):
    client = module_daemon.client
    old = client.init(name="Secret plans").base
    client.upload("plan.md", b"Buy the orchard.", old.id)
    client.remove_base(old.id)
    new = client.init(name="secret-plans").base
    client.wait(new.id)
    assert client.search("orchard", new.id).hits == []
    assert Path(old.root, "raw/imported/plan.md").exists()


def test_status_counts_a_file_that_waits_for_learn(module_daemon):
    client, base = module_daemon.client, module_daemon.make_base(name="manual", auto_learn=False)
    write_files(base.root, {"raw/a.md": "Tea"})
    until(lambda: client.status(base.id).bases[0].unlearned == 1)
    assert "1 waiting for `rawiki learn`" in module_daemon.cli("status", "--kb", base.id).stdout
    client.learn(base.id)
    assert client.status(base.id).bases[0].unlearned == 0


def test_only_the_person_trashes_a_source(module_daemon):
    client, base = module_daemon.client, module_daemon.make_base({"bad.pdf": "%PDF-1.4"}, "broken")
    client.add_bot("tidier")
    with module_daemon.client_for("tidier") as bot, pytest.raises(Forbidden):
        bot.trash("raw/bad.pdf", base.id)
    with pytest.raises(Forbidden):
        client.trash("wiki/index.md", base.id)
    client.trash("raw/bad.pdf", base.id)
    assert client.status(base.id).bases[0].failed == []
    assert [file.read_text() for file in module_daemon.folder.rglob("bad.pdf")] == ["%PDF-1.4"]
    with pytest.raises(NotFound):
        client.trash("raw/bad.pdf", base.id)


def test_a_guessed_encoding_is_named_and_an_unsure_one_warned_of(module_daemon):
    text = "签订合同之前，双方应当确认违约责任。"
    stray = text.encode() + b"\xff" + text.encode()
    files = {"gbk.txt": text.encode("gbk"), "stray.txt": stray, "utf-8.txt": text}
    base = module_daemon.make_base(files, "guesses", compile="manual")
    unsure, gbk = module_daemon.client.status(base.id).bases[0].guessed
    assert (unsure.path, unsure.code) == ("raw/stray.txt", "encoding_unsure")
    assert "read as gb18030" in gbk.message
    assert "unsure" in module_daemon.cli("show", "raw/stray.txt", "--kb", base.id).stderr


def test_a_fetched_page_keeps_the_charset_of_its_header(module_daemon, site):
    client, base = module_daemon.client, module_daemon.make_base(name="zoo", compile="manual")
    page = "<h1>Żółw</h1><p>Tak.</p>".encode("iso-8859-2")
    url = site.page("/zolw", page, "text/html; charset=ISO-8859-2")
    [path] = saved_paths(client.ingest([url], base.id))
    assert client.show(path, base.id).title == "Żółw"


def test_source_code_is_searched_on_request_and_never_compiled(module_daemon):
    code = '"""The kettle boils at 100 degrees. The kettle holds two litres."""\n'
    client, base = module_daemon.client, module_daemon.make_base({"kettle.py": code}, "code")
    assert client.search("kettle", base.id).hits == []
    write_files(base.root, {"raw/.rawikiignore": "!*.py\n"})
    client.learn(base.id)
    assert client.compile(base.id).bases[0].compiled == []
    assert [hit.path for hit in client.search("kettle", base.id).hits] == ["raw/kettle.py"]


@pytest.mark.model
def test_struck_text_is_never_a_claim_or_an_answer(asking_daemon):
    files = {name: saved(f"reported/{name}") for name in ("lease.docx", "gym.html", "office.md")}
    client, base = asking_daemon.client, asking_daemon.make_base(files, "struck")
    wiki = "".join(file.read_text() for file in Path(base.wiki).rglob("*.md"))
    assert [word for word in ("6030", "dogs", "sauna", "terrace") if word in wiki] == []
    assert "30 days" in client.ask("What is the notice period for the flat?", base.id).answer
    assert "dogs" not in client.ask("May tenants keep dogs in the flat?", base.id).answer

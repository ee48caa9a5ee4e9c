"""The wiki under a real daemon: holds, kills, a model server that is down, and others' wikis."""

import re
import shutil
import tarfile
from collections import Counter
from pathlib import Path

from tests.daemons import write_files
from tests.models.chat.scripted import Fail, Hang, Say, ScriptedServer
from tests.waiting import until
from tests.wiki.compilers.agent.base import READ, finish
from tests.wiki.harness import RETURNS, STORING

NOTES = {f"notes/{n}.md": f"# Depot `d{n}`\n\nThe depot `d{n}` has one gate.\n" for n in range(10)}


def snapshot(root):
    files = (file for file in Path(root).rglob("*") if file.is_file())
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def test_the_wiki_is_held_when_many_sources_vanish_until_the_user_confirms(module_daemon):
    client, base = module_daemon.client, module_daemon.make_base(NOTES | {"a.md": STORING}, "held")
    before = snapshot(Path(base.root, "wiki"))
    shutil.rmtree(Path(base.root, "raw/notes"))
    assert "10 of 11" in client.compile(base.id).bases[0].held
    assert snapshot(Path(base.root, "wiki")) == before
    write_files(Path(base.root, "raw"), NOTES)
    assert not client.compile(base.id).bases[0].held
    assert snapshot(Path(base.root, "wiki")) == before
    shutil.rmtree(Path(base.root, "raw/notes"))
    client.compile(base.id, confirm=True)
    assert sum(one.outdated for one in client.list_articles(base.id).articles) == 10


def test_a_killed_daemon_goes_on_at_the_source_it_was_at(start_daemon):
    def asked():
        return [re.search(r"raw/notes/(\d)", request.texts[0])[1] for request in server.requests]

    with ScriptedServer() as server:
        server.play(*[READ, finish("no material")] * 2, Hang())
        server.always = lambda request: READ if len(request.texts) == 1 else finish("no material")
        daemon = start_daemon(server.settings_toml())
        base = daemon.make_base(NOTES, compiler="agent", compile="manual")
        daemon.client.set_base(base.id, {"compile": "watch"})
        until(lambda: len(server.requests) == 5)
        daemon.kill()
        done, interrupted = set(asked()[:4]), asked()[4]
        daemon.start().client.wait(base.id)
        assert asked()[5] == interrupted and not done & set(asked()[5:])
    assert Path(base.root, "wiki/log.md").read_text().count("- Disposition:") == 10


def test_a_fault_of_the_server_holds_all_sources_and_a_weak_model_each_alone(start_daemon):
    with ScriptedServer() as server:
        daemon = start_daemon(server.settings_toml() + "[jobs]\nretry_seconds = 600\n")
        base = daemon.make_base(dict(list(NOTES.items())[:3]), compiler="agent", compile="manual")
        server.always = Fail(401)
        pending = daemon.client.compile(base.id).bases[0].pending
        assert [one.code for one in pending] == ["model_key"] * 3 and len(server.requests) == 1
        server.always = Say("I like tea.")
        pending = daemon.client.compile(base.id).bases[0].pending
        assert [one.code for one in pending] == ["model_no_call"] * 3
        assert len(server.requests) == 1 + 3 * 3
        risk = Fail(400, "Content Exists Risk")
        server.always = lambda request: risk if "0.md" in request.texts[0] else Say("I like tea.")
        pending = daemon.client.compile(base.id).bases[0].pending
        assert [(one.code, one.parked) for one in pending] == [
            ("model_content", True),
            *[("model_no_call", False)] * 2,
        ]
    assert "Disposition" not in Path(base.root, "wiki/log.md").read_text()


def open_in_place(daemon, root):
    """The base, lint's findings and the pending sources. No byte that was there changes."""
    before = snapshot(root)
    base = daemon.client.init(str(root)).base
    daemon.client.wait(base.id)
    findings = daemon.client.lint(base.id).findings
    after = snapshot(root)
    assert after.pop("wiki/log.md").startswith(before.pop("wiki/log.md"))
    assert after == before
    return base, findings, {one.path for one in findings if one.rule == "uncompiled"}


def test_a_wiki_with_front_matter_and_wikilinks_is_added_to_in_its_style(module_daemon, tmp_path):
    page = "---\ntitle: {}\nsources: [{}]\n---\n# {}\n\nThe {} is described with [[{}]].\n"
    files = {
        "raw/kettle.md": "A kettle boils water.",
        "raw/teapot.md": "A teapot holds tea.",
        "raw/returns.md": RETURNS,
        "wiki/things/tea-kettle.md": page.format(
            "Kettle", "kettle.md", "Kettle", "kettle", "tea-pot"
        ),
        "wiki/things/tea-pot.md": page.format("Pot", "teapot.md", "Pot", "pot", "tea-kettle|it"),
        "wiki/index.md": "## things\n\n* [[tea-kettle]] - boils\n* [[tea-pot]] - holds\n",
        "wiki/log.md": "# Log\n\n## [2025-01-02] ingest | Kettle\n",
    }
    write_files(tmp_path, files)
    base, findings, pending = open_in_place(module_daemon, tmp_path)
    assert pending == {"raw/returns.md"} and len(findings) == 1
    (compiled,) = module_daemon.client.compile(base.id).bases[0].compiled
    assert compiled.articles == ["wiki/things/returns.md"]
    article = (tmp_path / compiled.articles[0]).read_text()
    assert article.startswith("---\ntitle: Returns\nsources:\n- raw/returns.md\n")
    index = (tmp_path / "wiki/index.md").read_text()
    assert index.startswith(files["wiki/index.md"] + "* [[returns|Returns]] - An order")


def test_the_bailian_wiki_opens_in_place(module_daemon, public_data, tmp_path):
    with tarfile.open(public_data / "corpora/bailian-wiki.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "bailian-wiki"
    base, findings, pending = open_in_place(module_daemon, root)
    texts = "".join(file.read_text() for file in root.glob("wiki/*/*.md"))
    cited = set(re.findall(r"\]\(\.\./\.\./(raw/[^()\[\]#]+)\)", texts))
    assert len(cited) > 300 and not cited & pending
    for finding in findings:
        if finding.rule == "missing_source":
            assert not (root / re.search(r"raw/.*(?=\.$)", finding.message)[0]).exists()
    assert Counter(one.rule for one in findings).keys() >= {"broken_link", "missing_source"}
    write_files(root, {"raw/new/茶叶.md": "# 普洱茶\n\n普洱茶以云南大叶种晒青毛茶为原料。\n"})
    (compiled,) = module_daemon.client.compile(base.id, "raw/new").bases[0].compiled
    assert (
        "\n## 来源文档\n\n- [茶叶.md](../../raw/new/" in (root / compiled.articles[0]).read_text()
    )
    assert re.search(r"^- \[普洱茶\]\(.*\) — ", (root / "wiki/index.md").read_text(), re.MULTILINE)


def test_a_manual_base_adopts_anothers_sources_only_when_asked_to_compile(module_daemon, tmp_path):
    page = "# Kettle\n\nA kettle boils water ([source](../../raw/kettle.md)).\n"
    write_files(tmp_path, {"raw/kettle.md": "It boils.", "wiki/things/kettle.md": page})
    before = snapshot(tmp_path)
    base = module_daemon.client.init(str(tmp_path), "theirs", settings={"compile": "manual"}).base
    module_daemon.client.wait(base.id)
    assert "Adopted" not in str(snapshot(tmp_path)) and before.items() <= snapshot(tmp_path).items()
    assert module_daemon.client.compile(base.id).bases[0].compiled == []
    assert "Adopted: raw/kettle.md" in (tmp_path / "wiki/log.md").read_text()


def test_lint_does_not_wait_for_a_model_that_is_compiling(start_daemon):
    with ScriptedServer() as server:
        server.always = Hang()
        daemon = start_daemon(server.settings_toml())
        base = daemon.make_base(compiler="agent", compile="watch")
        write_files(base.root, {"raw/a.md": STORING})
        until(lambda: server.requests)
        assert [one.rule for one in daemon.client.lint(base.id).findings] == ["uncompiled"]

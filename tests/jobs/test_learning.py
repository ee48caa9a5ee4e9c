import os
import shutil
from pathlib import Path

import pytest

from tests.daemons import write_files
from tests.waiting import until


@pytest.fixture
def kb(module_daemon, request):
    class Kb:
        client = module_daemon.client

        def __init__(self, files, **settings):
            name = request.node.name[:80]
            base = module_daemon.make_base(files, name, compile="manual", **settings)
            self.id, self.raw = base.id, Path(base.root, "raw")

        def paths(self, query):
            return sorted(hit.path for hit in self.client.search(query, self.id, top_k=50).hits)

        def learn(self, **options):
            return self.client.learn(self.id, **options).bases[0]

        def status(self):
            return self.client.status(self.id).bases[0]

    return Kb


def counts(report):
    return report.added, report.updated, report.removed, report.unchanged, report.docs


def test_learn_counts_only_real_changes_and_waits_to_be_asked(kb):
    base = kb({f"{name}.txt": f"{name} text" for name in "abcd"}, auto_learn=False)
    assert base.paths("text") == []
    assert counts(base.learn()) == (4, 0, 0, 0, 4)
    write_files(base.raw, {"a.txt": "other text", "b.txt": "b text", "e.txt": "e text"})
    (base.raw / "c.txt").unlink()
    assert counts(base.learn()) == (1, 1, 1, 2, 4)
    assert counts(base.learn()) == (0, 0, 0, 4, 4)
    assert counts(base.learn(full=True)) == (4, 0, 0, 0, 4)


def test_a_cut_off_pdf_is_named_and_the_others_are_learned(kb):
    whole = Path("examples/teashop/raw/shop/returns-terms-2026.pdf").read_bytes()
    base = kb({"cut.pdf": whole[:900], "whole.pdf": whole, "song.mp3": b"ID3"})
    report = base.learn()
    assert [problem.path for problem in report.failed] == ["raw/cut.pdf"]
    assert [(p.path, p.code) for p in report.skipped] == [("raw/song.mp3", "unsupported")]
    assert set(base.paths("refund")) == {"raw/whole.pdf"}
    write_files(base.raw, {"cut.pdf": whole})
    until(lambda: "raw/cut.pdf" in base.paths("refund"))
    until(lambda: base.status().failed == [])


def test_the_watcher_follows_edits_new_folders_moves_and_a_replaced_root(kb):
    base = kb({"a.md": "walrus"})
    write_files(base.raw, {"a.md": "narwhal", "x/y/z/b.md": "narwhal"})
    until(lambda: base.paths("narwhal") == ["raw/a.md", "raw/x/y/z/b.md"])
    (base.raw / "x").rename(base.raw / "moved")
    until(lambda: base.paths("narwhal") == ["raw/a.md", "raw/moved/y/z/b.md"])
    write_files(base.raw, {"moved/y/z/b.md": "beluga"})
    until(lambda: base.paths("beluga") == ["raw/moved/y/z/b.md"])
    shutil.rmtree(base.raw)
    write_files(base.raw, {"c.md": "narwhal"})
    until(lambda: base.paths("narwhal") == ["raw/c.md"])
    write_files(base.raw, {"d.md": "narwhal"})
    until(lambda: base.paths("narwhal") == ["raw/c.md", "raw/d.md"])


def test_many_bases_share_their_watches_and_each_hears_of_its_own_files(start_daemon):
    daemon = start_daemon("watch.poll_seconds = 3600")
    names = [f"kb{'x' * n}" for n in range(20)]  # each folder's name begins with the one before
    roots = [daemon.make_base({}, name, compile="manual").root for name in names]
    daemon.stop()
    daemon.start().client.wait()
    daemon.client.remove_base(names.pop())
    for word in ("walrus", "narwhal"):  # the scan at the start may have found the first
        for name, root in zip(names, roots, strict=False):
            write_files(root, {f"raw/{name}.md": word})
        for name in names:
            hits = until(lambda: daemon.client.search(word, name).hits)  # noqa: B023
            assert [hit.path for hit in hits] == [f"raw/{name}.md"]
    if os.uname().sysname == "Linux":
        opened = Path(f"/proc/{daemon.pid}/fd")
        until(lambda: sum("inotify" in os.path.realpath(one) for one in opened.iterdir()) == 1)


def test_saving_as_vim_does_is_one_update(kb):
    base = kb({"a.md": "first"})
    events = base.client.events(base.id, timeout=60)
    next(events)
    (base.raw / "a.md").rename(base.raw / "a.md~")
    write_files(base.raw, {"a.md": "second"})
    (base.raw / "a.md~").unlink()
    learned = next(event for event in events if event.kind == "learned")
    assert (learned.path, learned.message) == ("raw/a.md", "updated")


def test_ignore_rules_and_defaults_hold_and_take_effect_when_edited(kb):
    names = ["a.md", "~$a.docx", "._a.md", "a.md.crdownload", ".git/a.md", "old/a.md", "old/b.md"]
    base = kb(dict.fromkeys(names, "quokka") | {".rawikiignore": "\ufeffold/*\r\n!old/b.md\r\n"})
    assert base.paths("quokka") == ["raw/a.md", "raw/old/b.md"]
    write_files(base.raw, {".rawikiignore": "/a.md\n"})
    until(lambda: base.paths("quokka") == ["raw/old/a.md", "raw/old/b.md"])


def test_strange_entries_are_skipped_and_named_and_the_watcher_lives(kb, tmp_path):
    base = kb({"a.md": "quokka"})
    write_files(tmp_path, {"secret.md": "quokka"})
    (base.raw / "out.md").symlink_to(tmp_path / "secret.md")
    (base.raw / "loop.md").symlink_to("loop.md")
    (base.raw / "self").symlink_to(".")
    os.mkfifo(base.raw / "pipe.md")
    expected = dict.fromkeys(["raw/out.md", "raw/loop.md", "raw/self"], "symlink")
    expected["raw/pipe.md"] = "special_file"
    if os.uname().sysname == "Linux":  # APFS refuses such a name
        write_files(base.raw, {os.fsdecode(b"caf\xe9.md"): "quokka"})
        expected["raw/caf\\xe9.md"] = "bad_name"
    until(lambda: {problem.path: problem.code for problem in base.status().skipped} == expected)
    assert [one.path for one in base.status().skipped if "--raw" in one.message] == ["raw/out.md"]
    write_files(base.raw, {"b.md": "quokka"})
    until(lambda: base.paths("quokka") == ["raw/a.md", "raw/b.md"])


def test_a_pause_holds_background_work_but_not_a_request(kb):
    base = kb({})
    base.client.pause(base.id)
    write_files(base.raw, {"a.md": "quokka"})
    assert "paused" in base.client.wait(base.id).message
    assert (base.paths("quokka"), base.status().queue.learn) == ([], 1)
    assert base.learn().added == 1
    write_files(base.raw, {"b.md": "quokka"})
    base.client.resume(base.id)
    until(lambda: base.paths("quokka") == ["raw/a.md", "raw/b.md"])

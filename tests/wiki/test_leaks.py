"""What a person has kept out stays out, and nothing is more open than its source."""

import shutil
import stat
from pathlib import Path

import pytest

from rawiki.web.site import export_site
from rawikid.files import DRAFT_PREFIX
from rawikid.wiki.errors import PutOff, Refusal
from tests.daemons import write_files
from tests.wiki.harness import ARTICLE, RETURNS, STORING, THIRTY

DIARY = """# Quarrel

The landlord threatened to end the lease in spring.

He shouted on the stairs for an hour about the rent.
"""
PATH = "raw/diary/a.md"
ROUTER = "# Router\n\nThe router stands in the hall.\n\nThe router's password is Tr0ub4dor-3x.\n"


def holding(word, *folders):
    files = (file for folder in folders for file in Path(folder).rglob("*") if file.is_file())
    return [str(file) for file in files if word.encode() in file.read_bytes()]


@pytest.mark.parametrize("pattern", [PATH, "diary/a.md", "diary/"])
@pytest.mark.parametrize("at_once", [False, True])
def test_an_exclusion_follows_its_file(shop, pattern, at_once):
    shop.add(PATH, DIARY)
    shop.curator.exclude(pattern, purge=True)
    for old, new in ((PATH, "raw/journal/a.md"), ("raw/journal/a.md", "raw/b.md")):
        shop.move(old, new)
        if not at_once:
            shop.compile()
        shop.write(new, f"{shop.text(new)}\nThe landlord came again from {new}.\n")
        shop.restart()
        shop.compile()
        assert holding("landlord", shop.root / "wiki") == [] and shop.pending() == []


def test_a_damaged_decision_holds_the_wiki(shop):
    shop.curator.exclude("diary/", purge=False)
    shop.replace("wiki/.rawiki/decisions.jsonl", '"exclude"', '"exclude')
    with pytest.raises(PutOff, match=r"Line 2 of wiki/\.rawiki/decisions\.jsonl"):
        shop.add(PATH, DIARY)
    assert holding("landlord", shop.root / "wiki") == []


@pytest.mark.parametrize("lost", [False, True])
def test_a_purge_erases_revisions_and_drafts_with_or_without_the_records(shop, lost):
    shop.add(PATH, DIARY)
    shop.curator.merge("Quarrel", ARTICLE)
    shop.write(f"wiki/shop/{DRAFT_PREFIX}0", DIARY)
    if lost:
        shutil.rmtree(shop.root / "wiki/.rawiki")
        shop.restart()
    shop.curator.exclude(PATH, purge=True)
    assert holding("landlord", shop.root / "wiki", shop.root.parent / "past") == []
    assert THIRTY in shop.claims() and "landlord" not in repr(shop.curator.history(ARTICLE))


def test_a_purge_that_cannot_erase_says_where(shop):
    shop.add(PATH, DIARY)
    shop.write("wiki/mine/Notes.md", DIARY.replace("Quarrel", "Notes"))
    with pytest.raises(Refusal, match=r"still in wiki/mine/Notes\.md"):
        shop.curator.exclude(PATH, purge=True)


@pytest.mark.parametrize("later", ["", PATH, "raw/diary"])
def test_what_comes_of_a_private_source_is_private(shop, later):
    def is_open(path):
        return bool(stat.S_IMODE((shop.root / path).stat().st_mode) & 0o077)

    shop.write(PATH, DIARY)
    if later:
        shop.compile()
        (shop.root / later).chmod(0o700)
        shop.wiki.follow_permissions([later])
    else:
        (shop.root / PATH).chmod(0o600)
        shop.compile()
    private = ["diary/Quarrel.md", "diary", "index.md", "log.md", ".rawiki"]
    assert [path for path in private if is_open(f"wiki/{path}")] == [] and is_open(ARTICLE)


def test_a_secret_that_an_earlier_release_wrote_is_taken_out(harness, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("rawikid.text.secrets._spans", lambda text: iter(()))
        harness.add("raw/router.md", ROUTER)
    assert holding("Tr0ub4dor", harness.root / "wiki")
    harness.restart()
    harness.compile()
    assert holding("Tr0ub4dor", harness.root / "wiki") == []
    assert "Tr0ub4dor" not in repr(harness.curator.history("Router"))


def test_the_site_has_only_what_a_present_source_says_and_no_secret(daemon, tmp_path):
    files = {"terms.md": RETURNS, "tea.md": STORING, "diary.md": DIARY, "router.md": ROUTER}
    base, client = daemon.make_base(files), daemon.client
    raw = Path(base.root, "raw")
    (raw / "tea.md").unlink()
    write_files(raw, {"terms.md": RETURNS.replace(THIRTY, ""), ".rawikiignore": "diary.md\n"})
    client.compile(base.id)
    export_site(client, str(site := tmp_path / "site"), base.id, sources=True)
    for word in ("airtight", "Storing", "30 days", "landlord", "Tr0ub4dor"):
        assert holding(word, site) == []
    assert holding("paid to the card", site) and holding("in the hall", site)
    assert (
        holding("Tr0ub4dor", base.wiki) == holding("He shouted", Path(base.wiki, "general")) == []
    )
    assert "Tr0ub4dor-3x" in client.search("router password", only="raw").hits[0].snippet


def test_after_a_purge_and_a_delete_no_file_of_ours_has_the_words(daemon):
    base = daemon.make_base({"terms.md": RETURNS, "diary.md": DIARY})
    assert holding("landlord", daemon.home)
    daemon.client.purge("diary.md")
    Path(base.root, "raw/diary.md").unlink()
    daemon.client.learn(base.id)
    daemon.client.wait(base.id)
    assert holding("landlord", daemon.home, base.root) == []


def test_history_restore_and_dismiss_from_the_command_line(daemon):
    base = daemon.make_base({"terms.md": RETURNS, "tea.md": STORING})
    daemon.cli("dismiss", "Returns", "Storing tea")
    assert daemon.client.list_articles(base.id).articles == []
    assert "deleted: wiki/general/Returns.md" in daemon.cli("history", "Returns").stdout
    daemon.cli("restore", "Returns")
    daemon.client.wait(base.id)
    assert THIRTY in daemon.client.read_article("wiki/general/Returns.md").text

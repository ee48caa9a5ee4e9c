"""`rawiki export --site`, read from its files."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from rawiki.errors import Conflict, InvalidRequest
from rawiki.web.site import export_site
from tests.daemons import write_files
from tests.wiki.harness import RETURNS, STORING, THIRTY

UNCITED = "Ring the depot first"
MINE = """---
aliases: [Thé]
---
# C# <b>& 100%

See [[Returns#Time limit]], [[Diary]] and [the terms](../../raw/terms.md). <script>go()</script>

![A tin](tin.svg) ![A scan](../../raw/scan.svg)
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


@pytest.fixture(scope="module")
def base(module_daemon):
    terms = RETURNS.replace(THIRTY, f"{THIRTY}\n\n<!-- {UNCITED} -->")
    base = module_daemon.make_base({"terms.md": terms, "tea.md": STORING, "scan.svg": SVG}, "shop")
    diary = "---\npublish: false\n---\n# Diary\n\nThe landlord read the [[Returns]].\n"
    write_files(base.wiki, {"my/C# 100%.md": MINE, "my/tin.svg": SVG, "my/Diary.md": diary})
    module_daemon.client.compile(base.id)
    return base


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_a_site_is_read_from_a_file(browser, module_daemon, base, tmp_path):
    done = module_daemon.cli("export", "--site", tmp_path, "--sources", "--kb", "shop", "--json")
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.on("console", lambda message: errors.append(message.text))
    page.goto(Path(json.loads(done.stdout)["index"]).as_uri())
    page.fill("#q", "the")
    page.locator(".topic a:visible").click()
    expect(page.locator("img")).to_have_count(2)
    page.get_by_role("link", name="Returns").click()
    page.locator("p", has_text=THIRTY).locator(".cite").hover()
    expect(page.locator("#passage q")).to_have_text(THIRTY)
    page.click("#passage a")
    expect(page.locator("mark:target")).to_have_text(THIRTY)
    page.fill("#q", "storing")
    page.keyboard.press("Enter")
    expect(page.locator(".topic a:visible")).to_have_text(["Storing tea"])
    page.close()
    assert errors == []


def test_sources_go_along_only_on_request_and_every_link_holds(module_daemon, base, tmp_path):
    write_files(tmp_path, {".git/HEAD": "main"})
    assert export_site(module_daemon.client, tmp_path, base.id, sources=True).sources == 2
    assert UNCITED in contents(tmp_path)["raw/terms.md.html"]
    write_files(tmp_path, {"CNAME": "mine"})
    assert list(export_site(module_daemon.client, tmp_path, base.id).left_out) == [
        "wiki/my/Diary.md"
    ]
    files = contents(tmp_path)
    assert {".git/HEAD", "CNAME", "wiki/my/tin.svg"} < files.keys()
    assert not (tmp_path / "raw").exists()
    assert r"- [C\# \<b\>\& 100%](wiki/my/C%23%20100%25.html)" in files["llms.txt"]
    for path, text in files.items():
        assert not re.search(f"{UNCITED}|landlord|<script>|{re.escape(base.root)}", text)
        for link in re.findall(r'(?:href|src)="([^"#]+)', text) * path.endswith(".html"):
            assert ((tmp_path / path).parent / unquote(link)).is_file()


def test_no_folder_that_is_in_use_is_written_to(module_daemon, base, tmp_path):
    write_files(tmp_path, {"index.html": "mine"})
    with pytest.raises(Conflict, match="holds other files"):
        export_site(module_daemon.client, tmp_path, base.id)
    with pytest.raises(InvalidRequest, match="would become part"):
        export_site(module_daemon.client, f"{base.root}/raw/site", base.id)
    assert contents(tmp_path) == {"index.html": "mine"}

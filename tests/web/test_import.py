"""Bringing files in, and finding one among many, in a real browser."""

import time

import pytest
from playwright.sync_api import expect

from rawiki.errors import Forbidden
from tests.daemons import write_files
from tests.sources.site import serving
from tests.wiki.harness import RETURNS, STORING


def row(page, text):
    return page.locator("#imported li", has_text=text)


def test_each_file_of_a_chosen_folder_is_accounted_for(page, module_daemon, tmp_path):
    base = module_daemon.make_base({"terms.md": RETURNS}, "folder", compile="manual")
    files = {"2025/tea.md": STORING, "copy.md": RETURNS, "cut.pdf": "%PDF-1.7", ".git/x.md": "x"}
    files |= {"C# notes.md": "Notes.", "a.mp4": bytes(70 * 2**20)}
    write_files(tmp_path / "box", files | {"blank.html": "<html><script>go()</script></html>"})
    page.visit(base, "browse")
    page.keyboard.press("i")
    page.set_input_files("[webkitdirectory]", tmp_path / "box")
    expect(row(page, "raw/box/2025/tea.md").locator(".badge")).to_have_text("Saved")
    expect(row(page, "box/copy.md")).to_contain_text("The same as raw/terms.md")
    for name in ("cut.pdf", "blank.html"):
        expect(row(page, name).locator(".badge")).to_have_text("Saved, but unreadable")
    totals = page.locator("#import-totals > :visible")
    expect(totals).to_have_text(
        ["Saved 2", "Saved, but unreadable 2", "Already here 1", "Skipped 1"]
    )
    expect(row(page, "raw/box/C# notes.md")).to_be_visible()
    expect(row(page, "a.mp4")).to_contain_text("Unsupported")
    tops = [row(page, name).bounding_box()["y"] for name in ("a.mp4", "C# notes", "tea.md")]
    assert tops[0] == min(tops)

    held = []
    page.route("**/upload-files*", lambda route: held.append(route))
    with page.expect_request("**/upload-files*"):
        page.set_input_files(".drop input", tmp_path / "box/copy.md")
    page.click("#import-progress button")
    expect(page.locator("#notices")).to_contain_text("too late for the 1")


def test_a_slow_address_can_be_cancelled_and_a_failed_one_tried_again(page, module_daemon):
    base = module_daemon.make_base({"terms.md": RETURNS}, "fetching", compile="manual")
    page.visit(base, "browse")
    page.keyboard.press("i")
    with serving() as site:
        for url in (site.page("/slow", None), f"{site.url}/later"):
            page.fill("#import-url", url)
            page.keyboard.press("Enter")
        expect(row(page, "/later")).to_contain_text("404")
        site.page("/later", "<p>Tea is up.</p>")
        row(page, "/later").get_by_role("button", name="Try again").click()
        expect(row(page, "raw/imported/later.html")).to_be_visible()
        expect(row(page, "/slow").locator("progress")).to_be_visible()
        row(page, "/slow").get_by_role("button", name="Cancel").click()
        expect(page.locator("#import-totals > :visible")).to_have_text(["Saved 1", "Cancelled 1"])
        time.sleep(2)  # the daemon finds out at its next sign of life
        with page.expect_request("**/do/ingest*"):
            page.fill("#import-url", site.page("/left", None))
            page.keyboard.press("Enter")
        page.visit(base, "log")
        site.late = b"<p>It has come after all.</p>"
    expect(page.locator("#notices")).to_contain_text("Saved: raw/imported/left.html")
    entries = module_daemon.client.tree("raw/imported", base.id).entries
    assert [one.name for one in entries] == ["later.html", "left.html"]


def test_a_folder_of_documents_is_offered_and_then_left_as_it_is(page, module_daemon, tmp_path):
    write_files(tmp_path / "mine", {"terms.md": RETURNS, "cut.pdf": "%PDF-1.4"})
    page.click("[data-opens=new-base]")
    page.fill("#new-base [name=name]", "mine")
    page.fill("#new-base [name=folder]", str(tmp_path / "mine"))
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Read them").click()
    page.click("#waiting")
    expect(page.locator("#failed")).to_contain_text("a folder of your own")
    expect(page.locator("[data-replaces]")).to_have_count(0)
    with pytest.raises(Forbidden):
        module_daemon.client.upload("cut.pdf", b"%PDF-1.5", "mine", replaces="raw/mine/cut.pdf")
    page.keyboard.press("m")
    expect(page.locator("#remove-base p", has=page.locator("code"))).to_contain_text(
        str(tmp_path / "mine")
    )


def test_a_large_folder_has_a_filter_and_a_jump(page, module_daemon):
    files = {f"scans/Page {number}.bin": "x" for number in range(450)}
    files["scans/old/Page 123.bin"] = "x"
    page.visit(module_daemon.make_base(files, "large", compile="manual"), "browse/raw/scans")
    page.fill("#entries [name=page]", "3")
    page.keyboard.press("Enter")
    expect(page.locator("#entries tbody a").first).to_have_text("Page 399.bin")
    page.wait_for_selector("body[data-connected]")
    page.keyboard.press("f")
    page.keyboard.type("123 page")
    expect(page.locator("#entries tbody a")).to_have_text(["old/Page 123.bin", "Page 123.bin"])

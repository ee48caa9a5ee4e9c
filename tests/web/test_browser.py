"""The page in real headless Chromium."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.daemons import write_files
from tests.sources.site import serving

QUOTE = "供应商逾期交货的，每日按合同金额的0.5%支付违约金。"
CONTRACT = f"# 采购合同\n\n签订合同之前，供应商应当提供样品和检测报告。\n\n{QUOTE}\n"
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = (
            "chromium",
            "chromium-browser",
            "google-chrome",
            playwright.chromium.executable_path,
        )
        if not (program := next(filter(None, map(shutil.which, names)), None)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
        with playwright.chromium.launch(executable_path=program).new_context(
            locale="en"
        ) as context:
            yield context


@pytest.fixture
def page(browser, launch_url):
    """A tab that has opened the launch URL. `visit` returns once the view is live."""
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def visit(base, view):
        page.goto(f"{launch_url.partition('/?')[0]}/b/{base.id}/{view}")
        page.wait_for_selector("body[data-connected]")

    page.visit = visit
    page.goto(launch_url)
    yield page
    page.close()
    browser.clear_cookies()
    assert errors == []


def test_from_an_import_to_the_passage_that_a_citation_quotes(page, module_daemon):
    assert "token" not in page.url
    page.click("[data-opens=new-base]")
    page.fill("#new-base [name=name]", "法务")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("This base is empty")
    page.evaluate("window.sameLoad = true")
    page.evaluate(DROP, {"合同.md": CONTRACT, "old.pages": "x"})
    expect(page.locator("#imported")).to_contain_text("raw/imported/合同.md")
    expect(page.locator("#imported")).to_contain_text("Save it as .docx")
    page.keyboard.press("Escape")
    article = page.locator("#found a", has_text="采购合同")
    expect(article).to_be_visible()
    assert page.evaluate("window.sameLoad")

    article.click()
    citation = page.locator("#prose p", has_text="违约金").locator(".cite")
    citation.hover()
    expect(page.locator("#passage q")).to_have_text(QUOTE)
    expect(page.locator("#passage")).to_contain_text("检测报告")
    citation.click()
    expect(page.locator("#source mark")).to_have_text(QUOTE)
    expect(page.locator("#citing")).to_contain_text("采购合同")


def test_searching_and_asking_in_chinese_by_keyboard(page, module_daemon):
    filler = "这一段讲的是别的事情。\n\n" * 80
    page.visit(module_daemon.make_base({"a.md": filler + QUOTE}, "search", compile="manual"), "log")
    page.keyboard.press("/")
    expect(page.locator("#search [name=q]")).to_be_focused()
    page.wait_for_selector("body[data-connected]")
    page.keyboard.insert_text("违约金")
    expect(page.locator(".hit.source mark").first).to_have_text("违约金")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer .citations")).to_contain_text(QUOTE)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#source mark")).to_be_in_viewport()


def test_an_open_article_follows_its_source(page, module_daemon):
    base = module_daemon.make_base({"合同.md": CONTRACT}, "live")
    page.visit(base, f"read/{module_daemon.client.list_articles(base.id).articles[0].path}")
    page.evaluate("window.sameLoad = true")
    write_files(base.root, {"raw/合同.md": CONTRACT.replace("0.5%", "0.8%")})
    expect(page.locator("#prose")).to_contain_text("0.8%")
    Path(base.root, "raw/合同.md").unlink()
    expect(page.locator("#prose .status-outdated").first).to_be_visible()
    assert page.evaluate("window.sameLoad")


def test_the_tree_opens_a_folder_at_a_time_and_lint_mends(page, module_daemon):
    base = module_daemon.make_base({"a/b/c.txt": "Deep down."}, "tree", compile="manual")
    page.visit(base, "browse")
    expect(page.locator("#tree")).not_to_contain_text("c.txt")
    page.focus("[data-folder='raw/a']")
    for item in ("[data-folder='raw/a/b']", "[data-file='raw/a/b/c.txt']"):
        page.keyboard.press("ArrowRight")
        expect(page.locator(item)).to_be_visible()
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#source")).to_contain_text("Deep down.")
    write_files(base.wiki, {"mine.md": "# Mine\n\nText.\n"})
    module_daemon.client.learn(base.id)
    page.visit(base, "lint")
    page.get_by_role("button", name="Apply 1 fix").click()
    expect(page.locator("#lint")).not_to_contain_text("Not in the index")


def test_managing_a_base(page, module_daemon):
    base = module_daemon.make_base(name="old name", compile="manual")
    page.visit(base, "manage")
    page.click(".renamer label")
    page.keyboard.insert_text("新名字")
    page.keyboard.press("Enter")
    expect(page.locator("#switcher summary")).to_have_text("新名字")
    page.uncheck("#auto_learn")
    expect(page.locator("#auto_learn")).not_to_have_attribute("checked", "")
    write_files(base.root, {"raw/a.md": CONTRACT})
    page.get_by_role("button", name="Learn now").click()
    expect(page.locator("#notices")).to_contain_text("1 added")
    expect(page.locator("#docs")).to_have_text("1")
    with serving() as site:
        page.keyboard.press("i")
        page.fill("#import-url", site.page("/news", "<p>Tea is up.</p>"))
        page.keyboard.press("Enter")
        expect(page.locator("#imported")).to_contain_text("raw/imported/news.html")
    page.keyboard.press("Escape")
    page.click("[data-language=zh]")
    page.get_by_role("button", name="暂停").click()
    expect(page.locator("#activity")).to_have_text("已暂停")
    now = module_daemon.client.status(base.id).bases[0]
    assert (now.base.name, now.base.auto_learn, now.paused) == ("新名字", False, True)
    page.click("[data-opens=remove-base]")
    page.click("#remove-base .danger")
    expect(page.locator("#bases")).not_to_contain_text("新名字")


def test_script_in_a_document_title_or_name_stays_text(page, module_daemon):
    with serving() as site:
        script = "<img src=x onerror=window.ran=1>"
        body = (
            f"The kettle {script} must be descaled once in every month.\n\n"
            f"<script>window.ran = 1</script>\n\n[link](javascript:window.ran=1) ![a]({site.url}/a)"
            f'\n\n<iframe src="{site.url}/b"></iframe><link rel="stylesheet" href="{site.url}/c">'
        )
        picture = (
            '<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1">'
            f'<script>window.ran=1</script><image href="{site.url}/d"/></svg>'
        )
        files = {f"{script}.md": f"# Kettle {script}\n\n{body}", "a.html": body, "a.svg": picture}
        files["a.txt"] = f"{script} {script}"
        base = module_daemon.make_base(files, "script", description=script)
        cited = f'[^1]: [a](../raw/a.txt#L1): "{script}"'
        write_files(base.wiki, {"mine.md": f"# {script}\n\nSee.[^1]\n\n{body}\n\n{cited}\n"})
        module_daemon.client.learn(base.id)
        views = ["wiki", "log", "browse", "search?q=kettle", f"browse/raw/{script}.md"]
        for view in [*views, "read/wiki/mine.md"]:
            page.visit(base, view)
            expect(page.locator("main")).to_contain_text(script)
            live = "main :is(script, iframe, link, [onerror], [href^=javascript])"
            assert (page.locator(live).count(), page.evaluate("window.ran")) == (0, None)
        for view in ("browse/raw/a.html", "browse/raw/a.svg", "file/raw/a.svg"):
            page.goto(re.sub(r"/b/.*", f"/b/{base.id}/{view}", page.url))
            assert page.evaluate("window.ran") is None
        assert site.requests == []


def test_the_page_says_when_the_daemon_has_gone_and_reconnects(page, module_daemon):
    base = module_daemon.make_base(name="restart", compile="manual")
    page.visit(base, "manage")
    module_daemon.stop()
    expect(page.locator("#daemon-down")).to_be_visible()
    write_files(base.root, {"raw/a.md": CONTRACT})
    module_daemon.start()
    expect(page.locator("#daemon-down")).to_be_hidden()
    expect(page.locator("#docs")).to_have_text("1")

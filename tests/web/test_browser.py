"""The page in real headless Chromium."""

import base64
import io
import os
import re
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from rawiki.web.addresses import hit_url
from tests.daemons import RERANKER, write_files
from tests.sources.samples import epub, pptx, saved, shape
from tests.sources.site import serving
from tests.wiki.harness import STORING

QUOTE = "供应商逾期交货的，每日按合同金额的0.5%支付违约金。"
CONTRACT = f"# 采购合同\n\n签订合同之前，供应商应当提供样品和检测报告。\n\n{QUOTE}\n"
LEASES = [f"lease.{kind}" for kind in ("doc", "docx", "eml", "mhtml", "odt", "pdf", "rtf")]
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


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
    article = page.locator("#found .articles a", has_text="采购合同")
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
    table = "\n各类茶叶的价格如下：\n\n| 茶 | 价格 |\n|---|---|\n| 龙井 | 128 |\n| 普洱 | 96 |\n"
    base = module_daemon.make_base({"合同.md": CONTRACT + table}, "live")
    page.visit(base, f"read/{module_daemon.client.list_articles(base.id).articles[0].path}")
    page.evaluate("window.sameLoad = true")
    write_files(base.root, {"raw/合同.md": CONTRACT.replace("0.5%", "0.8%") + table})
    expect(page.locator("#prose")).to_contain_text("0.8%")
    Path(base.root, "raw/合同.md").unlink()
    expect(page.locator("#prose .status-outdated").first).to_be_visible()
    expect(page.locator("#prose tr").last).to_have_css("text-decoration-line", "line-through")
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
    expect(page.locator("#import-title")).to_have_text("Import into 新名字")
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


def workbook(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.fixture(scope="module")
def formats(module_daemon):
    """The word "zebra" lies far down in each of the files that are made here."""
    lines = [*(f"Filler line number {n}." for n in range(150)), "Here is the zebra <b> at last."]
    paragraphs = "".join(f"<p>{line.replace('<', '&lt;')}</p>" for line in lines)
    head = [f"Column {n}" for n in range(12)]
    rows = [[f"{n:020} " * 6] * 12 for n in range(150)]
    rows[-5][10] = "zebra"
    files = {
        "a.txt": "\n\n".join(lines),
        "a.md": "\n\n".join(lines),
        "a.json": "[\n" + ",\n".join(f'{{"note": "{line}"}}' for line in lines) + "\n]",
        "a.html": paragraphs,
        "a.epub": epub("Book", [paragraphs]),
        "a.pptx": pptx([shape(f"Slide {n}") for n in range(4)] + [shape("A zebra crossing")]),
        "wide.csv": "\n".join(map(",".join, [head, *rows])),
        "wide.xlsx": workbook([head, *rows]),
        "styles.md": "**华北2（北京）**地域\n\n![[dot.png]]",
        "pictures/dot.png": base64.b64decode(DOT),
    }
    files |= {f"lease/{name}": saved(name) for name in LEASES}
    return module_daemon.make_base(files, "formats", compile="manual")


def test_a_hit_lands_on_its_words_in_every_format(page, formats, module_daemon):
    made = [name for name in os.listdir(f"{formats.root}/raw") if name.startswith(("a.", "wide"))]
    sought = dict.fromkeys(made, "zebra") | {f"lease/{name}": "notice" for name in LEASES}
    for name, word in sought.items():
        hit = module_daemon.client.search(word, formats.id, paths=[name], min_score=0).hits[0]
        page.goto(page.url.partition("/b/")[0].rstrip("/") + hit_url(hit))
        expect(page.locator("mark#at"), name).to_have_text(word, ignore_case=True)
        expect(page.locator("mark#at"), name).to_be_in_viewport()
        if name.startswith("wide"):
            expect(page.get_by_text("Column 10", exact=True)).to_be_in_viewport()
            box = page.locator("#source :is(.grid, .prose table)").bounding_box()
            assert box["height"] < page.viewport_size["height"]
        elif name == "a.md":
            page.get_by_role("link", name="Plain text").click()
            expect(page.locator(".lines mark#at")).to_be_in_viewport()
    assert len(sought) == 8 + len(LEASES)


def test_a_pdf_opens_in_the_viewer_and_a_note_shows_its_bold_and_pictures(page, formats):
    with page.expect_response("**/file/raw/lease/lease.pdf*") as original:
        page.visit(formats, "browse/raw/lease/lease.pdf")
    assert original.value.headers["content-type"] == "application/pdf"
    expect(page.locator("iframe.pdf")).to_be_visible()
    expect(page.locator(".paper .prose")).to_have_attribute("lang", re.compile("en|zh"))
    page.visit(formats, "browse/raw/styles.md")
    expect(page.locator(".prose strong")).to_have_text("华北2（北京）")
    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 1)


def test_back_returns_to_the_page_of_a_deck(page, formats):
    page.visit(formats, "browse/raw/a.pptx?page=5")
    page.click("[data-file='raw/a.pptx']")
    expect(page.locator(".paper")).to_contain_text("Slide 0")
    page.go_back()
    expect(page.locator(".paper")).to_contain_text("zebra")


def test_a_highlight_stays_on_its_words_while_the_file_is_edited(page, module_daemon):
    base = module_daemon.make_base({"a.txt": CONTRACT}, "edited", compile="manual")
    page.visit(base, "search?q=违约金")
    page.click(".hit")
    page.wait_for_selector("body[data-connected]")
    write_files(base.root, {"raw/a.txt": f"违约金另议。\n\n{CONTRACT}"})
    expect(page.locator("#source")).to_contain_text("另议")
    expect(page.locator("#source tr:has(mark)")).to_contain_text(QUOTE)
    expect(page.locator("#source mark")).to_have_text("违约金")
    write_files(base.root, {"raw/a.txt": CONTRACT.replace("违约金", "赔偿") * 2})
    expect(page.locator("#source .lost")).to_be_visible()
    expect(page.locator("#source mark")).to_have_count(0)


@pytest.fixture(scope="module")
def reranking(module_daemon):
    module_daemon.configure(RERANKER)
    module_daemon.client.reload()
    return module_daemon.await_reranker()


@pytest.mark.model
def test_a_conversation_keeps_its_sources_and_is_never_silently_out_of_date(page, reranking):
    prices = "# Prices\n\n| Tea | Price |\n|---|---|\n| Sencha | 12 euros |\n| Assam | 9 euros |\n"
    steps = (
        "# Care\n\nTo descale the kettle:\n\n1. Fill it with vinegar.\n2. Boil it.\n3. Rinse it.\n"
    )
    files = {"shop/prices.md": prices, "old/prices.md": prices.replace("9", "7"), "care.md": steps}
    base = reranking.make_base(files, "talk", compile="manual")
    page.visit(base, "search?q=What is the price of Sencha?")
    page.press("#picker > summary", "Enter")
    for typed, shown in (("prices", "old/prices.md"), ("care", "care.md")):
        page.fill("[data-picks]", typed)
        expect(page.locator("#pickable label").first).to_have_text(shown)
        for key in ("ArrowDown", "ArrowDown", " "):
            page.keyboard.press(key)
    expect(page.locator("#ticked")).to_have_text("2")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#turn-0 td")).to_contain_text(["Sencha", "12 euros"])
    expect(page.locator("#turn-0 .whose")).to_have_text("Prices")
    for question in ("And Assam?", "How do I descale the kettle?"):
        page.fill("#follow-up input", question)
        page.keyboard.press("Enter")
    expect(page.locator("#turn-1 .prose")).to_contain_text("9 euros")
    expect(page.locator("#turn-2 .prose li").first).to_contain_text("Fill it with vinegar.")
    page.press("#turn-1 .cite", "Enter")
    expect(page.locator("#beside tr:has(mark)").last).to_contain_text("Assam")
    page.keyboard.press("Escape")
    expect(page.locator("#turn-1 .cite")).to_be_focused()

    expect(page.locator("#stale")).to_be_hidden()
    write_files(base.root, {"raw/shop/prices.md": prices.replace("12", "15")})
    expect(page.locator("#stale")).to_be_visible()
    page.reload()
    expect(page.locator("#turn-0 .prose")).to_contain_text("15 euros")
    expect(page.locator("#turn-2")).to_be_visible()


def test_search_completes_a_name_marks_a_heading_and_gives_one_reply(page, module_daemon):
    talk = "".join(
        f"{who}: Shall we order {n} kilos?\n\n" for n, who in enumerate(["Ann", "Bo"] * 4)
    )
    base = module_daemon.make_base({"tea.md": STORING, "talk.txt": talk}, "typing")
    page.visit(base, "search?q=stor")
    page.press("[name=q]", "ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("[name=q]")).to_have_value("Storing tea")
    expect(page.locator(".hit h2 mark").first).to_have_text("Storing")
    held = []
    page.route("**/search?*deep*", lambda route: held.append(route))
    page.check("[name=deep]")
    expect(page.locator("#searching")).to_be_visible()
    page.visit(base, "search?q=storring")
    expect(page.locator("#hits .degraded").first).to_contain_text("No file has “storring”")
    said = "Tea goes stale through air, light and moisture."
    air = f'---\ntype: subject\n---\n# Air\n\n{said}[^1]\n\n[^1]: [a](../raw/tea.md): "{said}"\n'
    write_files(base.wiki, {"Air.md": air})
    module_daemon.client.learn(base.id)
    page.visit(base, "search?ask=1&q=What are the main themes?")
    expect(page.locator("#answer .cite").first).to_be_visible()
    expect(page.get_by_text("Insufficient evidence")).to_be_hidden()
    page.visit(base, "browse/raw/talk.txt")
    expect(page.locator("#speakers a")).to_have_text(["Ann", "Bo"])
    page.click("#speakers li:last-child a")
    expect(page.locator(".hit footer").first).to_contain_text("Bo")


def test_the_bases_say_what_holds(page, module_daemon):
    client = module_daemon.client
    base = module_daemon.make_base(name="modelless", compiler="writer")
    client.add_bot(bot := "b" * 60)
    client.pause(base.id)
    page.set_viewport_size({"width": 380, "height": 700})
    page.reload()
    expect(page.get_by_role("link", name="rawiki", exact=True)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    page.get_by_role("button", name="Resume all").click()
    expect(page.locator(f"#base-{base.id} .activity")).to_have_text("No language model")
    page.evaluate(DROP, {"a.md": "A"})
    expect(page.locator("#notices")).to_contain_text("Open a base")
    page.click("[data-opens=new-bot]")
    page.fill("#new-bot [name=name]", bot)
    page.keyboard.press("Enter")
    expect(page.locator("#new-bot .form-error")).not_to_be_empty()
    page.keyboard.press("Escape")
    page.click("[data-opens=new-bot]")
    expect(page.locator("#new-bot .form-error")).to_be_empty()
    client.remove_bot(bot)


@pytest.mark.model
def test_back_returns_to_the_answer_the_hits_and_the_place_among_them(page, reranking):
    files = {f"misc/{n}.md": f"违约金条款第{n}号另见附件。" for n in range(25)}
    base = reranking.make_base(files | {"law/a.md": CONTRACT}, "back", compile="manual")
    page.visit(base, "search?q=违约金")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".hit").nth(20)).to_be_focused()
    assert page.evaluate("scrollY") > 0
    page.keyboard.press("Enter")
    page.wait_for_selector("#source")
    page.go_back()
    expect(page.locator(".hit").nth(20)).to_be_focused()

    page.click("#picker > summary")
    page.get_by_label("law", exact=True).check()
    expect(page.locator(".hit")).to_have_count(1)
    page.fill("[name=q]", "供应商逾期交货的违约金是多少？")
    page.click("#asker")
    page.click("#answer .cite")
    expect(page.locator("#beside mark")).to_have_text(QUOTE)
    page.click("#beside header a")
    expect(page.locator("#source mark")).to_have_text(QUOTE)
    page.route("**/ask", lambda route: route.abort())
    page.go_back()
    expect(page.locator("#answer .citations")).to_contain_text(QUOTE)
    expect(page.locator("#ticked")).to_have_text("1")
    page.unroute("**/ask")
    page.goto(page.url.replace("in=raw%2Flaw", "only=wiki"))
    expect(page.locator("#answer")).to_contain_text("Insufficient evidence")

    page.focus("#scope summary")
    for key in ("Enter", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#scope a").first).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#scope summary")).to_have_text("All your own bases")
    page.go_back()
    expect(page.locator("#scope summary")).to_have_text("back")


def test_at_phone_width_the_status_has_words_and_nothing_overflows(page, formats):
    page.set_viewport_size({"width": 360, "height": 700})
    for view in ("wiki", "search?q=zebra", "browse/raw/wide.csv", "decide", "manage", "tidy"):
        page.visit(formats, view)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view
    assert page.locator("#activity").bounding_box()["width"] > 40


def test_the_page_says_when_the_daemon_has_gone_and_then_catches_up(page, module_daemon):
    base = module_daemon.make_base({"a.md": "Old kettle."}, "restart", compile="manual")
    page.visit(base, "search?q=kettle")
    module_daemon.stop()
    expect(page.locator("#daemon-down")).to_be_visible()
    expect(page.locator(".top .activity:visible")).to_have_text("Not connected")
    page.fill("[name=q]", "违约金")
    expect(page.locator(".hit")).to_have_count(0)
    write_files(base.root, {"raw/b.md": CONTRACT})
    module_daemon.start()
    expect(page.locator("#daemon-down")).to_be_hidden()
    expect(page.locator(".hit")).to_contain_text("违约金")

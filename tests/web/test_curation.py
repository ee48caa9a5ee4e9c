"""Reading by subject and deciding in place, in real headless Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.daemons import write_files

CLAIM = "Customers may return an unopened order within {} days of delivery."
SENCHA = "Sencha, or steamed tea, is a green tea from Japan."
DAYS = ("2024-03-02", "2025-01-15", "2026-02-01")
HARVEST = "The harvest of Sencha began in week {}."
MINE = f"""---
aliases: [Steamed tea]
---
# Sencha

{SENCHA}[^s]

""" + "".join(f"**{day}.** {HARVEST.format(n)}[^{n}]\n\n" for n, day in enumerate(DAYS))
CITED = f'[^s]: [tea](../raw/tea.md): "{SENCHA}"\n' + "".join(
    f'[^{n}]: [tea](../raw/tea.md): "{HARVEST.format(n)}"\n' for n in range(3)
)


@pytest.fixture
def teas(module_daemon, request):
    text = "\n\n".join([SENCHA, *map(HARVEST.format, range(3))])
    files = {"tea.md": text, "menu.md": "We serve steamed tea on Fridays.", "cut.pdf": "%PDF-1.4"}
    base = module_daemon.make_base(files, request.node.name[:40], compile="manual")
    write_files(base.wiki, {"Sencha.md": MINE + CITED, "Green.md": "# Green\n\nIt is green.\n"})
    module_daemon.client.learn(base.id)
    return base


def test_a_subject_is_found_however_it_is_spelled_and_shows_its_course(page, teas):
    page.visit(teas, "wiki")
    expect(page.locator("#overview h3").first).to_contain_text("Sencha")
    page.keyboard.press("f")
    page.keyboard.insert_text("stemed-tea")
    expect(page.locator("#found h3")).to_have_text(["Sencha Steamed tea"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#aliases")).to_contain_text("Steamed tea")
    page.locator("#timeline circle").nth(1).hover()
    expect(page.locator("#passage q")).to_have_text(HARVEST.format(1))
    page.click("#mentioned summary")
    expect(page.locator("#mentioned li")).to_contain_text("on Fridays")


def test_a_dispute_is_settled_with_both_quotations_in_view_and_taken_back(page, module_daemon):
    files = {f"{n}.md": f"# Returns\n\n{CLAIM.format(n)}\n" for n in (14, 30)}
    base = module_daemon.make_base(files, "dispute")
    page.visit(base, "wiki")
    page.click("#waiting")
    expect(page.locator(".sides q")).to_have_count(2)
    page.click("#decide h2 a")
    page.get_by_role("button", name="Settle…").click()
    page.locator("dialog[open] .side-of", has_text="30 days").get_by_role("button").click()
    expect(page.locator("#prose")).not_to_contain_text("14 days")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#prose .status-disputed")).to_be_visible()

    page.visit(base, "browse/raw/14.md")
    page.click("[data-opens=exclude]")
    page.click("#exclude .primary")
    expect(page.locator("#citing")).to_contain_text("No article cites")
    expect(page.locator("#kept-out")).to_be_visible()
    page.visit(base, "decide")
    expect(page.locator("#decided")).to_contain_text("raw/14.md is kept out")


def test_unverified_claims_look_so_until_they_are_confirmed_or_rejected(page, module_daemon):
    base = module_daemon.make_base({"tea.md": SENCHA}, "doubts", compiler="external")
    quotes = [{"text": SENCHA, "source": "raw/tea.md"}]
    texts = (SENCHA, "Japan has a green tea.", "It is steamed.")
    claims = [{"text": text, "quotes": quotes} for text in texts]
    article = {"title": "Sencha", "topic": "tea", "claims": claims}
    module_daemon.client.use_tool("", "create_article", article, base.id)
    page.visit(base, "read/wiki/tea/Sencha.md")
    expect(page.locator("#prose p.unverified")).to_have_count(2)
    page.get_by_role("button", name="Confirm").first.click()
    expect(page.locator("#prose p.unverified")).to_have_count(1)
    page.get_by_role("button", name="Reject", exact=True).click()
    expect(page.locator("#prose > p")).to_have_count(2)
    page.get_by_role("button", name="Reject this claim").last.press("Enter")
    expect(page.locator("#prose > p")).to_have_count(1)


def test_articles_are_renamed_merged_and_asked_for(page, teas, module_daemon):
    page.visit(teas, "read/wiki/Sencha.md")
    module_daemon.client.rename("Sencha", kb=teas.id, topic="teas")
    expect(page.locator(".crumbs")).to_contain_text("teas")
    assert page.url.endswith("/read/wiki/teas/Sencha.md")
    for dialog, field, typed in (("rename", "title", "煎茶"), ("merge", "into", "Green")):
        page.click("#changing summary")
        page.click(f"[data-opens={dialog}]")
        page.fill(f"#{dialog} [name={field}]", typed)
        with page.expect_event("load"):
            page.click(f"#{dialog} .primary")
        expect(page.locator("h1")).to_have_text(typed)
    expect(page.locator("#prose")).to_contain_text(SENCHA)
    page.wait_for_selector("body[data-connected]")
    page.visit(teas, "wiki?q=sourdough")
    page.get_by_role("button", name="Write one").click()
    expect(page.locator("#notices")).to_contain_text("too little")


def test_many_articles_are_tidied_at_once_and_a_revision_is_restored(page, teas, module_daemon):
    twin = "# {}\n\nThe kettle is descaled with vinegar in every month.\n"
    write_files(teas.wiki, {f"{name}.md": twin.format(name) for name in ("Kettle", "Urn")})
    module_daemon.client.learn(teas.id)
    page.visit(teas, "tidy")
    expect(page.locator("#ticking tr", has_text="Sencha").locator(".number")).to_have_text(
        ["1", "4"]
    )
    page.click("#merges button")
    expect(page.locator("#ticking tbody a")).to_have_text(["Green", "Kettle", "Sencha"])
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#ticking tbody a")).to_have_count(4)
    page.focus("[name='paths[]']")
    for key in (" ", "ArrowDown", " "):
        page.keyboard.press(key)
    page.click("#applying label:has([value=move])")
    page.fill("#applying [name=topic]", "shop")
    page.keyboard.press("Enter")
    expect(page.locator("#notices")).to_contain_text("2 done")
    assert sorted(file.name for file in Path(teas.wiki, "shop").iterdir()) == [
        "Green.md",
        "Kettle.md",
    ]
    page.visit(teas, "log")
    expect(page.locator("#log h3", has_text="Undo")).to_contain_text("Urn")

    write_files(teas.wiki, {"Urn.md": "# Urn\n\nThe urn holds ten litres of water.\n"})
    module_daemon.client.learn(teas.id)
    page.visit(teas, "read/wiki/Urn.md")
    page.get_by_role("link", name="History").click()
    expect(page.locator(".journal > li").first).to_contain_text("Edited by hand")
    expect(page.locator("li.added").first).to_contain_text("ten litres")
    page.get_by_role("button", name="Restore").first.press("Enter")
    expect(page.locator("#prose")).to_contain_text("descaled")


def test_citations_count_in_reading_order_and_follow_their_words(page, teas, module_daemon):
    write_files(teas.wiki, {"Sencha.md": MINE + "".join(CITED.splitlines(True)[::-1])})
    module_daemon.client.learn(teas.id)
    page.visit(teas, "read/wiki/Sencha.md")
    expect(page.locator("#prose .cite")).to_have_text(["1", "2", "3", "4"])
    address = page.locator("#prose .cite").nth(2).evaluate("link => link.href")
    source = Path(teas.root, "raw/tea.md")
    source.write_text(f"A new paragraph.\n\n{source.read_text()}")
    page.goto(address)
    expect(page.locator("#source mark")).to_have_text(HARVEST.format(1))


def test_lint_offers_the_near_match_of_a_link_a_quotation_and_a_mark(page, teas, module_daemon):
    whole = (MINE + "See [Green](Green.md).\n\n" + CITED).replace("[^s]", "[^sencha]")
    typed = whole.replace("Green.md", "Grean.md").replace('Japan."', 'Japen."')
    write_files(teas.wiki, {"Sencha.md": typed})
    module_daemon.client.learn(teas.id)
    page.visit(teas, "lint")
    for left in (1, 0):
        page.locator(".replacement button").first.click()
        expect(page.locator(".replacement")).to_have_count(left)
    text = Path(teas.wiki, "Sencha.md").read_text()
    assert ("(Green.md)" in text, "Japen" in text) == (True, False)
    mistyped = text.replace("[^sencha]", "[^senchs]", 1)
    findings = module_daemon.client.check_wiki(teas.id, "wiki/Sencha.md", mistyped).findings
    assert [one.replacement.text for one in findings if one.replacement] == [f"{SENCHA}[^sencha]"]


def test_lint_leads_to_a_citation_and_mends_a_persons_line_on_request(page, teas, module_daemon):
    broken = (MINE + "A filler line.[^s]\n\n" * 40 + CITED).replace('in week 2."', 'never."')
    write_files(teas.wiki, {"Sencha.md": broken, "Green.md": "# Green\n\nSee [it](x/Sencha.md).\n"})
    module_daemon.client.learn(teas.id)
    page.visit(teas, "lint?rule=broken_link")
    page.get_by_role("button", name="Use this line").click()
    expect(page.locator(".findings")).to_contain_text("Lost quotation")
    assert Path(teas.wiki, "Green.md").read_text() == "# Green\n\nSee [it](Sencha.md).\n"
    page.locator(".findings li", has_text="Lost quotation").get_by_role("link").click()
    expect(page.locator("#cite-4 #at")).to_be_in_viewport()


def test_a_failed_file_is_replaced_and_the_log_does_not_link_to_one_that_is_gone(
    page, teas, module_daemon
):
    page.visit(teas, "decide")
    page.set_input_files("[data-replaces]", {"name": "cut.pdf", "mimeType": "", "buffer": b""})
    expect(page.locator("#notices")).to_contain_text("There is nothing in it.")
    assert Path(teas.root, "raw/cut.pdf").read_text() == "%PDF-1.4"
    module_daemon.client.upload("cut.pdf", b"%PDF-1.5", teas.id, replaces="raw/cut.pdf")
    assert [file.read_text() for file in Path(teas.root).glob("raw/**/cut*")] == ["%PDF-1.5"]
    new = {"name": "whole.txt", "mimeType": "text/plain", "buffer": b"All of it."}
    page.set_input_files("[data-replaces]", new)
    expect(page.locator("#source")).to_contain_text("All of it.")
    assert not Path(teas.root, "raw/cut.pdf").exists()
    module_daemon.client.compile(teas.id)
    page.visit(teas, "browse/raw/menu.md")
    page.click("[data-opens=trash]")
    page.click("#trash .danger")
    page.wait_for_selector("#folder")
    page.visit(teas, "log")
    expect(page.locator("#log a", has_text="whole.txt")).to_be_visible()
    expect(page.locator("#log a", has_text="menu.md")).to_have_count(0)
    expect(page.locator("#log .dead", has_text="menu.md").first).to_be_visible()

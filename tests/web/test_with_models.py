"""The page over a daemon with the default embedder, a scripted language model and HTTPS."""

import io
import ssl
import subprocess

import pypdfium2
import pytest
from playwright.sync_api import expect

from rawikid.sources.extract import ocr
from tests.models.chat.scripted import Say, ScriptedServer, call
from tests.sources.samples import pdf, pdf_line
from tests.sources.site import serving
from tests.wiki.compilers.writer.tea import FILES

THIRTY = "Customers may return an unopened order within 30 days of delivery."
LATE = "A parcel that is late is sent again at no cost."


@pytest.fixture(scope="module")
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "site.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext"
    names = ["subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return pem


@pytest.fixture(scope="module")
def module_daemon(start_module_daemon, server):
    return start_module_daemon('[checker]\nmodel = ""\n' + server.settings_toml(), model=True)


@pytest.fixture(scope="module")
def base(module_daemon):
    return module_daemon.make_base({"terms.md": f"# Returns\n\n{THIRTY}\n"})


def test_a_hit_by_meaning_alone_lands_on_its_passage(page, base):
    page.visit(base, "search?only=raw&q=退货期限是多久")
    page.click(".hit")
    expect(page.locator("#source .prose p mark")).to_contain_text("30 days")


def test_a_models_answer_is_cited_and_its_review_reaches_the_article(
    page, base, server, module_daemon
):
    server.play(Say(THIRTY))
    page.visit(base, "search?ask=1&q=How long may customers take to return an order?")
    expect(page.locator("#answer .prose")).to_contain_text(THIRTY)
    assert server.requests

    module_daemon.client.set_base(base.id, {"compile": "manual"})
    note = module_daemon.client.add("Late", LATE, base.id).path
    (article,) = module_daemon.client.list_articles(base.id).articles
    gap = call("report_gap", heading="", text=LATE, quotes=[{"source": note, "text": LATE}])
    server.play(call("read_article", path=article.path), gap, Say(calls=[("finish", {})]))
    page.visit(base, "lint")
    page.get_by_role("button", name="Review with the model").click()
    expect(page.locator("#notices")).to_contain_text("1 fixed")
    page.visit(base, f"read/{article.path}")
    expect(page.locator("#prose")).to_contain_text(LATE)


def test_an_article_is_rewritten_by_the_model(page, server, module_daemon):
    base = module_daemon.make_base(FILES, "rewritten")
    module_daemon.configure(server.settings_toml())  # no wording is taken without the checker
    module_daemon.client.reload()
    worded = "Sencha is a green tea from Japan. Sencha is brewed at 70 °C."
    server.play(Say(f"# Sencha\n{worded}"))
    page.visit(base, "tidy")
    page.locator("#ticking tr", has_text="Sencha").get_by_role("button", name="Rewrite").click()
    expect(page.locator("#prose")).to_contain_text(worded, timeout=60_000)
    expect(page.locator("#prose")).not_to_contain_text("Warm the pot")


@pytest.mark.skipif(not ocr.is_installed(), reason="the ocr extra is not installed")
def test_a_scan_shows_its_picture_and_its_text(page, module_daemon):
    sheet = pypdfium2.PdfDocument(pdf(pdf_line("Invoice number 2041", 0, size=24)))[0]
    sheet.render(scale=2, crop=(50, 500, 290, 20)).to_pil().save(scan := io.BytesIO(), "png")
    files = {"scan.png": scan.getvalue(), ".rawikiignore": "!*.png"}
    page.visit(module_daemon.make_base(files, "scan", compile="manual"), "browse/raw/scan.png")
    expect(page.locator("img.picture")).to_be_visible()
    expect(page.locator("#source")).to_contain_text("Invoice number 2041")


def test_after_a_restart_nothing_is_to_embed_and_https_is_imported(page, base, module_daemon, pem):
    module_daemon.client.wait(base.id)
    module_daemon.client.pause(base.id)
    module_daemon.stop()
    module_daemon.env["SSL_CERT_FILE"] = str(pem)
    module_daemon.start()
    page.visit(base, "manage")
    expect(page.locator(".queue")).to_contain_text("Paused")
    assert module_daemon.client.status(base.id).queue.embed == 0
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with serving(tls) as site:
        page.visit(base, "browse")
        page.keyboard.press("i")
        page.fill("#import-url", site.page("/news", "<p>Tea is up.</p>").replace("http", "https"))
        page.keyboard.press("Enter")
        expect(page.locator("#imported")).to_contain_text("raw/imported/news.html")

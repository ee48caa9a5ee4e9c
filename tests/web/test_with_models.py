"""The page over a daemon with the default embedder, a scripted language model and HTTPS."""

import ssl
import subprocess

import pytest
from playwright.sync_api import expect

from tests.models.chat.scripted import Say, ScriptedServer, call
from tests.sources.site import serving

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


def test_a_page_is_imported_over_https(page, base, module_daemon, pem):
    module_daemon.stop()
    module_daemon.env["SSL_CERT_FILE"] = str(pem)
    module_daemon.start()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with serving(tls) as site:
        page.visit(base, "browse")
        page.keyboard.press("i")
        page.fill("#import-url", site.page("/news", "<p>Tea is up.</p>").replace("http", "https"))
        page.keyboard.press("Enter")
        expect(page.locator("#imported")).to_contain_text("raw/imported/news.html")

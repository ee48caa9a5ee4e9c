"""The page's server, over HTTP: who gets in, what it serves, and that every view renders."""

import html
import re
from pathlib import Path

import httpx2 as httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.daemons import write_files
from tests.sources.samples import docx, pdf, pdf_lines, word_paragraph

CLAIM = "Customers may return an unopened order within {} days of delivery."
FILES = {
    "shop/faq.md": f"# Returns\n\n{CLAIM.format(14)}\n",
    "shop/terms.pdf": pdf(pdf_lines("Returns"), pdf_lines(CLAIM.format(30))),
    "prices 100%#?.csv": "tea;price\n龙井;128\n",
    "note.txt": "Plain.\n",
    "memo.docx": docx(word_paragraph("From Word.")),
    "page.html": "<p>A page.</p>",
    "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    "cut.pdf": "%PDF-1.4",
    "empty.md": "",
}


@pytest.fixture(scope="module")
def base(module_daemon):
    base = module_daemon.make_base(FILES)
    write_files(base.wiki, {"mine.md": "# Mine\n\nSee [that](gone.md) and [[nothing]].\n"})
    module_daemon.client.learn()
    return base


@pytest.fixture(scope="module")
def visitor(launch_url):
    """A client that has opened the launch URL."""
    origin = launch_url.partition("/?")[0]
    with httpx.Client(base_url=origin, headers={"Origin": origin}, trust_env=False) as client:
        assert client.get(launch_url).status_code == 200
        yield client


def test_the_page_is_on_the_loopback_address_under_a_strict_policy(launch_url, visitor):
    assert launch_url.startswith("http://127.0.0.1:")
    policy = visitor.get("/").headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("path", ["/", "/?token=wrong", "/static/main.js", "/search?q=a"])
def test_a_request_without_the_token_is_refused(visitor, path):
    assert httpx.get(visitor.base_url.join(path), trust_env=False).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(visitor, module_daemon, headers):
    assert visitor.get("/", headers=headers).status_code == 403
    assert visitor.post("/do/pause", content="{}", headers=headers).status_code == 403
    assert not module_daemon.client.status().paused


def test_the_live_socket_has_the_same_guard(launch_url, visitor):
    with_token = launch_url.replace("http:", "ws:").replace("/?", "/live?")
    origin = visitor.headers["origin"]
    for address, claimed in ((with_token, "http://other.example"), (with_token[:-1], origin)):
        with pytest.raises(InvalidStatus), connect(address, origin=claimed, proxy=None):
            pass
    with connect(with_token, origin=origin, proxy=None) as socket:
        assert socket.recv()


def test_no_path_leaves_the_base(visitor, base, tmp_path):
    write_files(base.root, {"beside.md": "Private words"})
    Path(base.root, "raw/link.md").symlink_to(Path(base.root, "beside.md"))
    for view in ("file", "browse", "read"):
        for path in ("raw%2F..%2Fbeside.md", "beside.md", "raw/link.md", f"{base.root}/beside.md"):
            assert "Private words" not in visitor.get(f"/b/{base.id}/{view}/{path}").text
    local = {"kb": base.id, "targets": [f"{base.root}/beside.md"]}
    assert visitor.post("/do/ingest", json=local).status_code == 400
    assert visitor.post("/do/export", json={"folder": str(tmp_path)}).status_code == 404


def test_an_original_cannot_run_as_part_of_the_page(visitor, base):
    page, picture = (visitor.get(f"/b/{base.id}/file/raw/{n}") for n in ("page.html", "logo.svg"))
    assert page.headers["content-disposition"].startswith("attachment")
    assert page.headers["content-type"] == "application/octet-stream"
    assert picture.headers["content-security-policy"].endswith("; sandbox")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_link_leads_to_a_view_that_renders(visitor, base, module_daemon, language):
    module_daemon.make_base(name=f"empty-{language}")
    waiting, seen = {"/", "/search?q=return", "/search?q=sourdough"}, {}
    while waiting:
        reply = visitor.get(address := waiting.pop(), headers={"Accept-Language": language})
        seen[address] = reply.status_code
        links = map(html.unescape, re.findall(r'href="(/[^"#]*)', reply.text))
        waiting |= set(links) - set(seen)
    assert {address: status for address, status in seen.items() if status != 200} == {}
    assert sum("/browse/raw/" in address for address in seen) > len(FILES)


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("browse/raw/memo.docx", "<p>From Word.</p>"),
        ("browse/raw/prices 100%25%23%3F.csv", "<td>龙井</td><td>128</td>"),
        ("browse/raw/shop/terms.pdf?page=2", CLAIM.format(30)),
        ("browse/raw/shop/faq.md", "1 claim"),
        ("browse/raw/cut.pdf", "cut off"),
        ("lint", "Broken link"),
    ],
)
def test_a_view_shows_what_it_is_for(visitor, base, path, shown):
    assert shown in visitor.get(f"/b/{base.id}/{path}").text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("read/wiki/gone.md", 404),
        ("browse/raw/note.txt?line=x", 400),
        ("search?q=a&k=0", 400),
        pytest.param("search?q=" + "a" * 65_400, 400, id="long"),
    ],
)
def test_a_wrong_address_gets_an_error_page(visitor, base, path, status):
    reply = visitor.get(f"/b/{base.id}/{path}")
    assert (reply.status_code, 'id="failure"' in reply.text) == (status, True)


def test_the_links_of_a_source_are_resolved_by_the_daemon(module_daemon, visitor):
    links = "[[Oak#Care]] [a](/top.md) [b](<../my%20top.md>) [c](gone.md) [d](../../../x.md)"
    files = {"site/a/page.md": links, "site/top.md": "", "site/my top.md": "", "notes/Oak.md": ""}
    base = module_daemon.make_base(files, name="links")
    write_files(module_daemon.folder / "bases", {"x.md": "Outside."})
    page = visitor.get(f"/b/{base.id}/browse/raw/site/a/page.md").text
    shown = re.findall(r'<a href="/b/\w+/browse/([^"]*)"[^>]*>(?:Oak#Care|[abcd])</a>', page)
    assert shown[-3:] == ["raw/notes/Oak.md#h-care", "raw/site/top.md", "raw/site/my%20top.md"]
    outside = ["../../../../x.md", "%2e%2e/%2e%2e/%2e%2e/%2e%2e/x.md", "//example.org/a"]
    assert module_daemon.client.resolve("raw/site/a/page.md", outside, base.id).paths == [None] * 3


def test_no_view_advises_a_command_and_the_daemon_speaks_chinese(visitor, base):
    for view in ("lint", "manage", "decide", "search?q=return", "read/wiki/gone.md"):
        assert "`" not in visitor.get(f"/b/{base.id}/{view}").text
    chinese = {"Accept-Language": "zh"}
    assert (
        "文件不完整。请重新复制或抓取。"
        in visitor.get(f"/b/{base.id}/decide", headers=chinese).text
    )
    refused = visitor.post("/do/undo", json={"kb": base.id, "id": "x"}, headers=chinese)
    assert refused.json() == {"error": "没有决定 'x'。"}


def test_what_is_shared_with_a_bot_shows_and_so_does_what_a_search_leaves_out(
    visitor, base, module_daemon
):
    module_daemon.client.add_bot("ann")
    module_daemon.client.set_bot("ann", grant=[base.id])
    module_daemon.client_for("ann").add("Note", "Words.")
    assert "Shared with ann" in visitor.get("/").text
    assert "bases are left out" in visitor.get("/search").text

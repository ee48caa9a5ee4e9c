"""The rule for addresses, as a pure function, and fetching from a server of the test's own."""

import gzip
import shutil
import ssl
import subprocess
import sys
from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawikid.settings import Limits
from rawikid.sources.addresses import is_public
from rawikid.sources.document import SourceError
from rawikid.sources.fetch import fetch
from tests.sources.site import serving

NOT_PUBLIC = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.9 192.168.1.1
    198.18.0.1 203.0.113.1 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 fc00::1 fe80::1 fec0::1 ff0e::1
    2001:db8::1 2001::1 64:ff9b:1::1"""


def failure(url, permits=None, **limits):
    with pytest.raises(SourceError) as raised:
        fetch(url, Limits(**limits), permits)
    return raised.value


def test_only_public_addresses_pass_the_rule():
    assert [text for text in NOT_PUBLIC.split() if is_public(ip_address(text))] == []
    assert all(is_public(ip_address(text)) for text in ("11.0.0.1", "172.32.0.1", "2600::1"))


@given(st.ip_addresses(v=4))
def test_an_address_is_judged_the_same_in_each_of_its_ipv6_forms(address):
    forms = (f"::ffff:{address}", f"64:ff9b::{address}", (0x2002 << 32 | int(address)) << 80)
    assert {is_public(IPv6Address(form)) for form in forms} == {is_public(address)}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
def test_a_refused_address_gets_no_request(site, host):
    url = site.page("/a", "x").replace("127.0.0.1", host)
    assert (failure(url, is_public).code, site.requests) == ("not_public", [])


def test_the_rule_is_asked_again_at_each_redirect(site):
    verdicts = iter([True, False])
    url = site.redirect("/first", site.page("/second", "x"))
    assert failure(url, lambda address: next(verdicts)).code == "not_public"
    assert [path for path, _ in site.requests] == ["/first"]


def test_a_checked_fetch_follows_redirects_and_names_the_host(site):
    site.page(
        "/b", "Tea", "Text/Plain; charset=utf-8", Content_Disposition='inline; filename="t.md"'
    )
    page = fetch(site.redirect("/a", "b"), Limits(), lambda address: address.is_loopback)
    assert (page.url, page.data, page.media_type) == (f"{site.url}/b", b"Tea", "text/plain")
    assert (page.name, site.requests[-1][1]) == ("t.md", site.url.removeprefix("http://"))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, SSL_CERT_FILE is not trusted")
@pytest.mark.skipif(not shutil.which("openssl"), reason="no openssl to make a certificate with")
def test_a_checked_fetch_holds_the_certificate_to_the_name(tmp_path, monkeypatch):
    async def own_server(host):
        return [ip_address("127.0.0.1")]

    pem = tmp_path / "site.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=shop.test -addext"
    names = ["subjectAltName=DNS:shop.test", "-keyout", pem, "-out", pem]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    monkeypatch.setattr("rawikid.sources.fetch.look_up", own_server)
    with serving(tls) as site:
        url = site.page("/a", "Tea").replace("http://127.0.0.1", "https://shop.test")
        assert fetch(url, Limits(), lambda address: True).data == b"Tea"
        other = failure(url.replace("shop.", "other."), lambda address: True)
        assert "certificate" in other.message.lower()


def test_a_redirect_never_leads_to_a_file(site, tmp_path):
    assert failure(site.redirect("/a", (tmp_path / "a.md").as_uri())).code == "invalid_url"


def test_each_limit_is_named(site):
    large = b"x" * 2_000_000
    packed = site.page("/packed", gzip.compress(large), Content_Encoding="gzip")
    errors = [
        ("redirects", failure(site.redirect("/loop", "/loop"))),
        ("fetch_seconds", failure(site.page("/slow", None), fetch_seconds=0.2)),
        ("fetch_mb", failure(site.page("/stated", None, Content_Length="2000000"), fetch_mb=1)),
        ("fetch_mb", failure(site.page("/unstated", large), fetch_mb=1)),
        ("fetch_mb", failure(packed, fetch_mb=1)),
    ]
    assert [error for setting, error in errors if f"limits.{setting}" not in error.message] == []


def test_an_error_page_and_a_cut_off_reply_are_no_content(site):
    assert failure(f"{site.url}/gone").message == "The server answered 404 Not Found."
    assert failure(site.page("/cut", "Tea", Content_Length="100")).code == "fetch_failed"


@pytest.mark.parametrize("url", ["http://", "ftp://127.0.0.1:{}/a", "http://127.0.0.1:{}x"])
def test_a_malformed_url_is_refused(site, url):
    assert failure(url.format(site.server_port)).code == "invalid_url"

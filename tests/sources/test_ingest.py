"""Saving pages and files under raw/."""

import datetime
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawiki.errors import Forbidden, InvalidRequest, Unavailable
from rawiki.protocol.sources import Origin
from rawikid.settings import Limits
from rawikid.sources import ingest as ingesting
from rawikid.sources.download_names import download_name
from rawikid.sources.extract import unsupported
from rawikid.sources.names import file_name, slug
from rawikid.sources.origin import origin_file, read_origin

USUAL = {"topic": None, "limits": Limits(), "stored": dict}


def ingest(layout, target, public_only=False, **options):
    return ingesting.ingest(layout, str(target), public_only=public_only, **USUAL | options)


def upload(layout, name, data, **options):
    return ingesting.upload(layout, name, data, **USUAL | options)


def test_a_copy_is_no_more_open_than_its_original(layout, site):
    def modes(item):
        file = layout.absolute(item.path)
        return [each.stat().st_mode & 0o777 for each in (file, origin_file(file), file.parent)]

    private, public = [0o600, 0o600, 0o700], [0o644, 0o644, 0o755]
    umask = os.umask(0o022)
    try:
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            cases = [(0o755, 0o644), (0o755, 0o600), (0o755, 0o640), (0o700, 0o644)]
            for number, (of_folder, of_file) in enumerate(cases):
                (file := Path(folder, f"{number}.md")).write_text("Words.")
                file.chmod(of_file)
                file.parent.chmod(of_folder)
                item = ingest(layout, file, topic=str(number))
                assert modes(item) == (private if number else public)
        url = site.page("/a", b"<p>Words.</p>")
        assert modes(ingest(layout, url, topic="open")) == public
        assert modes(ingest(layout, url.replace("//", "//me:word@"), topic="login")) == private
        assert modes(upload(layout, "a.md", b"Words.", topic="sent")) == private
    finally:
        os.umask(umask)


def test_a_page_is_saved_as_it_came_with_its_origin_beside_it(layout, site):
    data = "<p>违约责任</p>".encode("gbk")
    url = site.page("/%E5%90%88%E5%90%8C.php?id=1", data)
    item = ingest(layout, url.replace("//", "//me:secret@"), topic="法务/2026")
    assert (item.outcome, item.target, item.path) == ("saved", url, "raw/法务/2026/合同.html")
    file = layout.absolute(item.path)
    assert file.read_bytes() == data
    assert read_origin(file) == Origin("web", url, date=datetime.date.today().isoformat())


@pytest.mark.parametrize(
    ("url", "media_type", "data", "name"),
    [
        ("https://a.example/", "text/html", b"x", "a.example.html"),
        (
            "https://a.example/pdf/2401.00001",
            "application/octet-stream",
            b"%PDF-",
            "2401.00001.pdf",
        ),
        ("https://a.example/v1/teas?page=2", "application/vnd.api+json", b"{}", "teas.json"),
        ("https://a.example/README.md", "text/plain", b"x", "README.md"),
        ("https://a.example/blob/README.md", "text/html", b"x", "README.html"),
        ("https://a.example/get", "application/zip", b"PK", "get.zip"),
    ],
)
def test_a_download_is_named_for_what_it_holds(url, media_type, data, name):
    assert download_name(url, media_type, "", data) == name


def test_the_same_content_is_stored_once_and_no_name_overwrites(layout):
    files = [("a.md", b"one"), ("b.md", b"one"), ("a.MD", b"two"), ("../../a.md", b"three")]
    paths = {}
    items = [upload(layout, name, data, stored=lambda: paths) for name, data in files]
    assert [(item.outcome, item.path.removeprefix("raw/imported/")) for item in items] == [
        ("saved", "a.md"),
        ("duplicate", "a.md"),
        ("saved", "a-2.md"),
        ("saved", "a-3.md"),
    ]


def test_saves_at_the_same_moment_lose_nothing(layout):
    contents = [str(number).encode() for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        items = list(pool.map(lambda data: upload(layout, "a.md", data), contents))
    assert [layout.absolute(item.path).read_bytes() for item in items] == contents


def test_what_cannot_be_a_source_is_left_out_with_the_reason(layout, tmp_path, site):
    (tmp_path / "a.zip").write_text("x")
    (tmp_path / "empty.md").touch()
    targets = [tmp_path / name for name in ("a.zip", "empty.md", "", "gone.md")]
    items = [ingest(layout, target) for target in (*targets, f"{site.url}/gone")]
    assert [(item.outcome, item.code) for item in items] == [
        ("skipped", "unsupported"),
        ("skipped", "empty"),
        ("skipped", "unsupported"),
        ("failed", "missing"),
        ("failed", "http_error"),
    ]
    assert list(layout.raw.iterdir()) == []


def test_a_bot_reaches_no_local_file_or_server(layout, tmp_path, site):
    (file := tmp_path / "a.md").write_text("x")
    targets = (file, file.as_uri(), site.page("/a", "x"))
    assert {ingest(layout, target, public_only=True).code for target in targets} == {"not_public"}
    assert (site.requests, list(layout.raw.iterdir())) == ([], [])
    assert ingest(layout, file.as_uri()).outcome == "saved"


def test_a_topic_stays_in_raw(layout, tmp_path):
    for topic in ("../wiki", str(tmp_path), "a/.hidden"):
        with pytest.raises(InvalidRequest):
            upload(layout, "a.md", b"x", topic=topic)
    (layout.raw / "link").symlink_to(tmp_path)
    with pytest.raises(Forbidden):
        upload(layout, "a.md", b"x", topic="link")


def test_an_unplugged_folder_is_not_made_anew(layout):
    layout.raw.rmdir()
    with pytest.raises(Unavailable):
        upload(layout, "a.md", b"x")
    assert not layout.raw.exists()


@pytest.mark.parametrize("record", ["{", "[]", '{"version": 99, "type": "web"}'])
def test_an_origin_that_cannot_be_read_is_none(tmp_path, record):
    origin_file(tmp_path / "a.md").write_text(record)
    assert read_origin(tmp_path / "a.md") is None


@given(st.text() | st.text("./\\~ \0茶🎉", min_size=1).map(lambda text: text * 100))
def test_any_title_makes_one_visible_name(title):
    for name in (file_name(title), slug(title)):
        assert name[0] not in ".~ " and not {"/", "\\", "\0"} & set(name)
        assert len(name.encode()) <= 151
        assert unsupported(f"{name}.md") is None

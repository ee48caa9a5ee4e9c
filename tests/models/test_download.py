import hashlib
import re
import select
import socket
import socketserver
import threading

import pytest

from rawikid.models import cache
from rawikid.models.prepare import preparation
from rawikid.models.values import ModelUnavailable
from tests.models.opening import model_processes, open_models
from tests.models.servers import Hub
from tests.waiting import until


@pytest.fixture(autouse=True)
def empty_hub_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    for name in ("HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)


def fetching(tmp_path, mirror, name="test/tiny", on_progress=lambda progress: None):
    return open_models(tmp_path, on_progress, embedder={"model": name}, models={"mirror": mirror})


def start_loading(models):
    with pytest.raises(ModelUnavailable) as caught:
        models.embedder(wait=0)
    assert caught.value.loading
    return str(caught.value)


def test_a_download_shows_progress_blocks_nobody_and_happens_once(tmp_path, monkeypatch):
    monkeypatch.setattr(preparation, "REPORT_SECONDS", 0)
    seen = []
    with Hub() as hub:
        with fetching(tmp_path, hub.url, on_progress=seen.append) as models:
            start_loading(models)
            until(lambda: any(progress.done > 1_000_000 for progress in seen))
            assert (seen[-1].task, seen[-1].total) == ("download", 24_000_002)
            assert seen[-1].seconds_left > 0
            assert models.states()[0].state == "downloading"
            assert re.search(r"downloading \(\d+%\)", start_loading(models))
            hub.released.set()
            until(lambda: models.states()[0].state == "preparing")
        assert not model_processes("prepare")
        fetched = {path.rpartition("/")[2] for verb, path in hub.asked if "/resolve/" in path}
        assert fetched == {"config.json", "model.safetensors"}

        hub.asked.clear()
        with fetching(tmp_path, hub.url) as models:
            start_loading(models)
            until(lambda: models.states()[0].state == "preparing")
        assert hub.asked == []


def test_a_slow_download_counts_as_moving_and_goes_on_after_an_interruption(tmp_path, monkeypatch):
    monkeypatch.setattr(preparation, "REPORT_SECONDS", 0)
    seen = []
    with Hub() as hub:
        hub.held_after = 100_000
        with fetching(tmp_path, hub.url, on_progress=seen.append) as models:
            start_loading(models)
            until(lambda: any(progress.done > 90_000 for progress in seen))
        [piece] = tmp_path.rglob("*.incomplete")
        kept = piece.stat().st_size
        piece.with_suffix(".0a1b2c3d.incomplete").write_bytes(b"left by the hub's own download")
        hub.released.set()
        with fetching(tmp_path, hub.url) as models:
            start_loading(models)
            until(lambda: any(tmp_path.rglob("model.safetensors")))
        assert hub.ranges == [kept]
    [weights] = tmp_path.rglob("model.safetensors")
    assert weights.read_bytes() == Hub.FILES["model.safetensors"]
    assert not list(tmp_path.rglob("*.incomplete"))


def test_a_damaged_piece_is_never_taken_for_the_model(tmp_path):
    tag = hashlib.sha256(Hub.FILES["model.safetensors"]).hexdigest()
    blobs = tmp_path / "hf/hub/models--test--tiny/blobs"
    blobs.mkdir(parents=True)
    (blobs / f"{tag}.incomplete").write_bytes(b"damage")
    with Hub() as hub, fetching(tmp_path, hub.url) as models:
        hub.released.set()
        with pytest.raises(ModelUnavailable, match="arrived damaged"):
            models.embedder()
    assert not list(blobs.iterdir())


def test_a_stalled_download_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(preparation, "STALL_SECONDS", 1)
    with Hub() as hub, fetching(tmp_path, hub.url) as models:
        with pytest.raises(ModelUnavailable, match="stalled"):
            models.embedder()
        assert not model_processes("prepare")


def download(tmp_path, hub):
    hub.released.set()
    with fetching(tmp_path, hub.url) as models:
        start_loading(models)
        until(lambda: any(tmp_path.rglob("model.safetensors")))


@pytest.mark.parametrize(("pinned", "asks_for_main"), [(Hub.COMMIT, False), ("b" * 40, True)])
def test_a_mirror_is_asked_for_the_pinned_revision_and_gets_no_token(
    tmp_path, monkeypatch, pinned, asks_for_main
):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    monkeypatch.setitem(cache.REVISIONS, "test/tiny", pinned)
    with Hub() as hub:
        download(tmp_path, hub)
    assert any(pinned in path for _, path in hub.asked)
    assert any(path.endswith("/main") for _, path in hub.asked) == asks_for_main
    assert hub.tokens == {None}


@pytest.mark.parametrize(("revision", "is_told"), [("a", False), ("b", True)])
def test_the_state_tells_of_another_revision(tmp_path, monkeypatch, revision, is_told):
    monkeypatch.setitem(cache.REVISIONS, "test/tiny", "a")
    with fetching(tmp_path, "") as models:
        with cache.locked_draft(folder := models._embedder.folder) as draft:
            cache.publish(draft, folder, cache.Prepared("", revision, "onnx", 512, {}))
        assert ("revision" in models.states()[0].message) == is_told


def test_a_download_goes_through_a_socks_proxy(tmp_path, monkeypatch):
    relayed = []

    class Relay(socketserver.BaseRequestHandler):
        """Whatever address is asked for, it connects to the test's hub."""

        def handle(self):
            for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):
                relayed.append(self.request.recv(300))
                self.request.sendall(reply)
            with socket.create_connection(("127.0.0.1", int(hub.url.rpartition(":")[2]))) as far:
                other = {far: self.request, self.request: far}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with Hub() as hub, socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        for name in ("http_proxy", "no_proxy", "all_proxy", "HTTP_PROXY", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        download(tmp_path, hub)
        proxy.shutdown()
    assert relayed


def test_no_network_names_the_remedy(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with fetching(tmp_path, f"http://127.0.0.1:{deaf.getsockname()[1]}") as models:
            with pytest.raises(ModelUnavailable, match=r"could not be downloaded.*`mirror`"):
                models.embedder()
            assert models.states()[0].state == "failed"


@pytest.mark.parametrize(
    ("name", "message"),
    [("test/misspelt", "has no such model"), ("/no/such/folder", "no such folder")],
)
def test_a_wrong_name_is_told_apart_from_a_network_fault(tmp_path, name, message):
    with (
        Hub() as hub,
        fetching(tmp_path, hub.url, name) as models,
        pytest.raises(ModelUnavailable, match=message),
    ):
        models.embedder()

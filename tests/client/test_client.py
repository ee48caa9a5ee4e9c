import asyncio
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
import zmq

from rawiki import AsyncClient, Client
from rawiki.daemon_process import running_pid, stop_daemon
from rawiki.errors import DaemonDown, InvalidRequest, InvalidSettings, NotFound, Timeout
from rawiki.paths import Paths
from tests.daemons import write_files

FILES = {"law.md": "# 合同法\n\n当事人一方不履行合同义务的，应当承担违约责任。\n"}


@pytest.fixture(scope="module")
def law(module_daemon):
    return module_daemon.make_base(FILES, "law", compile="manual")


def test_both_clients_give_the_same_hits(module_daemon, law):
    async def ask():
        async with AsyncClient(home=module_daemon.home, autostart=False) as client:
            return await asyncio.gather(*(client.search("违约责任", kb="law") for _ in range(20)))

    options = {"top_k": 8, "min_score": 0.18, "mode": "hybrid", "deep": False, "only": "raw"}
    result = module_daemon.client.search("违约责任", kb="law", **options)
    assert [(hit.path, hit.line) for hit in result.hits] == [("raw/law.md", 3)]
    assert asyncio.run(ask()) == [result] * 20


def test_threads_share_a_client_and_each_gets_its_own_reply(module_daemon, law):
    queries = ["违约", "sourdough"] * 20
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda query: module_daemon.client.search(query, "law"), queries)
    assert [len(result.hits) for result in results] == [1, 0] * 20


@pytest.mark.parametrize(
    ("options", "error", "said"),
    [
        ({"kb": "nope"}, NotFound, "law"),
        ({"top_k": 0}, InvalidRequest, "top_k"),
        ({"top_k": 51}, InvalidRequest, "top_k"),
        ({"min_score": 1.5}, InvalidRequest, "min_score"),
        ({"mode": "fuzzy"}, InvalidRequest, "mode"),
        ({"since": "2026-13-01"}, InvalidRequest, "YYYY-MM-DD"),
    ],
)
def test_errors_are_typed_and_name_the_cause(module_daemon, law, options, error, said):
    with pytest.raises(error, match=said):
        module_daemon.client.search("合同", **options)


def test_events_tell_of_a_saved_file(module_daemon, law):
    events = module_daemon.client.events("law", timeout=60)
    assert next(events).kind == "connected"
    write_files(law.root, {"raw/new.txt": "Fresh words."})
    learned = next(event for event in events if event.kind == "learned")
    assert (learned.kb, learned.path, learned.message) == ("law", "raw/new.txt", "added")


def test_a_frozen_daemon_gives_a_timeout_and_the_client_recovers(module_daemon):
    with Client(home=module_daemon.home, timeout=0.5, autostart=False) as client:
        os.kill(module_daemon.pid, signal.SIGSTOP)
        try:
            with pytest.raises(Timeout, match="rawiki daemon stop"):
                client.status()
        finally:
            os.kill(module_daemon.pid, signal.SIGCONT)
        client.timeout = 60
        assert client.hello().pid == module_daemon.pid


def test_a_request_to_a_stopped_daemon_fails_and_is_not_delivered_later(daemon):
    daemon.client.hello()
    daemon.kill()
    with pytest.raises(DaemonDown, match="rawiki daemon start"):
        daemon.client.add_bot("late")
    daemon.start()
    assert daemon.client.list_bots().bots == []


def test_clients_that_race_start_one_daemon_in_a_home_of_any_length(tmp_path):
    home = tmp_path / ("很长的 folder " * 12)

    def pid(_):
        with Client(home=home) as client:
            return client.hello().pid

    try:
        with ThreadPoolExecutor(3) as pool:
            assert set(pool.map(pid, range(3))) == {running_pid(Paths.resolve(home))}
        assert (home / "run").stat().st_mode & 0o777 == 0o700
        assert "[embedder]" in (home / "rawiki.toml").read_text()
    finally:
        assert stop_daemon(Paths.resolve(home))


def test_wrong_settings_are_named_to_the_client_that_starts_the_daemon(tmp_path):
    (tmp_path / "rawiki.toml").write_text("[watch]\nsetle_seconds = 1\n")
    with pytest.raises(InvalidSettings, match="setle_seconds"), Client(home=tmp_path) as client:
        client.hello()


def test_an_older_daemon_is_met_with_advice(tmp_path):
    paths = Paths.resolve(tmp_path)
    paths.sockets.mkdir()
    with zmq.Context() as context, context.socket(zmq.ROUTER) as older:
        older.bind(paths.endpoint())

        def answer():
            peer, frame = older.recv_multipart()
            reply = {"v": 1, "id": msgspec.json.decode(frame)["id"], "release": "0.0.1"}
            older.send_multipart([peer, msgspec.json.encode(reply | {"result": {"bots": []}})])

        threading.Thread(target=answer).start()
        with pytest.warns(UserWarning, match="rawiki daemon stop"), Client(home=tmp_path) as client:
            assert client.list_bots().bots == []

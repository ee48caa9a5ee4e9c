"""Clients that misbehave, on the daemon's real socket."""

import json
import random

import pytest
import zmq

from rawiki.errors import LimitExceeded
from rawiki.paths import Paths
from rawiki.protocol.events import Event
from rawikid.server.loop import Loop


@pytest.fixture(scope="module")
def served(start_module_daemon):
    daemon = start_module_daemon("limits.request_mb = 1")
    daemon.make_base({"a.md": "quokka " * 2000}, compile="manual")
    return daemon


@pytest.fixture
def line(served):
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger, socket.rcvtimeo = 0, 60_000
        socket.connect(served.paths.endpoint())
        yield socket
    assert served.client.search("quokka").hits


def call(op="search", **changes):
    whole = {"v": 1, "id": "7", "owner": "user", "op": op, "args": {"query": "quokka"}} | changes
    return json.dumps({key: value for key, value in whole.items() if value is not None}).encode()


REFUSED = {
    "empty": (b"", "invalid_request"),
    "not UTF-8": (b'{"id": "\xff"}', "invalid_request"),
    "deep": (b'{"args":' + b"[" * 200_000, "invalid_request"),
    "no owner": (call(owner=None), "invalid_request"),
    "unknown owner": (call(owner="nobody"), "unknown_bot"),
    "unknown op": (call("dance"), "invalid_request"),
    "unknown argument": (call(args={"query": "a", "topk": 3}), "invalid_request"),
    "lone surrogate": (call(args={"query": "\ud800"}), "invalid_request"),
    "other protocol": (call(v=2), "version_mismatch"),
    "newer client": (call("dance", release="99.0.0"), "version_mismatch"),
    "long query": (call(args={"query": "a" * 10_001}), "limit_exceeded"),
    "large": (call(args={"query": "a" * 1_100_000}), "limit_exceeded"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_wrong_request_gets_a_typed_refusal(line, case):
    frame, code = REFUSED[case]
    line.send(frame)
    assert line.recv_json()["error"]["code"] == code


def test_any_corruption_of_a_request_gets_a_reply_that_is_no_crash(line):
    chance = random.Random(1)
    for _ in range(500):
        frame = bytearray(call(args={"query": "quokka", "top_k": 3, "paths": ["raw"]}))
        for _ in range(chance.randint(1, 3)):
            frame[chance.randrange(len(frame))] = chance.randrange(256)
        line.send(frame)
        reply = line.recv_json()
        assert "result" in reply or reply["error"]["code"] != "internal"


def test_a_flood_from_a_client_that_never_reads_leaves_others_served(served, line):
    line.rcvhwm = 1
    for _ in range(30):
        for _ in range(100):
            line.send(call("show", args={"path": "raw/a.md"}))
        assert served.client.search("quokka").hits


def test_the_client_refuses_what_the_daemon_would_drop_unread(served):
    with pytest.raises(LimitExceeded, match=r"limits\.request_mb"):
        served.client.upload("big.txt", bytes(5_000_000))


def test_a_fault_in_one_step_of_the_loop_does_not_end_it(tmp_path):
    paths = Paths.resolve(tmp_path)
    paths.sockets.mkdir(parents=True, exist_ok=True)
    loop, heard = Loop(paths, 1000), []

    def accept(frame):
        heard.append(frame)
        if len(heard) == 2:
            loop.stop()
        raise KeyError(frame)

    loop.publish("user", Event("article", "", path="\ud800"))  # it cannot be encoded
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.connect(paths.endpoint())
        socket.send(b"first")
        socket.send(b"second")
        loop.run(accept, lambda: None)
    loop.close(0)
    assert heard == [b"first", b"second"]

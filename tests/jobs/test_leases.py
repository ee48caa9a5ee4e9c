"""Sources that assistants take, over the daemon's socket."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rawiki.errors import NotFound
from tests.waiting import until

NOTES = {f"{n}.md": f"Depot {n} has one gate." for n in range(8)}


@pytest.fixture(scope="module")
def client(module_daemon):
    return module_daemon.client


def test_assistants_at_once_never_get_the_same_source(module_daemon, client):
    base = module_daemon.make_base(NOTES, "crowd", compiler="external")

    def work(_):
        done = []
        while (taken := client.next_source(base.id)).lease:
            client.use_tool(taken.lease, "read_source")
            assert client.use_tool(taken.lease, "finish", {"verdicts": ["no material"]}).finished
            done.append(taken.path)
        return done

    with ThreadPoolExecutor(4) as pool:
        done = [path for paths in pool.map(work, range(4)) for path in paths]
    assert sorted(done) == [f"raw/{name}" for name in NOTES]
    assert Path(base.wiki, "log.md").read_text().count("Disposition") == len(NOTES)


def test_a_lease_is_its_owners_alone_and_ends_with_its_source(module_daemon, client):
    base = module_daemon.make_base({"a.md": "A gate."}, "mine", compiler="external")
    lease = client.next_source(base.id).lease
    client.add_bot("other")
    with module_daemon.client_for("other") as bot, pytest.raises(NotFound):
        bot.use_tool(lease, "read_source")
    assert client.use_tool(lease, "put_off", {"reason": "Later."}).finished
    with pytest.raises(NotFound):
        client.use_tool(lease, "read_source")


def test_an_abandoned_source_goes_to_the_next_assistant(module_daemon, client):
    base = module_daemon.make_base({"a.md": "A gate."}, "left", compiler="external")
    first = client.next_source(base.id)
    assert client.next_source(base.id).lease is None
    module_daemon.configure("wiki.lease_seconds = 0.2")
    client.reload()
    until(lambda: client.next_source(base.id).path == first.path)
    with pytest.raises(NotFound):
        client.use_tool(first.lease, "read_source")
    assert "The assistant did not finish it." in Path(base.wiki, "log.md").read_text()

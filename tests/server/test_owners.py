"""A bot tries every request on what belongs to another."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from rawiki.errors import Forbidden, MemoryOff, NotFound, RawikiError, UnknownBot
from rawiki.protocol.sources import UploadedFile
from rawikid.server.handlers import ROUTES
from tests.daemons import write_files

SECRET = "The vault of the lighthouse opens with the word zanzibar, as the keeper has decided."


@pytest.fixture(scope="module")
def world(module_daemon):
    person = module_daemon.client
    for name in ("alice", "mallory"):
        person.add_bot(name)
    alice, mallory = map(module_daemon.client_for, ("alice", "mallory"))
    alice.init(name="vault", settings={"description": "zanzibar"})
    saved = alice.add("Lighthouse", SECRET, kb="vault")
    article = alice.compile("vault").bases[0].compiled[0].articles[0]
    alice.add("Second", SECRET + " Twice.", kb="vault")
    base = alice.set_base("vault", {"compiler": "external"})
    lease = alice.next_source("vault").lease
    own = Path(mallory.add("Mine", "A lighthouse of my own.").absolute_path).parents[2]
    for area in ("raw", "wiki"):
        (own / area / "link.md").symlink_to(saved.absolute_path)
        (own / area / "door").symlink_to(base.root)
    person.wait()
    return SimpleNamespace(**locals())


def attempts(request, world):
    """The request with each combination of the values that could reach Alice's base."""
    root, inner = world.base.root, (world.saved.path, world.article)
    ways = ["", "../../alice/vault/", "raw/../../../alice/vault/", "raw/door/", "wiki/door/"]
    places = [way + path for way in (*ways, f"{root}/") for path in inner]
    places += ["", "raw/door", "raw/link.md", "wiki/link.md"]
    values = {
        "kb": [None, "vault", world.base.id, "alice/vault", "../alice/vault"],
        "path": places,
        "paths": [[], *([place] for place in places)],
        "absolute_path": [world.saved.absolute_path, f"{world.own}/raw/link.md"],
        "folder": [root],
        "raw": [[], [root]],
        "targets": [[world.saved.absolute_path], [f"file://{world.saved.absolute_path}"]],
        "topic": [None, "door", "door/raw", "../../../alice/vault/raw"],
        "name": ["alice", "../../../alice/vault/raw/x.md"],
        "bot": [None, "alice"],
        "grant": [[world.base.id]],
        "everyone": [True],
        "delete": [True],
        "settings": [{"description": "taken"}],
        "lease": [world.lease],
        "tool": [tool.name for tool in world.person.describe_compiler().tools],
        "query": ["lighthouse vault"],
        "question": ["What opens the vault of the lighthouse?"],
        "title": ["../../../../alice/vault/raw/x"],
        "content": ["Planted."],
        "data": [b"Planted."],
        "files": [[UploadedFile(place, b"Planted.")] for place in places],
        "into": places,
        "pattern": ["*", *places],
        "other": ["Lighthouse"],
        "subject": ["Lighthouse"],
        "claim": ["vault"],
        "id": ["1"],
        "text": ["# Lighthouse\n\nPlanted. [1]"],
        "url": ["no address"],
        "model": ["planted"],
        "replacement": [world.saved.absolute_path],
    }
    fields = msgspec.structs.fields(request)
    assert {field.name for field in fields if field.required} <= values.keys()
    chosen = {field.name: values[field.name] for field in fields if field.name in values}
    for combination in itertools.product(*chosen.values()):
        yield request(**dict(zip(chosen, combination, strict=True)))


def state(world):
    files = {file: file.read_bytes() for file in Path(world.base.root).rglob("*") if file.is_file()}
    status = world.alice.status()
    return files, status.bases[0].base, status.bases[0].paused, world.alice.list_bots()


@pytest.mark.parametrize("operation", sorted(ROUTES))
def test_no_request_of_one_bot_reaches_what_is_anothers(world, operation):
    before = state(world)
    for request in attempts(ROUTES[operation].request, world):
        try:
            said = msgspec.json.encode(world.mallory.call(request)).decode()
            assert getattr(request, "kb", None) is None, request
        except RawikiError as error:
            said = error.message
            assert error.code != "internal", request
        assert "zanzibar" not in said, request
        assert world.base.id not in said or world.base.id in repr(request), request
    world.mallory.resume()
    assert state(world) == before


def test_a_bot_hears_only_its_own_events(world):
    heard = world.mallory.events(timeout=60)
    next(heard)
    write_files(world.base.root, {"raw/news.md": "News."})
    world.alice.learn()
    world.mallory.add("Last", "The last word.")
    events = list(itertools.takewhile(lambda event: event.kind != "learned", heard))
    assert all(event.kb_id != world.base.id for event in events)
    assert world.mallory.subscribe() != world.alice.subscribe()


def test_a_granted_base_can_be_read_and_not_changed(world, module_daemon):
    module_daemon.make_base({"a.md": "A shared quokka."}, "shared", compile="manual")
    world.person.set_bot("mallory", grant=["shared"])
    assert [hit.kb for hit in world.mallory.search("quokka").hits] == ["shared"]
    with pytest.raises(Forbidden):
        world.mallory.add("Note", "Text.", kb="shared")
    world.person.set_bot("mallory", revoke=["shared"])
    with pytest.raises(NotFound):
        world.mallory.search("quokka", "shared")


def test_an_unknown_bot_and_one_with_memory_off_are_refused(world, module_daemon):
    with pytest.raises(UnknownBot):
        module_daemon.client_for("nobody").list_bases()
    world.person.add_bot("quiet", memory=False)
    with pytest.raises(MemoryOff):
        module_daemon.client_for("quiet").add("Note", "Text.")
    assert module_daemon.client_for("quiet").prompt_block() == ""

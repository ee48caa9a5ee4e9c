"""`rawiki serve`, used by programs."""

import subprocess
import sys

import httpx2
import jsonschema
import pytest
from mcp.client.streamable_http import streamable_http_client

from rawiki.web.api import REQUESTS
from rawikid.server.handlers import ROUTES
from tests.mcp.test_server import talk

SECRET = "The launch is on the ninth of May."


@pytest.fixture(scope="module")
def url(module_daemon):
    command = [sys.executable, "-m", "rawiki", "serve", "--port=0"]
    with subprocess.Popen(command, env=module_daemon.env, stdout=subprocess.PIPE) as process:
        yield process.stdout.readline().decode().strip()
        process.terminate()


@pytest.fixture
def program(module_daemon, url):
    def connect(*owner):
        token = module_daemon.cli("token", "new", *owner).stdout.strip()
        headers = {"authorization": f"Bearer {token}"}
        return httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=60)

    return connect


def test_a_search_fits_the_openapi_document_which_has_every_request(module_daemon, program):
    module_daemon.make_base({"tea.md": "Oolong is brewed at 95 degrees."}, compile="manual")
    person = program()
    document = person.get("/api/openapi.json").json()
    assert document["paths"].keys() == {f"/api/{name}" for name in ROUTES}
    found = person.post("/api/search", json={"query": "oolong"}).json()
    assert found["hits"][0]["path"] == "raw/tea.md"
    content = document["paths"]["/api/search"]["post"]["responses"]["200"]["content"]
    jsonschema.validate(found, content["application/json"]["schema"] | document)
    for body in (b"{", b'{"query": 1}', b'{"query": "\xff"}', b'{"query": "a", "owner": "b"}'):
        refused = person.post("/api/search", content=body)
        assert (refused.status_code, refused.json()["error"]["code"]) == (400, "invalid_request")
    assert person.post("/api/nothing").status_code == 404
    assert person.get("/").status_code == 403


def test_a_bots_token_gets_nothing_of_anothers_and_no_local_file(module_daemon, program, url):
    (file := module_daemon.folder / "secret.md").write_text(SECRET)
    for name in ("ann", "bob"):
        module_daemon.client.add_bot(name)
    ann, bob = program("--bot", "ann"), program("--bot", "bob")
    saved = ann.post("/api/add", json={"title": "Plan", "content": SECRET}).json()
    values = {"kb": saved["kb_id"], "path": saved["path"], "query": "launch", "question": "launch"}
    values |= {"absolute_path": saved["absolute_path"], "targets": [str(file)], "everyone": True}
    values |= {"folder": str(file.parent), "raw": [str(file.parent)], "subject": "launch"}
    for name in REQUESTS.keys() - {"find_models"}:
        fields = REQUESTS[name].__struct_fields__
        for left_out in ("", "kb"):
            body = {key: values[key] for key in fields if key in values and key != left_out}
            reply = bob.post(f"/api/{name}", json=body)
            assert "ninth" not in reply.text, name
            assert reply.status_code >= 400 or "kb" not in body, name
    assert not bob.post("/api/search", json={"query": "launch"}).json()["hits"]

    for client, count in ((ann, 1), (bob, 0)):

        async def conversation(_, call, count=count):
            assert len((await call("knowledge_base_query", query="launch"))["citations"]) == count

        for mode in ("legacy", "auto"):
            http = httpx2.AsyncClient(headers=client.headers, trust_env=False, timeout=60)
            talk(streamable_http_client(f"{url}/mcp", http_client=http), conversation, mode=mode)

    module_daemon.client.remove_bot("bob")
    module_daemon.client.add_bot("bob")
    assert bob.post("/api/hello").status_code == 401


def test_a_token_ends_when_it_is_replaced_or_revoked_and_no_site_may_use_it(module_daemon, program):
    old, new = program(), program()
    assert [one.post("/api/hello").status_code for one in (old, new)] == [401, 200]
    assert new.post("/api/hello", headers={"origin": "https://example.com"}).status_code == 403
    asked = {"origin": "app://obsidian.md", "access-control-request-method": "POST"}
    assert old.options("/mcp", headers=asked).headers["access-control-allow-origin"]
    module_daemon.cli("token", "revoke")
    assert [new.post(path).status_code for path in ("/api/hello", "/mcp")] == [401, 401]

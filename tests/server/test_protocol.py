"""docs/protocol.md is the authority, so it has to be whole and enough."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from rawiki import errors
from rawiki.operations import Operation, Operations
from rawikid.server.handlers import ROUTES

MANUAL = Path("docs/protocol.md").read_text()


def row(start):
    return next((line for line in MANUAL.splitlines() if line.startswith(f"| {start} |")), "")


def test_every_request_result_and_error_is_documented_with_its_fields():
    requests = [route.request for route in ROUTES.values()]
    _, results = msgspec.json.schema_components([request.result_type() for request in requests])
    named = {f"`{request.operation()}`": request.__struct_fields__ for request in requests}
    named |= {name: schema["properties"] for name, schema in results.items()}
    assert [name for name in named if not row(name)] == []
    assert [(n, f) for n, fields in named.items() for f in fields if f"`{f}`" not in row(n)] == []
    assert [e for e in errors.RawikiError.__subclasses__() if f"`{e.code}`" not in MANUAL] == []


def test_every_request_is_a_method_of_the_client():
    methods = {name for name, value in vars(Operations).items() if isinstance(value, Operation)}
    assert methods == ROUTES.keys()


def test_a_node_script_runs_a_search(daemon, tmp_path):
    modules = Path(sys.prefix, "node_modules")
    if not (modules / "zeromq").exists():
        assert not os.environ.get("CI")
        pytest.skip("it needs `npm install --prefix .venv zeromq`")
    (tmp_path / "node_modules").symlink_to(modules)
    script = shutil.copy("examples/search.mjs", tmp_path)
    daemon.make_base({"law.md": "应当承担违约责任。"}, compile="manual")
    said = subprocess.check_output(["node", script, daemon.client.hello().endpoint, "违约"])
    assert said.decode() == "raw/law.md:1 应当承担违约责任。\n"

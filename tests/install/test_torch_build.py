"""Choosing PyTorch's build, with the real pip and an index on the loopback address."""

import os
import re
from urllib.parse import quote

import pytest

from install.torch_build import CONSTRAINTS, install_cpu_build, unsupported
from tests.sources.samples import archive
from tests.sources.site import serving

VERSION = re.search(r"^torch==(.+)", CONSTRAINTS.read_text(), re.MULTILINE)[1]


@pytest.fixture
def index(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as site:
        yield site


def test_the_cpu_build_is_taken_at_the_pinned_version(index, tmp_path):
    links = ""
    for version in (f"{VERSION}+cpu", "99.0+cpu"):
        info, name = f"torch-{version}.dist-info", f"/torch-{version}-py3-none-any.whl"
        parts = {
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/RECORD": "",
        }
        links += f'<a href="{index.page(quote(name), archive(parts), "application/zip")}">wheel</a>'
    index.page("/torch/", f"<!DOCTYPE html><html><body>{links}</body></html>")
    assert install_cpu_build(index.url, ["--no-cache-dir", "--target", str(tmp_path)]) == ""
    assert [path.name for path in tmp_path.iterdir()] == [f"torch-{VERSION}+cpu.dist-info"]


@pytest.mark.parametrize("setting", ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"])
def test_with_an_index_of_the_users_own_no_other_is_asked(index, tmp_path, monkeypatch, setting):
    monkeypatch.setenv(setting, f"{index.url}/own")
    assert "your own" in install_cpu_build(index.url, ["--target", str(tmp_path)])
    assert index.requests == []


def test_a_mac_without_wheels_is_told_so():
    assert "Apple silicon" in unsupported("Darwin", "x86_64", "15.1")
    assert "This is macOS 13.6" in unsupported("Darwin", "arm64", "13.6")
    assert unsupported("Darwin", "arm64", "14.0") == unsupported("Linux", "x86_64", "") == ""

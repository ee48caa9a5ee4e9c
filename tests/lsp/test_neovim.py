"""Real headless Neovim, with the set-up that the manual gives."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SET_UP = Path(__file__).parents[2] / "examples/neovim.lua"
SESSION = """
local seen = {}
local ok, problem = pcall(function()
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end, 20), "no diagnostic")
  for _, found in ipairs(vim.diagnostic.get(0)) do
    seen[found.code] = found.lnum + 1
  end
  local article = vim.fn.bufnr()
  vim.fn.search("\\\\V[^1]")
  vim.cmd("normal gd")
  assert(vim.wait(60000, function() return vim.fn.bufnr() ~= article end, 20), "no jump")
  seen.file, seen.line = vim.fn.expand("%:p"), vim.fn.line(".")
  seen.rest = vim.fn.getline("."):sub(vim.fn.col("."))
end)
io.stdout:write(vim.json.encode(ok and seen or problem))
vim.cmd("qall!")
"""


def test_neovim_shows_a_diagnostic_and_jumps_from_a_footnote(module_daemon, root, tmp_path):
    if not (neovim := shutil.which("nvim")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Neovim (nvim) is not installed")
    (tmp_path / "session.lua").write_text(SESSION)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    folders = dict.fromkeys(("XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    options = ["--headless", "-n", "-i", "NONE", "-u", SET_UP, "-c", "luafile session.lua"]
    done = subprocess.run(
        [neovim, *options, root / "wiki/违约责任.md"],
        env=module_daemon.env | folders | {"PATH": path},
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    seen = json.loads(done.stdout)
    assert isinstance(seen, dict), (seen, done.stderr)
    assert seen["broken_link"] == 7
    assert (seen["file"], seen["line"]) == (str(root / "raw/合同.md"), 3)
    assert seen["rest"] == "逾期交货的，每日支付违约金。"

"""Real git and formatters, at work on a harness's folder."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import mdformat

from tests.wiki.harness import Harness


def git(harness, *args):
    config = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *config, *map(str, args)]
    done = subprocess.run(command, cwd=harness.root, env=env, capture_output=True, text=True)
    harness.wiki.refresh()
    return done


def commit(harness):
    for args in (["init", "-b", "main"], ["add", "-A"], ["commit", "--allow-empty", "-m", "."]):
        assert git(harness, *args).returncode == 0


def clone(origin, folder, *options):
    commit(origin)
    assert git(origin, "clone", *options, origin.root, Path(folder, "base")).returncode == 0
    return Harness(folder)


def pull(harness, other):
    """The files with a conflict."""
    commit(harness)
    commit(other)
    git(harness, "pull", "--no-rebase", "--no-edit", other.root, "main")
    return git(harness, "diff", "-z", "--name-only", "--diff-filter=U").stdout.split("\0")[:-1]


def keep_both(harness, path):
    harness.write(path, re.sub(r"(?m)^(<{7} .*|={7}|>{7} .*)\r?\n", "", harness.text(path)))


def formatted(text):
    extensions = {"gfm", "footnote", "frontmatter"}
    return mdformat.text(text, options={"wrap": 80}, extensions=extensions)


def wrapped(text):
    """As by a tool that knows no Markdown."""
    options = {"break_long_words": False, "break_on_hyphens": False}
    return "\n".join(textwrap.fill(line, 60, **options) for line in text.split("\n"))

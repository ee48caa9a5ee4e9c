"""Each command as a process, against a real daemon."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rawiki.cli.app import PLACES, root_command
from tests.daemons import Daemon, write_files
from tests.sources.samples import pdf, pdf_lines

PROJECT = Path(__file__).parents[2]
FILES = {
    "faq.md": "# Returns\n\nCustomers may return an unopened order within 14 days of delivery.\n",
    "法务/合同.txt": "采购要点\n\n签订合同之前，供应商应当提供样品。\n",
    "terms.pdf": pdf(pdf_lines("Cover"), pdf_lines("Postage is refunded in full.")),
    "cut.pdf": b"%PDF-1.4",
    "old.ppt": "x",
}


@pytest.fixture(scope="module")
def shop(module_daemon):
    return Path(module_daemon.make_base(FILES, "shop").root)


@pytest.fixture
def say(module_daemon, shop):
    """Runs a command in the base's folder, and gives its stdout."""

    def say(*arguments, status=0, **options):
        done = module_daemon.cli(*arguments, **{"cwd": shop} | options)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return say


def test_a_hit_has_a_place_that_opens_from_here(say):
    assert "   raw/法务/合同.txt:3\n" in say("search", "合同", "--in", "raw")
    assert "raw/terms.pdf (page 2)" in say("search", "postage", "--in", "raw")
    quickfix = say("search", "样品", "--format", "vimgrep", "--path", "raw/法务")
    assert quickfix.startswith("raw/法务/合同.txt:3:1:")
    assert "insufficient" in say("search", "sourdough")


def test_json_has_the_promised_keys(say):
    found = say("search", "unopened", "--kb", ".", "--json")
    assert {"kb", "title", "path", "score", "snippet", "line", "page"} <= set(found["hits"][0])
    assert "degraded" in found
    [learned] = say("--json", "learn", "--kb", "shop")["bases"]
    assert (learned["unchanged"], learned["docs"]) == (3, 3)
    assert [(f["path"], f["code"]) for f in learned["failed"]] == [("raw/cut.pdf", "truncated")]
    answer = say("ask", "When may customers return an unopened order?", "--json")
    assert not answer["sufficient"] and "reranker is off" in answer["degraded"][-1]
    assert "14 days" in answer["closest"][0]["excerpt"]


def test_a_terminal_gets_the_match_highlighted(module_daemon, shop):
    ours, theirs = pty.openpty()
    environment = module_daemon.env | {"TERM": "xterm", "NO_COLOR": ""}
    module_daemon.cli("search", "样品", env=environment, capture_output=False, stdout=theirs)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert "\x1b[1;33m样品\x1b[0m" in terminal.read(10_000).decode()


def test_files_that_are_left_out_are_named_with_the_reason(say):
    for text in (say("status"), say("tree", "raw"), say("learn")):
        assert re.search(r"cut\.pdf.*cut off", text)
        assert re.search(r"old\.ppt.*Save it as \.pptx", text)
    assert re.search(r"✗ .*shop.*\n +→ ", say("doctor", status=1))


def test_show_takes_a_place_as_search_prints_it(say, shop):
    assert (
        say("show", "合同.txt:3", cwd=shop / "raw/法务") == "签订合同之前，供应商应当提供样品。\n"
    )
    assert say("show", "raw/terms.pdf", "--page", "2") == "Postage is refunded in full.\n"


def test_a_base_from_init_to_remove(say, tmp_path):
    write_files(tmp_path, {"docs/a.md": "# Oolong\n\nOolong is a tea that is partly oxidised.\n"})
    options = ("--name", "new", "--raw", "docs", "--set", "compile=manual")
    assert "new is now a base" in say("init", "kb", *options, cwd=tmp_path)
    assert "My teas" in say("set", "new", "description=My teas")
    assert "paused" in say("pause", "--kb", "new")
    assert "raw/docs/a.md → wiki/" in say("compile", "--kb", "new")
    say("resume", "--kb", "new")
    say("wait", "--kb", "new")
    assert "Disposition: new" in say("log", "--kb", "new")
    assert "Exported" in say("export", "out", "--kb", "new", cwd=tmp_path)
    assert (tmp_path / "out/chunks.parquet").is_file()
    write_files(tmp_path, {"kb/wiki/mine.md": "# Mine\n\nSee [that](gone.md).\n"})
    assert "kb/wiki/mine.md:3: broken_link" in say("lint", "--kb", "new", cwd=tmp_path, status=1)
    say("remove", "new", "--delete")
    assert "new" not in [base["name"] for base in say("list", "--json")["bases"]]
    assert (tmp_path / "kb/wiki/mine.md").is_file()


def test_notes_and_files_come_into_the_base_that_you_are_in(say, module_daemon, tmp_path):
    root = module_daemon.make_base(name="inbox", compile="manual").root
    path = say("add", "Hours", "--json", input="We open at nine.", cwd=root)["path"]
    assert say("show", path, cwd=root) == "We open at nine.\n"
    say("forget", path, cwd=root)
    assert module_daemon.client.search("nine").hits == []
    write_files(tmp_path, {"a.md": "Tea", "b.md": "Tea", "c.pdf": "%PDF-1.4"})
    targets = [tmp_path / name for name in ("a.md", "b.md", "c.pdf", "gone.md")]
    lines = say("ingest", *targets, cwd=root, status=1).splitlines()
    assert [line.split()[0] for line in lines] == ["saved", "duplicate", "saved", "failed"]
    assert "cut off" in lines[2]


def test_a_bot_from_add_to_remove(say):
    say("bot", "add", "ann")
    assert say("--bot", "ann", "search", "unopened", "--json")["hits"] == []
    assert re.search(r"ann +on +0 +shop", say("bot", "set", "ann", "--grant", "shop"))
    assert 'name="shop"' in say("bot", "prompt", "ann")
    say("bot", "remove", "ann")
    assert say("bot", "list", "--json") == {"bots": []}


@pytest.mark.parametrize(
    ("arguments", "status", "code", "words"),
    [
        ("serch x", 2, "usage", "Did you mean 'search'"),
        ("search x -k 51", 2, "usage", "from 1 to 50"),
        ("search x --min-score nan", 2, "usage", "from 0 to 1"),
        ("model --window 0", 2, "usage", "from 1 up"),
        ("set shop compile=often", 2, "invalid_request", "watch, nightly, manual"),
        ("mcp", 2, "usage", "--bot NAME or --user"),
        ("list --bot=", 2, "usage", "empty"),
        ("list --bot nobody", 1, "unknown_bot", "rawiki bot add"),
        ("search x --kb nope", 1, "not_found", "shop"),
        ("show raw", 1, "not_found", "is a folder"),
    ],
)
def test_an_error_says_what_to_do(module_daemon, shop, arguments, status, code, words):
    done = module_daemon.cli(*arguments.split(), "--json", cwd=shop)
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (status, code)
    assert words in done.stderr


def test_events_come_one_a_line_until_ctrl_c(module_daemon, shop):
    command = [sys.executable, "-m", "rawiki", "events", "--json"]
    with subprocess.Popen(
        command,
        env=module_daemon.env,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as events:
        assert json.loads(events.stdout.readline())["kind"] == "connected"
        events.send_signal(signal.SIGINT)
        assert events.wait() == 130


def test_a_search_imports_nothing_heavy(module_daemon, shop):
    done = module_daemon.cli("search", "tea", env=module_daemon.env | {"PYTHONVERBOSE": "1"})
    imported = set(re.findall(r"^import '(\w+)", done.stderr, re.MULTILINE))
    assert "zmq" in imported
    assert imported.isdisjoint({"pydantic", "rich", "asyncio", "numpy", "rawikid"})


def test_the_shell_completes_commands_and_bases(say, module_daemon):
    def completed(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return say(env=module_daemon.env | words | {"_RAWIKI_COMPLETE": "complete_bash"}).split()

    assert completed("rawiki se") == ["search", "set", "settle", "service", "serve"]
    assert completed("rawiki search --kb sh") == ["shop"]


def test_a_command_starts_the_daemon_and_wrong_settings_are_named(tmp_path):
    daemon = Daemon(tmp_path)
    try:
        assert daemon.cli("daemon", "status").returncode == 1
        assert "rawiki init" in daemon.cli("search", "tea").stderr
        assert json.loads(daemon.cli("daemon", "status", "--json").stdout)["pid"] == daemon.pid
        assert (daemon.cli("daemon", "stop").returncode, daemon.pid) == (0, None)
        daemon.configure("[log]\ncolour = 1")
        done = daemon.cli("doctor")
        assert (done.returncode, "colour" in done.stdout) == (1, True)
    finally:
        daemon.stop()


def test_every_number_has_the_least_value_that_its_check_needs():
    tops = [root_command().get_command(None, name) for name in PLACES]
    commands = [one for top in tops for one in (top, *getattr(top, "commands", {}).values())]
    params = [param for command in commands for param in command.params]
    numbers = [param for param in params if param.type_descriptor.annotation in (int, float)]
    assert numbers and [param.name for param in numbers if param.min is None] == []


def test_the_manual_names_every_command_and_option():
    manual = "".join(
        (PROJECT / f"docs/{page}.md").read_text() for page in ("commands", "decisions")
    )
    words = []
    for name in PLACES:
        top = root_command().get_command(None, name)
        commands = {f"{name} {sub}": c for sub, c in getattr(top, "commands", {}).items()}
        for title, command in (commands or {name: top}).items():
            words.append(f"`{title}")
            words += (o for p in command.params if not p.hidden for o in p.opts if "-" in o)
    assert [word for word in words if word not in manual.replace("--no-", "--")] == []

"""Each fault shows in `status`, harms nothing else, and clears with its cause."""

import errno
import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from rawiki.daemon_process import daemon_command
from tests.daemons import write_files
from tests.waiting import until


def note(name):
    return f"# {name}\n\nThe {name} is a small animal that lives in the forests of the far south.\n"


FILES = {f"{name}.md": note(name) for name in ("quokka", "numbat", "bilby", "dunnart")}


def problems(daemon, kb="kb"):
    status = daemon.client.status(kb)
    return {problem.code for problem in (*status.problems, *status.bases[0].problems)}


def paths(daemon, query, kb="kb"):
    return [hit.path for hit in daemon.client.search(query, kb, only="raw").hits]


def wiki_of(base):
    return {file: file.read_bytes() for file in Path(base.wiki).rglob("*.md")}


def restart_under(daemon, *wrapper):
    """Start the daemon through a program that narrows what this one process gets."""
    if not shutil.which(wrapper[0]) or subprocess.run([*wrapper, "true"]).returncode:
        pytest.skip(f"`{wrapper[0]}` cannot be used here")
    daemon.stop()
    daemon.start([*wrapper, *daemon_command()])


def restart_in_namespace(daemon, setup):
    restart_under(daemon, "unshare", "-Urm", "sh", "-c", f'{setup} && exec "$@"', "sh")


@pytest.fixture
def bound_daemon(start_daemon):
    """One that file modes bind, also where the tests run as root."""
    daemon = start_daemon("watch.poll_seconds = 0.3")
    if os.geteuid() == 0:
        restart_under(daemon, "setpriv", "--bounding-set=-dac_override,-dac_read_search")
    return daemon


def test_an_unplugged_folder_takes_the_base_offline_and_purges_nothing(module_daemon):
    base = module_daemon.make_base(FILES, "drive")
    before, raw = wiki_of(base), Path(base.root, "raw")
    raw.rename(raw.with_name("away"))
    assert "offline" in module_daemon.client.learn("drive").bases[0].error
    module_daemon.client.wait("drive")
    assert problems(module_daemon, "drive") == {"offline"}
    assert paths(module_daemon, "quokka", "drive") == ["raw/quokka.md"]
    raw.with_name("away").rename(raw)
    until(lambda: not problems(module_daemon, "drive"))
    module_daemon.client.wait("drive")
    assert wiki_of(base) == before


@pytest.mark.parametrize("store", ["catalog.duckdb", "postings/*", "*"])
@pytest.mark.parametrize("harm", ["delete", "overwrite"])
def test_a_damaged_projection_heals_under_the_running_daemon(module_daemon, store, harm):
    base = module_daemon.make_base(FILES, f"{harm} {store[:4]}", compile="manual")
    before = module_daemon.client.search("small animal", base.id).hits
    for file in (module_daemon.paths.index / base.id / "projection").rglob(store):
        if file.is_file():
            file.unlink()
            if harm == "overwrite":
                file.write_bytes(b"rubbish" * 3000)
    until(lambda: module_daemon.client.search("small animal", base.id).hits == before)
    until(lambda: not problems(module_daemon, base.id))
    assert len(before) == 4


def test_the_wiki_goes_on_while_the_projection_cannot_be_built(module_daemon):
    base = module_daemon.make_base({}, "blocked")
    blocker = module_daemon.paths.index / base.id / "projection"
    shutil.rmtree(blocker)
    blocker.write_text("A file stands where the folder should be.")
    write_files(base.root, {"raw/quokka.md": note("quokka")})
    until(lambda: module_daemon.client.list_articles(base.id).articles)
    until(lambda: problems(module_daemon, base.id))
    assert "not searched" in module_daemon.client.search("quokka", base.id).degraded[-1]
    blocker.unlink()
    module_daemon.client.learn(base.id, full=True)
    assert paths(module_daemon, "quokka", base.id) == ["raw/quokka.md"]
    until(lambda: not problems(module_daemon, base.id))


def test_a_base_that_cannot_be_watched_leaves_the_others_watched(bound_daemon):
    daemon = bound_daemon
    daemon.configure("watch.poll_seconds = 3600")
    daemon.client.reload()
    inner = Path(daemon.make_base({"inner/a.md": "filler"}, "locked").root, "raw/inner")
    inner.chmod(0)
    base = daemon.make_base({}, compile="manual")
    until(lambda: problems(daemon, "locked") == {"unreadable"})
    for name in ("quokka", "numbat", "bilby"):
        write_files(base.root, {f"raw/{name}.md": note(name)})
        until(lambda: paths(daemon, name)[:1] == [f"raw/{name}.md"])  # noqa: B023
    inner.chmod(0o755)


def test_a_read_only_wiki_and_a_locked_folder_stop_nothing_else(bound_daemon):
    daemon = bound_daemon
    base = daemon.make_base({f"inner/{name}": text for name, text in FILES.items()})
    before, inner = wiki_of(base), Path(base.root, "raw/inner")
    inner.chmod(0)
    assert daemon.client.learn().bases[0].removed == 0
    daemon.client.wait()
    assert (problems(daemon), wiki_of(base)) == ({"unreadable"}, before)
    inner.chmod(0o755)
    until(lambda: not problems(daemon))

    subprocess.run(["chmod", "-R", "a-w", base.wiki], check=True)
    write_files(base.root, {"raw/tea.md": "# Tea\n\nOolong is a tea that is rolled by hand.\n"})
    until(lambda: problems(daemon) == {"read_only"})
    until(lambda: paths(daemon, "oolong") == ["raw/tea.md"])
    assert wiki_of(base) == before
    subprocess.run(["chmod", "-R", "u+w", base.wiki], check=True)
    until(lambda: daemon.client.citing("raw/tea.md").mentions and not problems(daemon))


def test_a_full_disk_is_shown_and_work_goes_on_once_there_is_room(daemon):
    disks = [daemon.paths.index, daemon.paths.state]
    mounts = [f"mount -t tmpfs -o size=4m none {shlex.quote(str(disk))}" for disk in disks]
    restart_in_namespace(daemon, " && ".join(mounts))
    base = daemon.make_base(FILES, compile="manual")
    ballast = [Path(f"/proc/{daemon.pid}/root{disk}/ballast") for disk in disks]
    for file in ballast:
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            file.write_bytes(bytes(5_000_000))
    write_files(base.root, {"raw/wombat.md": note("wombat") * 500})
    until(lambda: "disk_full" in {p.code for p in daemon.client.status().bases[0].problems})
    for _ in range(20):
        result = daemon.client.search("quokka", mode="keyword")
        assert [hit.path for hit in result.hits] == ["raw/quokka.md"], result.degraded
    for file in ballast:
        file.unlink()
    until(lambda: "raw/wombat.md" in paths(daemon, "wombat") and not problems(daemon))
    assert "rebuilding" not in daemon.paths.log_file.read_text()


def test_without_file_watches_a_base_is_polled(start_daemon):
    daemon = start_daemon("watch.poll_seconds = 0.3")
    restart_in_namespace(daemon, "echo 4 > /proc/sys/user/max_inotify_watches")
    base = daemon.make_base({}, compile="manual")
    assert problems(daemon) == set()
    write_files(base.root, {f"raw/many/{n}/a.txt": "filler" for n in range(9)})
    until(lambda: problems(daemon) == {"watch_limit"})
    write_files(base.root, {"raw/quokka.md": note("quokka")})
    until(lambda: paths(daemon, "quokka"))
    shutil.rmtree(Path(base.root, "raw/many"))
    until(lambda: not problems(daemon))


@pytest.mark.parametrize("network", ["absent", "stalled"])
def test_without_the_model_keywords_answer_and_say_what_is_missing(start_daemon, network):
    with socket.socket() as mirror:
        mirror.bind(("127.0.0.1", 0))
        if network == "stalled":
            mirror.listen()
        daemon = start_daemon(
            f'embedder.model = "example/never-fetched-{network}"\n'
            f'models.mirror = "http://127.0.0.1:{mirror.getsockname()[1]}"\n'
        )
        write_files(daemon.folder / "kb/raw", FILES)
        daemon.client.init(str(daemon.folder / "kb"), settings={"compile": "manual"})
        assert daemon.client.learn().bases[0].docs == 4
        result = daemon.client.search("quokka")
        assert [hit.path for hit in result.hits] == ["raw/quokka.md"]
        assert "embedder" in result.degraded[0]
        wanted = "failed" if network == "absent" else "downloading"
        until(lambda: daemon.client.status().models[0].state == wanted)

"""A tour of rawiki through its command line.

It works in .run/, with a daemon of its own that it stops at the end. Without DIR it takes a copy of
the example. With DIR it reads that folder, and writes nothing into it.
"""

import argparse
import os
import shlex
import shutil
import signal
import subprocess
import sys
import zlib
from pathlib import Path

from rawiki import Client, RawikiError
from rawiki.cli.phrases import nearby
from rawiki.cli.terminal import bold, cyan, dim, say, yellow
from rawiki.daemon_process import stop_daemon
from rawiki.paths import Paths
from rawiki.protocol.wiki import ArticleSummary

EXAMPLES = Path(__file__).resolve().parent
ARTICLE_LINES = 50  # about a screen


def typed(*words: str) -> str:
    return " ".join(word if word.isalnum() else shlex.quote(word) for word in words)


def step(heading: str, *arguments: str, may_fail: bool = False) -> None:
    """Run a command in the open, as the reader would."""
    say()
    say(bold(heading))
    say(dim("$ "), cyan(typed("rawiki", *arguments)))
    status = subprocess.run([sys.executable, "-P", "-m", "rawiki", *arguments]).returncode
    if status and not (may_fail and status == 1):
        sys.exit(status)


def build(base: Path, *init_options: str) -> None:
    """Left alone, the daemon does all of this by itself. Paused, it can be watched step by step."""
    with Client() as client:
        client.pause()
        try:
            step("Make a folder a base", "init", nearby(str(base)), *init_options)
            step("Learn the sources. Keyword search works from here on", "learn")
            step("Write the wiki. A first run downloads the model", "compile", may_fail=True)
        finally:
            client.resume()
    step("Wait for the vectors, with which search matches by meaning", "wait")


def has_model() -> bool:
    with Client() as client:
        states = {model.role: model.state for model in client.status().models}
    if states["embedder"] not in ("failed", "off"):
        return True
    say()
    say(yellow("There is no model, so search goes by keywords. `rawiki status` says why."))
    return False


def show_an_article() -> ArticleSummary | None:
    with Client() as client:
        articles = client.list_articles().articles
    if not articles:
        return None
    best = min(articles, key=lambda article: (not article.disputed, -article.sources, article.path))
    heading = f"Read one of the wiki's {len(articles):,} articles. Each claim quotes its source"
    step(heading, "show", best.path, "-n", str(ARTICLE_LINES))
    return best


def tour_example(base: Path) -> None:
    shutil.copytree(EXAMPLES / "teashop" / "raw", base / "raw", dirs_exist_ok=True)
    build(base, "--name", "teashop")
    by_meaning = has_model()
    step("Search in Chinese", "search", "违约责任", "-k", "2")
    step("Search in English", "search", "water temperature for green tea", "-k", "2")
    if by_meaning:
        question = "When do loyalty points expire?"
        step("Ask in English, find Chinese", "search", question, "-k", "2")
    step(
        "Look up a subject. Its article draws on several sources",
        "show",
        "wiki/concepts/Green tea.md",
    )
    show_an_article()
    settle_disputes()
    step("Check the wiki", "lint", may_fail=True)


def settle_disputes() -> None:
    """For the shop's terms and its rules, against its help pages."""
    with Client() as client:
        for path in [one.path for one in client.list_articles().articles if one.disputed]:
            sides = (one for one in client.read_article(path).claims if one.status == "disputed")
            for right in (w for side in sides for w in ("30 days", "12个月") if w in side.text):
                step("Two sources disagree. Say which is right", "settle", path, right)


def tour_folder(base: Path, folder: Path) -> None:
    build(base, "--name", "mine", "--raw", str(folder))
    has_model()
    if article := show_an_article():
        step("Search for its subject", "search", "-k", "3", "--", article.title)
    else:
        step("No source held statements for an article. See what was found", "tree", "-L", "3")


def say_what_next(home: Path, sources: Path) -> None:
    scripts = shlex.quote(str(Path(sys.executable).parent))
    say()
    say(bold("Try next"), dim("  (the tour's daemon has stopped; any command starts it again)"))
    say("  ", cyan(f'export RAWIKI_HOME={typed(str(home))} PATH={scripts}:"$PATH"'))
    for command, effect in {
        "rawiki ui": "browse, search and read the wiki",
        'rawiki ask "…"': "get an answer with checked quotations",
        "rawiki events": f"watch while you drop a file into {nearby(str(sources))}",
        "rawiki daemon stop": "when you are done",
    }.items():
        say("  ", cyan(f"{command:<20}"), effect)
    say("For a base that lasts, leave RAWIKI_HOME unset and run ", cyan("rawiki init DIR"), ".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DIR", nargs="?", help="a folder of your own documents")
    parser.add_argument("--work", type=Path, default=EXAMPLES.parent / ".run", help="not .run/")
    options = parser.parse_args()
    folder = Path(options.folder).expanduser().resolve() if options.folder else None
    if folder and not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    # Each folder keeps its own work, so a second tour goes on from the first and deletes nothing.
    name = f"own-{zlib.crc32(os.fsencode(folder)):08x}" if folder else "teashop"
    base = options.work.resolve() / name
    home = base.with_name(f"{name}-home")
    os.environ["RAWIKI_HOME"] = str(home)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        tour_folder(base, folder) if folder else tour_example(base)
    except KeyboardInterrupt:
        sys.exit(130)
    except RawikiError as error:
        sys.exit(f"error: {error}")
    finally:
        stop_daemon(Paths.resolve())
    say_what_next(home, folder or base / "raw")


if __name__ == "__main__":
    main()

"""The `rawiki` command. docs/commands.md is its public surface; of the Python, only `main` is."""

import gc
import sys


def main() -> None:
    # Collecting what the imports allocate, as they load and again at exit, would take a fifth of
    # a quick command's time, and frees nothing.
    gc.disable()
    from rawiki.cli.app import run

    gc.freeze()
    gc.enable()
    sys.exit(run(sys.argv[1:]))

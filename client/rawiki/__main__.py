"""`python -m rawiki`, the same as the `rawiki` command."""

from rawiki.cli import main

if __name__ == "__main__":
    main()

"""The compiler that needs no language model. docs/wiki.md describes it."""

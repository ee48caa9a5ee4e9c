"""The compiler that needs no language model. docs/compiler.md describes it."""

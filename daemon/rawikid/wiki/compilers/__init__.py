"""Compilers propose edits for one source; the editor checks and writes them."""

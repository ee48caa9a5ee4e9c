"""Chunks, postings and vectors, always rebuildable from the files."""

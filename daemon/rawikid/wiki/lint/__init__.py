"""Checks of the wiki that need no language model."""

"""Ranking, scores and snippets."""

"""Lint with a language model: the faults that only reading shows."""

from rawikid.wiki.review.rounds import review

__all__ = ["review"]

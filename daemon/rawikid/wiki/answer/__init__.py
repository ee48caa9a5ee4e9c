"""Answering a question from articles and sources, with citations that code has checked."""

from rawikid.wiki.answer.asking import answer
from rawikid.wiki.answer.saving import save_answer

__all__ = ["answer", "save_answer"]

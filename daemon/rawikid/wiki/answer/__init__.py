"""Answering a question from articles and sources, with citations that code has checked."""

from rawikid.wiki.answer.asking import answer
from rawikid.wiki.answer.documents import Documents
from rawikid.wiki.answer.passages import Library
from rawikid.wiki.answer.saving import save_answer

__all__ = ["Documents", "Library", "answer", "save_answer"]

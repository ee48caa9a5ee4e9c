"""A question's passages, and the reply."""

from rawikid.answer.asking import answer
from rawikid.answer.documents import Documents
from rawikid.answer.library import Library
from rawikid.answer.saving import save_answer

__all__ = ["Documents", "Library", "answer", "save_answer"]

"""The built-in compiler, with a language model to word the articles of subjects."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rawikid.models.chat import Chat
from rawikid.models.chat.conversation import Stopped
from rawikid.wiki.compilers.builtin.compiler import BuiltinCompiler
from rawikid.wiki.compilers.writer.wording import Writer
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.errors import Interrupted
from rawikid.wiki.wiki import Stop, Wiki


class WriterCompiler:
    """A source never waits for the model: its subjects are worded afterwards."""

    def __init__(
        self,
        builtin: BuiltinCompiler,
        chat: Callable[[], Chat],
        language: Callable[[], str],
        folder: Path,
    ) -> None:
        self._builtin = builtin
        self._writer = Writer(chat, language, folder)

    def close(self) -> None:
        self._writer.close()

    def __call__(self, compilation: Compilation) -> None:
        self._builtin(compilation, homes_only=True)

    def update_subjects(self, wiki: Wiki, background: bool, stop: Stop, seconds: float) -> bool:
        """Raises `PutOff` at the end if the model was out of reach. Extracts stand meanwhile."""
        if self._writer.is_behind:
            self._builtin.revisit_subjects()
            self._writer.note_begun()
        with self._wording():
            if done := self._builtin.update_subjects(wiki, background, stop, seconds):
                self._writer.raise_trouble()
        return done

    def write_subject(self, wiki: Wiki, name: str, stop: Stop) -> str | None:
        with self._wording():
            path = self._builtin.write_subject(wiki, name, stop)
            self._writer.raise_trouble()
        return path

    @contextmanager
    def _wording(self) -> Iterator[None]:
        self._builtin.wording = self._writer.worded
        try:
            yield
        except Stopped:
            raise Interrupted from None
        finally:
            self._builtin.wording = None

"""The two tasks for the configured model. Code's extracts stand until it has done them."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from cachetools import LRUCache

from rawikid.models.chat import Chat
from rawikid.models.chat.conversation import ChatError, ChatPrompt, Failed, Said, Stopped
from rawikid.models.chat.size import head, tokens_in
from rawikid.models.service import ModelUnavailable
from rawikid.wiki.compilers.builtin.compiler import BuiltinCompiler
from rawikid.wiki.compilers.builtin.evidence import SubjectEvidence
from rawikid.wiki.compilers.builtin.gathering import Gathering
from rawikid.wiki.compilers.writer import planning
from rawikid.wiki.compilers.writer.desk import Desk, Draft
from rawikid.wiki.compilers.writer.prompts import Size
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.editor.composition import author_of
from rawikid.wiki.errors import Interrupted, PutOff
from rawikid.wiki.log.journal import Step
from rawikid.wiki.plan import Subject
from rawikid.wiki.wiki import Stop, Wiki

_SYSTEM = "You edit an encyclopedia, and state only what the given passages say."
_CHECKER_SECONDS = 600.0


class WriterCompiler:
    def __init__(
        self, builtin: BuiltinCompiler, chat: Callable[[], Chat], language: Callable[[], str]
    ) -> None:
        self._builtin, self._chat, self._language = builtin, chat, language
        self._store = builtin.gathering.store

    def __call__(self, compilation: Compilation) -> None:
        """A source never waits for the model."""
        self._builtin(compilation)
        if compilation.change.kind == "redo" and (
            known := self._store.known(compilation.source.path)
        ):
            self._store.word_again(known.fed)

    def update_subjects(self, wiki: Wiki, background: bool, stop: Stop, seconds: float) -> bool:
        """Raises `PutOff` if the model or the checker is out of reach."""
        until = time.monotonic() + seconds
        while self._builtin.update_subjects(wiki, background, stop, until - time.monotonic()):
            with self._desk(wiki, "subjects", "By the model", background, stop) as desk:
                if not (self._plan(desk) or self._write_due(desk)):
                    return True
            if time.monotonic() > until:
                break
        return False

    def write_subject(self, wiki: Wiki, name: str, stop: Stop) -> str | None:
        path = self._builtin.write_subject(wiki, name, stop)
        if path and author_of(wiki.article(path)) != "assistant":
            with self._desk(wiki, "write", name, False, stop) as desk:
                self._write(desk, list(filter(None, [desk.gathering.named(desk.editor, name)])))
        return path

    def estimate(
        self, wiki: Wiki, hashes: Mapping[str, str], stop: Stop
    ) -> tuple[int, int, int, int]:
        """The articles, calls, and tokens in and out, were all these sources compiled now."""
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Gathering(Path(folder))) as gathering,
            wiki.editing("subjects", "", stop=stop, author="model") as editor,
        ):
            list(gathering.read(editor, hashes))
            gathering.gather(editor, hashes, (), lambda _: False)
            desk = Desk(editor, gathering, self._builtin.models, self._size, LRUCache(1))
            names, calls, read = planning.unasked(editor, gathering), 0, 0
            written = len(names) * planning.LINE_TOKENS
            while names:
                text, count = planning.plan_task(editor, gathering, names, desk.size)
                names, calls, read = names[count:], calls + 1, read + tokens_in(text)
            news, marked = hashes.keys() - editor.compiled().keys(), set(self._store.marked("word"))
            due = []
            for key, subject in gathering.planned(editor).subjects.items():
                pool, entry = gathering.store.pool(key), desk.writing.article_of(subject)
                author = author_of(editor.read(entry.path)) if entry else ""
                is_new = key in marked or news & {*pool.mentioning, *subject.main_sources}
                due += [(subject, pool)] * bool(not author or (author == "model" and is_new))
            articles = len(due)
            while due:
                text, drafts = desk.hand_out(due[: desk.size.articles], self._language())
                due, calls, read = due[len(drafts) :], calls + bool(text), read + tokens_in(text)
        return articles, calls, read, written + articles * desk.size.article_reply

    @property
    def _size(self) -> Size:
        chat = self._chat()
        return Size(chat.room - tokens_in(_SYSTEM), chat.settings.context_tokens - chat.room)

    @contextmanager
    def _desk(
        self, wiki: Wiki, operation: str, title: str, background: bool, stop: Stop
    ) -> Iterator[Desk]:
        builtin = self._builtin
        editing = wiki.editing(operation, title, background, stop, author="model")
        try:
            with builtin.mending(), editing as editor:
                yield Desk(editor, builtin.gathering, builtin.models, self._size, LRUCache(10))
        except Stopped:
            raise Interrupted from None
        except ChatError as error:
            raise PutOff(str(error), error.code, False, error.retry_after) from None
        except ModelUnavailable as error:
            reason = f"No wording can be checked. {error}"
            raise PutOff(reason, "no_checker", False, _CHECKER_SECONDS) from None

    def _reply(self, desk: Desk, text: str) -> str:
        """Empty if the model fails on this text."""
        session = desk.editor.session
        try:
            reply = self._chat().reply(ChatPrompt(_SYSTEM, (Said(text),)), session.stop)
        except Failed as failed:
            session.remark(str(failed))
            return ""
        note = f"{reply.input_tokens:,} tokens in, and {reply.output_tokens:,} out."
        note += " The reply ran past chat.reply_tokens." * reply.cut_off
        session.remark(note)
        return reply.text

    def _plan(self, desk: Desk) -> bool:
        editor, gathering = desk.editor, desk.gathering
        if names := planning.unasked(editor, gathering):
            text, count = planning.plan_task(editor, gathering, names, desk.size)
            for note in planning.accept_plan(
                editor, gathering, names[:count], self._reply(desk, text)
            ):
                editor.session.note(Step("", fields=(("Left out", note),)))
        return bool(names)

    def _write_due(self, desk: Desk) -> bool:
        store, language = self._store, self._language()
        if (before := store.marked("language")) != [language]:
            (store.word_again if before else partial(store.mark, "word"))(store.names())
            store.mark_only("language", [language])
        if due := list(islice(desk.due(), desk.size.articles)):
            self._write(desk, due)
        return bool(due)

    def _write(self, desk: Desk, subjects: Sequence[tuple[Subject, SubjectEvidence]]) -> None:
        text, drafts = desk.hand_out(subjects, self._language())
        asked = [one for one in drafts if one.brief.passages]
        answered: list[Draft] = []
        try:
            if asked:
                desk.editor.judge.require_model()  # before anything is spent
                answered = desk.take_in(self._reply(desk, text), asked)
            if mends := desk.mend_task(answered, with_passages=True):
                reply = self._reply(desk, head(mends, desk.size.room))
                desk.take_in(reply, [one for one in answered if one.refused], mends_only=True)
        finally:  # what was written is not paid for again
            for draft in answered:
                desk.close(draft)
        for draft in (one for one in drafts if one not in answered):
            if draft in asked and len(asked) > 1:  # alone, it may fit the reply
                self._write(desk, [(draft.brief.subject, draft.brief.pool)])
            else:
                desk.close(draft)

"""The two tasks for a person's assistant, which asks for each and sends its reply."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from cachetools import LRUCache

from rawikid.text.plain import shortened
from rawikid.wiki.check.meaning import PATIENCE_SECONDS
from rawikid.wiki.compilers.builtin.compiler import BuiltinCompiler
from rawikid.wiki.compilers.writer import planning
from rawikid.wiki.compilers.writer.desk import Desk, Drafts
from rawikid.wiki.compilers.writer.prompts import Size
from rawikid.wiki.errors import Refusal
from rawikid.wiki.plan import Subject
from rawikid.wiki.wiki import Stop, Wiki

# Hosts cut a longer result.
_SIZE = Size(20_000, 4000)
_KEPT_DRAFTS = 50


class Assistant:
    """Each method gives the text for the assistant, and raises `Refusal` and `PutOff`."""

    def __init__(self, builtin: BuiltinCompiler, wiki: Wiki) -> None:
        self._builtin, self._wiki = builtin, wiki
        self._handed_out: dict[str, Drafts] = defaultdict(lambda: LRUCache(_KEPT_DRAFTS))
        self._batches: dict[str, list[Subject]] = {}

    def plan(self, owner: str, reply: str, stop: Stop) -> str:
        told = []
        if reply.strip():
            with self._desk(owner, "subjects", stop) as desk:
                batch = self._batches.pop(owner, [])
                told = planning.accept_plan(desk.editor, desk.gathering, batch, reply)
                told.insert(0, "The plan is kept.")
        with self._desk(owner, "subjects", stop) as desk:
            if not (names := planning.unasked(desk.editor, desk.gathering)):
                return "\n".join([*told, "No new candidates are left."])
            text, count = planning.plan_task(desk.editor, desk.gathering, names, _SIZE)
            self._batches[owner] = names[:count]
        return "\n".join([*told, f"{count} of {len(names)} new candidates follow.", "", text])

    def gather(self, owner: str, names: Sequence[str], language: str, stop: Stop) -> str:
        """With no names, for the main subjects that are due."""
        with self._desk(owner, "subjects", stop) as desk:
            found = {name: desk.gathering.named(desk.editor, name) for name in names}
            subjects = list(
                filter(None, found.values()) if names else islice(desk.due(), _SIZE.articles)
            )
            text, drafts = desk.hand_out(subjects, language)
        lacking = [name for name in names if not found[name]]
        lacking += (one.brief.title for one in drafts if not one.brief.passages)
        told = [f"The compiled sources hold nothing on “{shortened(one)}”." for one in lacking]
        told += (f"Ask for “{one.title}” next." for one, _ in subjects[len(drafts) :])
        return "\n\n".join(filter(None, [text, *told])) or "No article is due."

    def rewrite(self, owner: str, text: str, stop: Stop) -> str:
        with self._desk(owner, "write", stop) as desk:
            if not (drafts := desk.take_in(text)):
                raise Refusal("invalid", "Begin each article with its title, after “# ”.")
            for draft in (one for one in drafts if one.path):
                desk.close(draft)
            mends = desk.mend_task(drafts, with_passages=False)
        return "\n".join([*(one.told for one in drafts), "", mends]).strip()

    @contextmanager
    def _desk(self, owner: str, operation: str, stop: Stop) -> Iterator[Desk]:
        builtin, title = self._builtin, "By an assistant"
        editing = self._wiki.editing(
            operation, title, False, stop, PATIENCE_SECONDS, None, "assistant"
        )
        with builtin.mending(), editing as editor:
            builtin.catch_up(editor)
            yield Desk(editor, builtin.gathering, builtin.models, _SIZE, self._handed_out[owner])

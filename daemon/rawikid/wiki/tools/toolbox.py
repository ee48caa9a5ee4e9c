"""The tools with which a model, or a person's own assistant, compiles one source."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NoReturn, get_args

from rawiki.protocol.compile import Compiled, CompilerGuide, ToolResult
from rawikid.models.chat.tools import BadCall, as_data, describe, name_of, parse
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.verdicts import NO_MATERIAL
from rawikid.wiki.tools import calls, wording
from rawikid.wiki.tools.browsing import Browser, SearchBase
from rawikid.wiki.tools.edits import edit
from rawikid.wiki.tools.pages import Bookmark, page_tokens

# What an assistant is given: pages of 4,000 tokens, ten to a part. Its own window is large, and it
# needs the parts only as checkpoints.
ASSISTANT_ROOM = 100_000
_NOTE_CHARS = 400
_MOST_ARTICLES_NAMED = 12
KINDS = get_args(calls.Call)
_WRITING = {name_of(kind) for kind in get_args(calls.Edit) if kind is not calls.LinkArticles}
# These refusals tell of the wiki's state, after which the source may truly add nothing.
_NO_FAILURE = ("exists", "deleted", "by_person")


@cache
def guide(assistant: bool = False) -> CompilerGuide:
    return CompilerGuide(
        wording.instructions(assistant),
        list(describe(KINDS)),
        read_only=list(
            map(name_of, (calls.ReadSourceTool, calls.ListClaims, *get_args(calls.Look)))
        ),
        destructive=list(map(name_of, get_args(calls.Destructive))),
    )


def with_paths(editor: Editor, arguments: dict[str, Any]) -> dict[str, Any]:
    """A model that links to an article by its title tends to name it so everywhere."""
    paths: dict[str, str] = {}
    for key in ("path", "other"):
        name = arguments.get(key)
        if isinstance(name, str) and not name.startswith("wiki/"):
            found = editor.titled(name.strip("[]"))
            paths |= {key: found[0].path} if len(found) == 1 else {}
    return arguments | paths


class Toolbox:
    """A model's tools for compiling one source.

    `room` is the tokens that results may fill. `remarks` gives lines for the closing log entry.
    `PutOff` and `Interrupted` pass through `call`. After `finish`, `compiled` holds the result.
    """

    def __init__(
        self,
        compilation: Compilation,
        search: SearchBase,
        room: int = ASSISTANT_ROOM,
        remarks: Callable[[], Sequence[str]] = tuple,
    ) -> None:
        self._compilation, self._remarks = compilation, remarks
        source, self._tokens = compilation.source, page_tokens(room)
        self._reading = Bookmark(source.document.text, room, compilation.resume_at)
        self._browser = Browser(compilation.editor, search, self._tokens, source.path)
        self._note = compilation.resume_note
        self._resuming = bool(compilation.resume_at or compilation.articles)
        self._edit_failed = self._edit_made = False
        self.compiled: Compiled | None = None

    def opening(self) -> str:
        """All that an assistant needs beside the guide."""
        rules = wording.rules(self._compilation.editor.schema(), self._tokens)
        return "\n\n".join(filter(None, [wording.task(self._compilation.change), rules]))

    def lost_a_reply(self) -> None:
        """A reply was cut off or unreadable, and may have held an edit."""
        self._edit_failed = True

    def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        if self.compiled:
            return ToolResult("This source is finished.", ok=False, finished=True)
        self._compilation.check_stop()
        try:
            text = self._carry_out(
                parse(KINDS, tool, with_paths(self._compilation.editor, arguments))
            )
        except (BadCall, Refusal) as refusal:
            harmless = isinstance(refusal, Refusal) and refusal.code in _NO_FAILURE
            self._edit_failed |= tool in _WRITING and not harmless
            return ToolResult(str(refusal), ok=False)
        self._edit_made |= tool in _WRITING
        return ToolResult(text, ok=True, finished=self.compiled is not None)

    def _carry_out(self, call: calls.Call) -> str:
        match call:
            case calls.ReadSourceTool():
                page = self._reading.page(call.page)
                return self._recap() + page
            case calls.SearchTool() | calls.ListArticlesTool() | calls.ReadArticleTool():
                return self._browser.look(call)
            case calls.ListClaims():
                return self._browser.list_claims(self._compilation.claims(), call.page)
            case calls.NextPart():
                return self._next_part(call.note[:_NOTE_CHARS])
            case calls.PutOffSource():
                return self._put_off(call.reason[:_NOTE_CHARS])
            case calls.Finish():
                return self._finish(call)
            case _:
                return edit(self._compilation.editor, call)

    def _put_off(self, reason: str) -> NoReturn:
        for remark in self._remarks():
            self._compilation.note(remark)
        self._compilation.put_off(f"The model put it off: {reason}", own_fault=True)

    def _recap(self) -> str:
        """Comes with the first page after a checkpoint, when the model knows nothing of before."""
        if not self._resuming:
            return ""
        self._resuming = False
        written = list(self._compilation.articles)[-_MOST_ARTICLES_NAMED:]
        lines = [f"Articles written from it so far: {', '.join(written) or 'none'}"]
        lines += [f"Your note: {self._note}"] if self._note else []
        return (
            f"You are going on with this source. Repeat nothing.\n{as_data(chr(10).join(lines))}\n"
        )

    def _next_part(self, note: str) -> str:
        self._check_nothing_is_lost()
        self._reading.next_part()
        self._compilation.checkpoint(self._reading.offset, note)
        self._note, self._resuming = note, True
        return "The checkpoint is logged. Go on with read_source."

    def _check_nothing_is_lost(self) -> None:
        if self._edit_failed and not self._edit_made and not self._compilation.earned:
            raise BadCall(
                "An edit of yours was refused or cut off, and none has been made, so the source "
                "cannot pass as having no material. Mend the edit, or call put_off."
            )

    def _finish(self, call: calls.Finish) -> str:
        if self._reading.read < self._reading.count:
            raise BadCall(f"No verdict before the source's end. {self._reading.what_next()}")
        if NO_MATERIAL in call.verdicts:
            self._check_nothing_is_lost()
        notes = [*filter(None, [call.note.strip()[:_NOTE_CHARS]]), *self._remarks()]
        self.compiled = self._compilation.finish(call.verdicts, notes)
        return f"Logged as: {', '.join(self.compiled.verdicts)}."

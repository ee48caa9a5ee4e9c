"""Compiling one source with the configured model."""

from rawikid.models.chat import Chat, ChatError, Stopped
from rawikid.models.chat.conversation import ChatPrompt, Failed, Said
from rawikid.models.chat.dialogue import Dialogue
from rawikid.wiki.editor.compilation import Compilation
from rawikid.wiki.errors import Interrupted, PutOff
from rawikid.wiki.tools import wording
from rawikid.wiki.tools.browsing import SearchBase
from rawikid.wiki.tools.toolbox import Toolbox, guide

_CLOSING = frozenset({"finish", "next_part"})
_READING = frozenset({"read_source"})
# Of the prompt's room. A long SCHEMA.md must not crowd out the source.
_SCHEMA_SHARE = 0.12
# A source too long for its tokens goes on the next night, or at the next `compile`.
_NEXT_NIGHT_SECONDS = 20 * 3600


class AgentCompiler:
    def __init__(self, chat: Chat, search: SearchBase) -> None:
        self._chat, self._search = chat, search

    def __call__(self, compilation: Compilation) -> None:
        steps = self._chat.settings.steps_per_source
        dialogue = Dialogue(
            self._chat, compilation.stop, steps=steps, closing=_CLOSING, reading=_READING
        )
        parts_done = 0
        try:
            prompt = self._opening(compilation)
            room = dialogue.free_room(prompt)
            toolbox = Toolbox(compilation, self._search, room, lambda: [dialogue.usage])
            # Each part of a long source gets a fresh conversation, so none outgrows the window.
            while not dialogue.converse(prompt, toolbox.call, toolbox.lost_a_reply).finished:
                parts_done += 1
        except Stopped:
            raise Interrupted from None
        except ChatError as error:
            if dialogue.steps:
                compilation.note(dialogue.usage)
            if error.code == "token_budget" and parts_done:
                reason = f"{error} It goes on from its checkpoint tomorrow, or at `compile`."
                raise PutOff(reason, error.code, retry_after=_NEXT_NIGHT_SECONDS) from None
            own_fault = isinstance(error, Failed)
            raise PutOff(str(error), error.code, own_fault, error.retry_after) from None

    def _opening(self, compilation: Compilation) -> ChatPrompt:
        rules = wording.rules(compilation.editor.schema(), int(self._chat.room * _SCHEMA_SHARE))
        system = "\n\n".join(filter(None, [guide().instructions, rules]))
        return ChatPrompt(system, (Said(wording.task(compilation.change)),), tuple(guide().tools))

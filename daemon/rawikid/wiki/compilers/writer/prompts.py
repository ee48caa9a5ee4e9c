"""The tasks' sizes, and their words, from the files beside this one."""

import re
from importlib.resources import files
from string import Template

import msgspec

from rawikid.wiki.editor.editor import Editor
from rawikid.wiki.tools import wording

# Of a prompt's room. A long SCHEMA.md must not crowd out the passages.
_SCHEMA_SHARE = 0.12
# What one article is given of the prompt, or with a source that is about it, and of the reply.
ARTICLE_ROOM = 4000
MAIN_SOURCE_ROOM = 12_000
_ARTICLE_REPLY = 1300
_MOST_AT_ONCE = 4


class Size(msgspec.Struct, frozen=True):
    """The tokens of a prompt and of a reply."""

    room: int
    reply: int

    @property
    def article_reply(self) -> int:
        return min(self.reply, _ARTICLE_REPLY)

    @property
    def articles(self) -> int:
        return max(1, min(self.reply // _ARTICLE_REPLY, self.room // ARTICLE_ROOM, _MOST_AT_ONCE))


def prompt(name: str, **values: object) -> str:
    text = files(__package__).joinpath(f"{name}.md").read_text("utf-8")
    return re.sub(r"\n{3,}", "\n\n", Template(text).substitute(values)).strip()


def rules(editor: Editor, room: int) -> str:
    return wording.rules(editor.schema(), int(room * _SCHEMA_SHARE))

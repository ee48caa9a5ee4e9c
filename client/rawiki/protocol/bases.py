"""Requests about bases and their owners."""

from typing import Literal, Self

from msgspec.structs import replace

from rawiki.protocol.envelope import Done, Message, Request, absolute

CompileMode = Literal["watch", "nightly", "manual"]
CompilerName = Literal["builtin", "writer", "agent", "external"]
SettingValues = dict[str, str | bool]


class BaseInfo(Message, frozen=True):
    """A base. `raw` maps each prefix of a source's path to the folder that it stands for."""

    id: str
    name: str
    description: str
    owner: str
    root: str
    wiki: str
    raw: dict[str, str]
    auto_learn: bool
    compile: str
    compiler: str
    default: bool
    managed: bool
    writable: bool  # false for a base that the person only lets this bot read
    docs: int
    chunks: int
    articles: int
    last_learn: str | None
    language: str = ""


class BaseList(Message, frozen=True):
    bases: list[BaseInfo]


class InitResult(Message, frozen=True):
    """`notes` say what was set up, and `suggestions` what the user may want next."""

    base: BaseInfo
    created: bool
    notes: list[str]
    suggestions: list[str]


class Init(Request[InitResult], frozen=True):
    """Register a base in `folder`, or in the managed folder when none is given.

    `raw` names folders to take sources from, `settings` are those of `set_base`, and `bot` gives
    the base to that bot. Only the person may name a folder. One that is a base of the same owner
    already is changed as asked, or with `new` refused.
    """

    folder: str | None = None
    name: str | None = None
    raw: list[str] = []
    semibot: bool = False
    settings: SettingValues = {}
    bot: str | None = None
    new: bool = False

    def anchored(self) -> Self:
        folder = None if self.folder is None else absolute(self.folder)
        return replace(self, folder=folder, raw=[absolute(folder) for folder in self.raw])


class ListBases(Request[BaseList], frozen=True):
    """List the caller's bases, empty ones too. With `everyone`, the person gets the bots' too."""

    everyone: bool = False


class SetBase(Request[BaseInfo], frozen=True):
    """Change a base's `name`, `description`, `auto_learn`, `compile`, `compiler` or `language`."""

    kb: str
    settings: SettingValues


class RemoveBase(Request[Done], frozen=True):
    """Unregister a base. `delete` also trashes its folder, if the daemon manages that folder."""

    kb: str
    delete: bool = False


class PromptBlock(Message, frozen=True):
    text: str


class Prompt(Request[PromptBlock], frozen=True):
    """Get the `<knowledge_bases>` block for a system prompt. It is empty with memory off."""


class BotInfo(Message, frozen=True):
    """A bot. `reads` holds the ids of the person's bases that it may read."""

    name: str
    description: str
    memory: bool
    reads: list[str]
    bases: int


class BotList(Message, frozen=True):
    bots: list[BotInfo]


class AddBot(Request[BotInfo], frozen=True):
    """Register a bot."""

    name: str
    description: str = ""
    memory: bool = True


class ListBots(Request[BotList], frozen=True):
    """List the bots. A bot gets only itself, also with its memory off."""


class SetBot(Request[BotInfo], frozen=True):
    """Change a bot. `grant` and `revoke` name bases of the person that it may read, or no more."""

    name: str
    description: str | None = None
    memory: bool | None = None
    grant: list[str] = []
    revoke: list[str] = []


class RemoveBot(Request[Done], frozen=True):
    """Unregister a bot and its bases. `delete` also trashes the managed ones."""

    name: str
    delete: bool = False

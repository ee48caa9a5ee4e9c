"""Requests about bots, and the prompt block that tells a bot of its bases."""

import re
from xml.sax.saxutils import escape

from msgspec.structs import replace

from rawiki import tokens
from rawiki.errors import InvalidRequest
from rawiki.protocol.bases import (
    AddBot,
    BaseInfo,
    BotInfo,
    BotList,
    ListBots,
    Prompt,
    PromptBlock,
    RemoveBot,
    SetBot,
)
from rawiki.protocol.envelope import USER, Done
from rawikid.bases.records import Bot, checked_bot_name, checked_description
from rawikid.server.caller import Caller
from rawikid.server.handlers.bases import describe, remove
from rawikid.server.routes import handles

_PROMPT_BASES = 5
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def _info(caller: Caller, bot: Bot) -> BotInfo:
    bases = sum(base.owner == bot.name for base in caller.registry.bases)
    return BotInfo(bot.name, bot.description, bot.memory, list(bot.reads), bases)


@handles(AddBot)
def add_bot(caller: Caller, request: AddBot) -> BotInfo:
    caller.reach.require_person("add a bot")
    bot = Bot(checked_bot_name(request.name), checked_description(request.description))
    caller.registry.add_bot(bot := replace(bot, memory=request.memory))
    caller.parts.owners_changed()
    return _info(caller, bot)


@handles(ListBots, needs_memory=False)
def list_bots(caller: Caller, request: ListBots) -> BotList:
    bots = [caller.reach.bot] if caller.reach.bot else caller.registry.bots
    return BotList([_info(caller, bot) for bot in bots])


@handles(SetBot)
def set_bot(caller: Caller, request: SetBot) -> BotInfo:
    caller.reach.require_person("change a bot")
    granted = [caller.reach.read(kb) for kb in request.grant]
    revoked = {caller.reach.read(kb).id for kb in request.revoke}
    if other := next((base for base in granted if base.owner != USER), None):
        raise InvalidRequest(f"{other.name!r} is a bot's base. Only your own can be granted.")

    def changed(bot: Bot) -> Bot:
        reads = dict.fromkeys((*bot.reads, *(base.id for base in granted)))
        description = bot.description if request.description is None else request.description
        return replace(
            bot,
            description=checked_description(description),
            memory=bot.memory if request.memory is None else request.memory,
            reads=tuple(kb for kb in reads if kb not in revoked),
        )

    bot = caller.registry.change_bot(request.name, changed)
    caller.parts.owners_changed()
    return _info(caller, bot)


@handles(RemoveBot, long=True)
def remove_bot(caller: Caller, request: RemoveBot) -> Done:
    caller.reach.require_person("remove a bot")
    bot = caller.registry.bot(request.name)
    owned = [base for base in caller.registry.bases if base.owner == bot.name]
    notes = [remove(caller, base, request.delete) for base in owned]
    tokens.revoke(caller.services.paths, bot.name)
    caller.registry.remove_bot(bot.name)
    caller.parts.owners_changed()
    return Done(" ".join([f"Removed the bot {bot.name!r}.", *notes]))


@handles(Prompt, needs_memory=False)
def prompt(caller: Caller, request: Prompt) -> PromptBlock:
    if caller.reach.bot and not caller.reach.bot.memory:
        return PromptBlock("")
    return PromptBlock(prompt_block([describe(caller, base) for base in caller.reach.readable]))


def prompt_block(bases: list[BaseInfo]) -> str:
    """The default base first, then the fullest."""
    shown = sorted(bases, key=lambda base: (not base.default, -base.docs))[:_PROMPT_BASES]
    lines = [
        f'  <knowledge_base name="{_text(base.name)}" id="{base.id}" documents="{base.docs}" '
        f'chunks="{base.chunks}" default="{str(base.default).lower()}">'
        f"{_text(base.description)}</knowledge_base>"
        for base in shown
    ]
    if not bases:
        lines = ["  None yet. The default base is made at the first save."]
    elif more := len(bases) - len(shown):
        lines.append(f"  And {more} more, which knowledge_base_list shows.")
    return "\n".join(["<knowledge_bases>", *lines, "</knowledge_bases>"])


def _text(text: str) -> str:
    return escape(_NOT_XML.sub(" ", text), {'"': "&quot;"})

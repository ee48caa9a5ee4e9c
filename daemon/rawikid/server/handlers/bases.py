"""Listing, changing and removing bases."""

import os

from send2trash import send2trash

from rawiki.errors import Forbidden
from rawiki.protocol.bases import BaseInfo, BaseList, ListBases, RemoveBase, SetBase
from rawiki.protocol.envelope import USER, Done
from rawikid.bases.records import Base, with_settings
from rawikid.server.caller import Caller
from rawikid.server.routes import handles


def describe(caller: Caller, record: Base) -> BaseInfo:
    base = caller.open(record)
    totals = base.projection.totals()
    return BaseInfo(
        id=record.id,
        name=record.name,
        description=record.description,
        owner=record.owner,
        root=record.root,
        wiki=str(base.layout.wiki),
        raw={prefix: str(folder) for prefix, folder in base.layout.source_folders.items()},
        auto_learn=record.auto_learn,
        compile=record.compile,
        compiler=record.compiler,
        default=record.default and caller.owner in (USER, record.owner),
        managed=record.managed,
        writable=caller.owner in (USER, record.owner),
        docs=totals.docs,
        chunks=totals.chunks,
        articles=totals.articles,
        last_learn=base.mark("last learn"),
        language=record.language,
    )


@handles(ListBases)
def list_bases(caller: Caller, request: ListBases) -> BaseList:
    records = caller.reach.visible if request.everyone else caller.reach.readable
    return BaseList([describe(caller, record) for record in records])


@handles(SetBase)
def set_base(caller: Caller, request: SetBase) -> BaseInfo:
    known = caller.reach.write(request.kb)
    record = caller.registry.change_base(known.id, lambda b: with_settings(b, request.settings))
    caller.parts.open_bases.sync()
    return describe(caller, record)


@handles(RemoveBase, long=True)
def remove_base(caller: Caller, request: RemoveBase) -> Done:
    record = caller.reach.write(request.kb)
    if record.default and record.owner != USER:
        raise Forbidden("A bot's default base cannot be deleted. It goes with `rawiki bot remove`.")
    return Done(remove(caller, record, request.delete))


def remove(caller: Caller, record: Base, delete: bool) -> str:
    caller.registry.remove_base(record)
    caller.parts.open_bases.sync()
    removed = f"Removed the base {record.name!r}."
    if delete and record.managed:
        if os.path.lexists(record.root):
            send2trash(record.root)
        return f"{removed} Its folder is in the trash."
    why = ", since rawiki never deletes a folder that you chose" if delete else ""
    return f"{removed} Its files stay in {record.root}{why}."

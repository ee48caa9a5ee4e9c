"""From the folders and files that a person types to a base and a path in it."""

import os
from pathlib import Path

from rawiki.cli.invocation import Invocation
from rawiki.errors import NotFound
from rawiki.protocol.bases import BaseInfo


def named_base(ctx: Invocation, kb: str) -> str:
    """`kb` as typed, unless it is written as a folder: `.`, `../law`, `/data/law`."""
    if kb.partition("/")[0] not in ("", ".", "..") or not kb:
        return kb
    if base := _holder(ctx, kb):
        return base.id
    raise NotFound(f"{os.path.abspath(kb)} is in no base. `rawiki list` shows the bases.")


def any_base(ctx: Invocation, kb: str | None) -> str | None:
    return None if kb is None else named_base(ctx, kb)


def one_base(ctx: Invocation, kb: str | None) -> str | None:
    """The named base, or else the one that holds the current folder."""
    # Where a bot saves must not depend on the folder that its process happens to run in.
    if kb is not None or ctx.obj.bot is not None:
        return any_base(ctx, kb)
    base = _holder(ctx, ".")
    return base.id if base else None


def find(ctx: Invocation, typed: str, kb: str | None) -> tuple[str | None, str] | None:
    """The base and path of a file or folder on disk, unless `kb` names another base."""
    if not os.path.lexists(typed):
        return None
    folder, name = os.path.split(os.path.abspath(typed))
    try:
        located = ctx.client.locate(os.path.join(os.path.realpath(folder), name))
        found = located.kb_id, located.path
    except NotFound:
        base = _holder(ctx, typed)
        if base is None or not os.path.samefile(typed, _top(base)):
            return None
        found = base.id, ""
    if kb is not None and found[0] != ctx.client.status(named_base(ctx, kb)).bases[0].base.id:
        return None
    return found


def base_and_path(ctx: Invocation, typed: str, kb: str | None) -> tuple[str | None, str]:
    """A file as the shell sees it, or else a path as the base does, such as `raw/a.md`."""
    if found := find(ctx, typed, kb):
        return found
    if os.path.isabs(typed) or typed.startswith("../"):
        reason = "is in no base's raw/ or wiki/" if os.path.lexists(typed) else "does not exist"
        raise NotFound(f"{typed} {reason}.")
    return one_base(ctx, kb), _in_base(ctx, os.path.normpath(typed) if typed else "", kb)


def _in_base(ctx: Invocation, path: str, kb: str | None) -> str:
    if path in ("", ".") or path.partition("/")[0] in ("raw", "wiki"):
        return "" if path == "." else path
    _, here = find(ctx, ".", kb) or (None, "")
    return f"{here}/{path}" if here else path


def _top(base: BaseInfo) -> str:
    """The folder that was given to `init`."""
    return base.root.removesuffix("/.semibot/knowledge")


def _holder(ctx: Invocation, folder: str) -> BaseInfo | None:
    try:
        real = Path(os.path.realpath(folder))
    except FileNotFoundError:  # the current folder has been deleted
        return None
    holders = [
        (len(top), base)
        for base in ctx.client.list_bases(everyone=ctx.obj.bot is None).bases
        for top in (_top(base), *base.raw.values())
        if real.is_relative_to(top)
    ]
    return max(holders, key=lambda holder: holder[0])[1] if holders else None

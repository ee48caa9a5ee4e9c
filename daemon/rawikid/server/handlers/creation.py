"""Creating a base: by `init`, or as the default one at a first save."""

import itertools
import os
import secrets
import shlex
import threading
from pathlib import Path

from msgspec.structs import replace

from rawiki.errors import Conflict, InvalidRequest
from rawiki.protocol.bases import (
    Init,
    InitResult,
)
from rawiki.protocol.envelope import USER
from rawikid.bases import setup
from rawikid.bases.layout import RAW, WIKI, Layout, within
from rawikid.bases.reach import Reach
from rawikid.bases.records import MAX_NAME_CHARS, Base, with_settings
from rawikid.server.caller import Caller
from rawikid.server.handlers.bases import describe
from rawikid.server.routes import handles
from rawikid.sources.extract import unsupported
from rawikid.sources.ignore import ignored_by_default
from rawikid.sources.names import slug
from rawikid.sources.scan import printable
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.wiki import Wiki

DEFAULT_NAME = "default"
# `init` looks at no more than this for documents outside raw/.
_GLANCE_FOLDERS = 300
_NO_DOCUMENTS = frozenset({"readme.md", "schema.md", "agents.md", "claude.md", "license.txt"})
_DATA_FILES = (".json", ".jsonl")

# Choosing a free name and taking it are two steps.
_making = threading.RLock()


@handles(Init, long=True)
def init(caller: Caller, request: Init) -> InitResult:
    if request.folder is not None or request.raw or request.bot not in (None, caller.owner):
        caller.reach.require_person("choose a base's folders or its owner")
    owner = caller.owner if request.bot is None else caller.registry.bot(request.bot).name
    if request.name is not None:
        request = replace(request, settings={"name": request.name} | request.settings)
    with _making:
        folder = None if request.folder is None else setup.real_folder(request.folder)
        root = folder and setup.root_of(folder, request.semibot)
        known = next((base for base in caller.registry.bases if base.root == str(root)), None)
        if known and (request.new or known.owner != owner):
            whose = "" if known.owner == USER else f" of the bot {known.owner}"
            raise Conflict(
                f"{root} is the base {known.name!r}{whose} already. Choose another folder."
            )
        if known:
            record, notes = _extend(caller, known, request)
        elif root and not request.new and (known := _moved_to(caller, owner, root)):
            _check_place(caller, root)
            moved = caller.registry.change_base(known.id, lambda base: setup.moved(base, root))
            record, notes = _extend(caller, moved, request)
            notes.insert(0, f"The base has moved here from {known.root}.")
        else:
            record, notes = _make(caller, owner, folder, request)
    caller.services.models.prepare()
    notes += [f"Sources in {top} appear as {RAW}/{name}/." for name, top in record.outside.items()]
    suggestions = _suggestions(folder, record) if folder and not record.outside else []
    return InitResult(describe(caller, record), known is None, notes, suggestions)


def base_to_save_in(caller: Caller, kb: str | None) -> Base:
    """The named base, or the default one, which is made at the first save."""
    with _making:
        reach = Reach(caller.registry, caller.owner)
        has_default = any(base.default for base in reach.own)
        if kb is not None or has_default or (reach.own and not reach.bot):
            return reach.write(kb)
        name = setup.free_name(DEFAULT_NAME, {base.name.casefold() for base in reach.own})
        return _make(caller, caller.owner, None, Init(settings={"name": name}), default=True)[0]


def _make(
    caller: Caller, owner: str, folder: Path | None, request: Init, default: bool = False
) -> tuple[Base, list[str]]:
    bases, services = caller.registry.bases, caller.services
    if folder is None and "name" not in request.settings:
        raise InvalidRequest("Give the base a name, or a folder.")
    names = {base.name.casefold() for base in bases if base.owner == owner}
    name = setup.free_name((folder and folder.name[: MAX_NAME_CHARS - 8].strip()) or "kb", names)
    record = Base(secrets.token_hex(6), name, owner, "", managed=folder is None, default=default)
    name = with_settings(record, request.settings).name  # wrong settings make no folder
    if folder is None:
        store = (services.paths.managed / owner).resolve()
        taken = {Path(base.root).name for base in bases if Path(base.root).parent == store}
        # A removed base leaves its documents behind.
        taken |= {left.name.casefold() for left in store.glob("*")}
        root = store / setup.free_name(slug(name), taken)
    else:
        root = setup.root_of(folder, request.semibot)
        _check_place(caller, root)
    foreign = _has_foreign_wiki(caller, root)
    record = replace(
        record,
        root=str(root),
        outside=setup.with_outside(root, {}, request.raw),
        compile="manual" if foreign or owner != USER else "watch",
    )
    record = with_settings(record, request.settings)
    caller.registry.check_free(record)
    notes = setup.make_folders(root)
    if foreign and record.compile == "manual":
        notes.append("Another tool wrote this wiki, so it compiles only when you ask (manual).")
    caller.registry.add_base(record)
    caller.parts.open_bases.sync()
    return record, notes


def _moved_to(caller: Caller, owner: str, root: Path) -> Base | None:
    """A base whose folder is gone, and most of whose files lie in this one."""
    for base in caller.registry.bases:
        if base.owner == owner and not os.path.isdir(os.path.join(base.root, RAW)):
            there = setup.layout_of(setup.moved(base, root), (), caller.services.paths)
            files = ((there.absolute(p), one) for p, one in caller.open(base).records().items())
            inside = [(file, one.size) for file, one in files if file.is_relative_to(root)]
            found = sum(file.is_file() and file.stat().st_size == size for file, size in inside)
            if 2 * found > len(inside):
                return base
    return None


def _extend(caller: Caller, known: Base, request: Init) -> tuple[Base, list[str]]:
    def changed(base: Base) -> Base:
        outside = setup.with_outside(Path(base.root), base.outside, request.raw)
        return with_settings(replace(base, outside=outside), request.settings)

    record = caller.registry.change_base(known.id, changed)
    caller.parts.open_bases.sync()
    renamed = record.name != known.name
    return record, [f"It was named {known.name!r} until now."] * renamed


def _check_place(caller: Caller, root: Path) -> None:
    if printable(str(root)) != str(root):
        raise InvalidRequest(f"The name of {root} is not UTF-8. Rename it.")
    paths = caller.services.paths
    wikis = (Path(base.root, WIKI) for base in caller.registry.bases)
    for taken in (paths.state, paths.index, paths.logs, paths.sockets, *wikis):
        if within(str(root), os.path.realpath(taken)):
            raise Conflict(
                f"{root} lies in {taken}, which rawiki writes to. Choose another folder."
            )


def _has_foreign_wiki(caller: Caller, root: Path) -> bool:
    layout, services = Layout(root), caller.services
    wiki = Wiki(
        lambda: layout,
        lambda path: services.reader.read(layout, path),
        Checker(services.models, services.paths.index),
        services.settings.wiki,
        lambda _: None,
    )
    return layout.wiki.is_dir() and wiki.is_foreign()


def _suggestions(folder: Path, record: Base) -> list[str]:
    own = {os.path.join(record.root, RAW), os.path.join(record.root, WIKI)}
    for top, folders, files in itertools.islice(os.walk(folder), _GLANCE_FOLDERS):
        folders[:] = sorted(
            name
            for name in folders
            if not ignored_by_default(name) and os.path.join(top, name) not in own
        )
        for name in sorted(files):
            incidental = name.lower() in _NO_DOCUMENTS or name.lower().endswith(_DATA_FILES)
            if not (ignored_by_default(name) or unsupported(name) or incidental):
                example = printable(os.path.relpath(os.path.join(top, name), folder))
                place = shlex.quote(str(folder))
                return [
                    f"There are documents outside raw/, such as {example}. "
                    f"To take them as sources: rawiki init {place} --raw {place}"
                ]
    return []

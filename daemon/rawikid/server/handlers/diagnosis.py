"""The checks behind `rawiki doctor`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rawiki.errors import InvalidSettings
from rawiki.protocol.daemon import Check, Diagnose, Diagnosis
from rawiki.protocol.envelope import USER
from rawikid.bases.records import WITH_MODEL
from rawikid.jobs import requested
from rawikid.jobs.open_base import OpenBase
from rawikid.server.caller import Caller
from rawikid.server.handlers.status import base_problems, daemon_problems
from rawikid.server.routes import handles
from rawikid.settings import MEGABYTE, load_settings

# A model and its export need about this much.
_LITTLE_SPACE = 1000 * MEGABYTE
_WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
# Editors and sync tools draw on the same limit.
_FAIR_SHARE = 0.8


@handles(Diagnose, long=True)
def diagnose(caller: Caller, request: Diagnose) -> Diagnosis:
    caller.reach.require_person("diagnose the daemon")
    bases = caller.parts.open_bases.all()
    checks = [_settings(caller), *_models(caller), *_watches(), _disk(caller)]
    checks += [
        Check("state", False, problem.message, problem.remedy)
        for problem in daemon_problems(caller)
        if problem != caller.parts.settings_problem
    ]
    for base in bases:
        requested.look(base, caller.until(base))
        checks += list(_faults(base)) or [Check(_name(base), True, _summary(base))]
    return Diagnosis(checks)


def _settings(caller: Caller) -> Check:
    file = caller.services.paths.settings_file
    try:
        if load_settings(file) == caller.services.settings:
            return Check("settings", True, str(file))
    except InvalidSettings as error:
        return Check("settings", False, error.message, "Then run `rawiki daemon reload`.")
    return Check("settings", False, f"{file} has changed.", "Run `rawiki daemon reload`.")


def _models(caller: Caller) -> Iterator[Check]:
    for model in caller.services.models.states():
        said = f"{model.name or 'none'}: {model.state}. {model.message}".strip()
        remedy = f"Check the network, models.mirror and {model.role}.model in the settings."
        failed = model.state == "failed"
        yield Check(model.role, not failed, said, remedy if failed else "")
    chat = caller.services.settings.chat
    if not chat.model:
        yield Check("language model", True, "None is set, and none is needed.")
    elif not chat.url:
        yield Check(
            "language model", False, "chat.url is empty.", "Set it to the server's address."
        )
    else:
        try:
            if not chat.api_key() and (chat.api_key_env or chat.api_key_file):
                raise InvalidSettings("The daemon finds no key where the settings say.")
            yield Check("language model", True, f"{chat.model} is set. Its server was not called.")
        except InvalidSettings as error:
            remedy = "Put the key in a file, and name it in chat.api_key_file."
            yield Check("language model", False, error.message, remedy)


def _watches() -> Iterator[Check]:
    if not _WATCH_LIMIT.exists():
        return
    limit, used = int(_WATCH_LIMIT.read_text()), 0
    for descriptor in Path("/proc/self/fdinfo").iterdir():
        with suppress(OSError):  # closed since it was listed
            used += descriptor.read_text().count("inotify wd:")
    enough = used < limit * _FAIR_SHARE
    remedy = "" if enough else f"Run `sudo sysctl fs.inotify.max_user_watches={4 * limit}`."
    yield Check("watches", enough, f"rawiki uses {used} of {limit} file watches.", remedy)


def _disk(caller: Caller) -> Check:
    index = caller.services.paths.index
    free = shutil.disk_usage(next(filter(Path.exists, (index, *index.parents)))).free
    enough = free > _LITTLE_SPACE
    said = f"{free / MEGABYTE / 1024:.1f} GB are free for {index}."
    return Check("disk", enough, said, "" if enough else "Free some space.")


def _name(base: OpenBase) -> str:
    owner = base.record.owner
    return f"base {base.name}" if owner == USER else f"base {owner}/{base.name}"


def _faults(base: OpenBase) -> Iterator[Check]:
    name, wiki = _name(base), base.layout.wiki
    for problem in base_problems(base):
        yield Check(name, problem.code == "on_battery", problem.message, problem.remedy)
    if wiki.is_dir() and not os.access(wiki, os.W_OK) and base.record.compile != "manual":
        yield Check(name, False, f"{wiki} is read-only.", "Allow writing, or set compile=manual.")
    if base.record.compiler in WITH_MODEL and not base.services.chat.configured:
        remedy = "Set chat.model in the settings, or set compiler=builtin."
        yield Check(name, False, "Its compiler needs a language model, and none is set.", remedy)
    for files, what, remedy in (
        (requested.failed_files(base), "learned", "Mend them, or list them in .rawikiignore."),
        (requested.pending_files(base), "compiled", "Mend the cause, and run `rawiki compile`."),
    ):
        if files:
            first = f"{files[0].path}: {files[0].message}"
            said = f"Files that could not be {what}: {len(files)}. {first}"
            yield Check(name, False, said, f"`rawiki status` lists them. {remedy}")


def _summary(base: OpenBase) -> str:
    totals = base.projection.totals()
    paused = " It is paused." if base.paused else ""
    return f"Sources: {totals.docs}. Articles: {totals.articles}.{paused}"

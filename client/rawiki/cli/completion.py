"""Names for the shell to complete. A tab never starts the daemon, and never waits long."""

import re

from rawiki.client import Client
from rawiki.errors import RawikiError
from rawiki.protocol.envelope import USER

_PATIENCE_SECONDS = 1
# typer's scripts hand words to the shell unquoted, so any other name is offered as its id.
_SHELL_WORD = r"\w[\w./-]*"


def complete_base() -> list[str]:
    try:
        with Client(autostart=False, timeout=_PATIENCE_SECONDS) as client:
            bases = client.list_bases(everyone=True).bases
    except RawikiError:
        return []
    names = {b.id: b.name if b.owner == USER else f"{b.owner}/{b.name}" for b in bases}
    return [name if re.fullmatch(_SHELL_WORD, name) else id for id, name in names.items()]


def complete_bot() -> list[str]:
    try:
        with Client(autostart=False, timeout=_PATIENCE_SECONDS) as client:
            return [b.name for b in client.list_bots().bots if re.fullmatch(_SHELL_WORD, b.name)]
    except RawikiError:
        return []

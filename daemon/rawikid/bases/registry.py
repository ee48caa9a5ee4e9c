"""The list of bases and bots, in a plain file beside the settings."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from rawiki.errors import Conflict, NotFound, UnknownBot, VersionMismatch
from rawiki.paths import Paths
from rawiki.protocol.envelope import USER
from rawikid.bases.records import Base, Bot, same_name
from rawikid.files import replace_file, set_aside

FORMAT_VERSION = 1
# Nobody would know to `init` a managed folder again, so it carries its own entry.
_MARKER = ".rawiki-base.json"


class _Versioned(msgspec.Struct, frozen=True):
    version: int


class _Stored(_Versioned, frozen=True):
    bases: tuple[Base, ...]
    bots: tuple[Bot, ...]

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


class Registry:
    """Readers see a snapshot. A change is on disk before anyone sees it."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._file = paths.config / "bases.json"
        self._copy = paths.state / "bases-copy.json"
        self._lock = threading.Lock()
        self.damaged: list[Path] = []
        self._stored = self._read(self._file) or self._recover()

    @property
    def bases(self) -> tuple[Base, ...]:
        return self._stored.bases

    @property
    def bots(self) -> tuple[Bot, ...]:
        return self._stored.bots

    def bot(self, name: str) -> Bot:
        for bot in self.bots:
            if bot.name == name:
                return bot
        raise UnknownBot(f"There is no bot {name[:80]!r}. Add it with `rawiki bot add NAME`.")

    def add_base(self, base: Base) -> None:
        with self._lock:
            self.check_free(base)
            self._save(bases=(*self.bases, base))

    def change_base(self, base_id: str, change: Callable[[Base], Base]) -> Base:
        with self._lock:
            old = next((base for base in self.bases if base.id == base_id), None)
            if old is None:
                raise NotFound("The base has just been removed.")
            self.check_free(new := change(old))
            self._save(bases=tuple(new if base is old else base for base in self.bases))
            return new

    def remove_base(self, gone: Base) -> None:
        with self._lock:
            self._save(
                bases=tuple(base for base in self.bases if base.id != gone.id),
                bots=tuple(
                    replace(bot, reads=tuple(kb for kb in bot.reads if kb != gone.id))
                    for bot in self.bots
                ),
            )
            if gone.managed:
                Path(gone.root, _MARKER).unlink(missing_ok=True)

    def add_bot(self, new: Bot) -> None:
        with self._lock:
            if any(same_name(bot.name, new.name) for bot in self.bots):
                raise Conflict(f"There is a bot {new.name!r} already.")
            self._save(bots=(*self.bots, new))

    def change_bot(self, name: str, change: Callable[[Bot], Bot]) -> Bot:
        with self._lock:
            new = change(old := self.bot(name))
            self._save(bots=tuple(new if bot is old else bot for bot in self.bots))
            return new

    def remove_bot(self, name: str) -> None:
        with self._lock:
            self._save(bots=tuple(bot for bot in self.bots if bot.name != name))

    def check_free(self, new: Base) -> None:
        for base in self.bases:
            if base.id == new.id:
                continue
            if base.owner == new.owner and same_name(base.name, new.name):
                raise Conflict(f"There is a base named {base.name!r} already. Choose another name.")
            if base.root == new.root:
                raise Conflict(f"{new.root} is the base {base.name!r} of {base.owner} already.")

    def _save(self, **changes: tuple[Base, ...] | tuple[Bot, ...]) -> None:
        old, new = self._stored, replace(self._stored, **changes)
        replace_file(self._file, new.encoded())
        self._stored = new
        with suppress(OSError):  # the change stands; these only help a later recovery
            replace_file(self._copy, new.encoded())
            for base in new.bases:
                bots = tuple(bot for bot in new.bots if bot.name == base.owner)
                changed = base not in old.bases or any(bot not in old.bots for bot in bots)
                if base.managed and changed and Path(base.root).is_dir():
                    entry = _Stored(FORMAT_VERSION, (base,), bots)
                    replace_file(Path(base.root, _MARKER), entry.encoded())

    def _read(self, file: Path) -> _Stored | None:
        try:
            data = file.read_bytes().removeprefix(b"\xef\xbb\xbf")
            if msgspec.json.decode(data, type=_Versioned).version > FORMAT_VERSION:
                raise VersionMismatch(f"A newer rawiki wrote {file}. Upgrade rawiki to open it.")
            return msgspec.json.decode(data, type=_Stored)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeError):
            self.damaged.append(set_aside(file))
            return None

    def _recover(self) -> _Stored:
        stored = self._read(self._copy) or self._from_managed_folders()
        if stored.bases or stored.bots:
            replace_file(self._file, stored.encoded())
        return stored

    def _from_managed_folders(self) -> _Stored:
        bases: dict[str, Base] = {}
        bots: dict[str, Bot] = {}
        for marker in sorted(self._paths.managed.glob(f"*/*/{_MARKER}")):
            if entry := self._read(marker):
                root = str(marker.parent.resolve())
                bases |= {base.id: replace(base, root=root) for base in entry.bases}
                bots |= {bot.name: bot for bot in entry.bots}
        owned = (base for base in bases.values() if base.owner in (USER, *bots))
        return _Stored(FORMAT_VERSION, tuple(owned), tuple(bots.values()))

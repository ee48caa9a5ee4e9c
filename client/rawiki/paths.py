"""Where rawiki keeps its own files. Client and daemon must agree on these."""

import os
import stat
import zlib
from pathlib import Path

import msgspec

from rawiki.errors import Unavailable

# macOS ends a socket's path at 103 bytes; this leaves room for the longest socket name.
_LONGEST_SOCKET_FOLDER = 70
HTTP_PORT = 7294


class Paths(msgspec.Struct, frozen=True):
    """The folders of one daemon. `home` is set when they all lie under one folder."""

    home: Path | None
    config: Path
    state: Path
    index: Path
    logs: Path
    managed: Path

    @classmethod
    def resolve(cls, home: str | os.PathLike[str] | None = None) -> "Paths":
        if chosen := home or os.environ.get("RAWIKI_HOME"):
            top = Path(chosen).expanduser().resolve()
            return cls(top, top, top / "state", top / "index", top / "logs", top / "bases")
        from platformdirs import PlatformDirs

        dirs = PlatformDirs("rawiki")
        return cls(
            None,
            dirs.user_config_path,
            dirs.user_state_path / "state",
            dirs.user_cache_path / "index",
            dirs.user_log_path,
            dirs.user_data_path / "bases",
        )

    @property
    def settings_file(self) -> Path:
        return self.config / "rawiki.toml"

    @property
    def log_file(self) -> Path:
        return self.logs / "daemon.log"

    @property
    def sockets(self) -> Path:
        # Not the runtime folder: a desktop, ssh and cron can each see a different one.
        return self.state.parent / "run"

    @property
    def lock_file(self) -> Path:
        return self.sockets / "daemon.lock"

    @property
    def models(self) -> Path:
        """Exported models, which every home of this user shares."""
        from platformdirs import user_cache_path

        return user_cache_path("rawiki") / "models"

    def endpoint(self, socket: str = "requests") -> str:
        """The ZeroMQ address of one of the daemon's sockets."""
        folder = self.sockets
        if len(os.fsencode(folder)) > _LONGEST_SOCKET_FOLDER:
            folder = _short_link(folder)
        return f"ipc://{folder / socket}.sock"


def _short_link(folder: Path) -> Path:
    links = Path(f"/tmp/rawiki-{os.getuid()}")
    links.mkdir(mode=0o700, exist_ok=True)
    found = links.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise Unavailable(f"{links} is not your private folder. Remove it, or shorten RAWIKI_HOME.")
    name = os.fsencode(folder)
    link = links / f"{zlib.crc32(name):08x}{zlib.adler32(name):08x}"
    try:
        link.symlink_to(folder)
    except FileExistsError:
        if link.readlink() != folder:
            raise Unavailable(f"{link} points at another folder. Remove it.") from None
    return link

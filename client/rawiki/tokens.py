"""The tokens that open the HTTP interface. An owner has at most one, kept only as its digest."""

import hashlib
import secrets
from pathlib import Path

from rawiki.paths import Paths


def _file(paths: Paths, token: str) -> Path:
    return paths.config / "tokens" / hashlib.sha256(token.encode()).hexdigest()


def issue(paths: Paths, owner: str) -> str:
    """The owner's earlier token stops working."""
    revoke(paths, owner)
    file = _file(paths, token := f"rawiki_{secrets.token_urlsafe(32)}")
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    file.write_text(owner, "utf-8")
    return token


def revoke(paths: Paths, owner: str) -> bool:
    """False if it had none."""
    files = [one for one in paths.config.glob("tokens/*") if one.read_bytes() == owner.encode()]
    for file in files:
        file.unlink(missing_ok=True)
    return bool(files)


def owner_of(paths: Paths, token: str) -> str | None:
    try:
        return _file(paths, token).read_text("utf-8")
    except FileNotFoundError:
        return None

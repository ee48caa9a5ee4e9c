"""The rawiki client. docs/python.md marks what is public."""

from typing import TYPE_CHECKING

from rawiki.client import Client
from rawiki.errors import RawikiError
from rawiki.version import __version__

if TYPE_CHECKING:
    from rawiki.async_client import AsyncClient

__all__ = ["AsyncClient", "Client", "RawikiError", "__version__"]


def __getattr__(name: str) -> object:
    # asyncio takes longer to import than a search takes to run.
    if name == "AsyncClient":
        from rawiki.async_client import AsyncClient

        return AsyncClient
    raise AttributeError(f"module 'rawiki' has no attribute {name!r}")

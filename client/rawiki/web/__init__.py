"""The web page of `rawiki ui`. `serve` is all that is public here."""

from rawiki.web.server import serve

__all__ = ["serve"]

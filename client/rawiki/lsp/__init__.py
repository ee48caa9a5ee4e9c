"""`rawiki lsp`: citations, links, lint and search inside any editor."""

from rawiki.lsp.server import serve

__all__ = ["serve"]

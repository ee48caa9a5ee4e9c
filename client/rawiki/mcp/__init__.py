"""`rawiki mcp`: one owner's bases for an MCP host, over stdio."""

from rawiki.mcp.server import serve

__all__ = ["serve"]

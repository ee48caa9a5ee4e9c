"""MCP: one owner's bases for an assistant."""

"""Markdown as text: blocks that render back byte for byte, inline links, and escapes."""

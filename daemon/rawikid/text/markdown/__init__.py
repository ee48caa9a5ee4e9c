"""Markdown as text: blocks that render back byte for byte, inline links, and escapes.

markdown-it-py renders the web page. It cannot serve here: its tokens have no offsets within a line,
it does not write a text back as it was, and it reads blocks about five times more slowly.
"""

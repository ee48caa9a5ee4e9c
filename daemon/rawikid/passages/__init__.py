"""The one cutter: a source as passages, each with its place and its context."""

from rawikid.passages.cutter import cut
from rawikid.passages.passage import Kind, Passage, PassageContext, blocks_of, joined

__all__ = ["Kind", "Passage", "PassageContext", "blocks_of", "cut", "joined"]

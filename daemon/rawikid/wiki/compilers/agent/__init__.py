"""The compiler that gives a language model tools, and checks all that it does with them."""

from rawikid.wiki.compilers.agent.compiler import AgentCompiler
from rawikid.wiki.tools.toolbox import Toolbox, guide

__all__ = ["AgentCompiler", "Toolbox", "guide"]

"""Running a tool for an assistant that holds no source, and works on the whole wiki."""

from typing import Any

from rawiki.protocol.compile import ToolResult
from rawikid.models.chat.tools import BadCall, parse
from rawikid.wiki.check.meaning import PATIENCE_SECONDS
from rawikid.wiki.errors import PutOff, Refusal
from rawikid.wiki.tools import calls
from rawikid.wiki.tools.browsing import Browser, SearchBase
from rawikid.wiki.tools.edits import edit
from rawikid.wiki.tools.pages import page_tokens
from rawikid.wiki.tools.toolbox import ASSISTANT_ROOM, KINDS, with_paths
from rawikid.wiki.wiki import Wiki


def use_without_source(
    wiki: Wiki, search: SearchBase, tool: str, arguments: dict[str, Any]
) -> ToolResult:
    """Each call that writes is one entry of the log."""
    title = f"{tool}, by an assistant"
    try:
        with wiki.editing("edit", title, patience=PATIENCE_SECONDS, author="assistant") as editor:
            browser = Browser(editor, search, page_tokens(ASSISTANT_ROOM))
            call = parse(KINDS, tool, with_paths(editor, arguments))
            if isinstance(call, calls.Look):
                return ToolResult(browser.look(call), ok=True)
            if isinstance(call, calls.Edit):
                return ToolResult(edit(editor, call), ok=True)
    except (BadCall, Refusal, PutOff) as refusal:
        return ToolResult(str(refusal), ok=False)
    return ToolResult(f"{tool} works on a source that you hold. Call next_source first.", ok=False)

"""One run of lint."""

from collections.abc import Mapping

from rawiki.protocol.wiki import Finding
from rawikid.wiki.editor import Editor


def check_wiki(
    editor: Editor, sources: Mapping[str, str], path: str | None, text: str | None
) -> list[Finding]:
    raise NotImplementedError


def lint_wiki(editor: Editor, sources: Mapping[str, str], fix: bool, prune: bool) -> list[Finding]:
    raise NotImplementedError

"""Where an editor is sent for a place in a base."""

import hashlib
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from rawiki import AsyncClient
from rawiki.lsp.buffer import span

_READ_ONLY = 0o400
# The most that one request gives.
_PART = 2_000_000


def at_line(absolute_path: str, line: int | None) -> types.Location:
    start = types.Position(max((line or 1) - 1, 0), 0)
    return types.Location(Path(absolute_path).as_uri(), types.Range(start, start))


class Places:
    """An editor cannot show a PDF or a Word file, so it gets a read-only copy of the text."""

    def __init__(self, client: AsyncClient, scratch: Path) -> None:
        self._client = client
        self._scratch = scratch
        self.originals: dict[str, tuple[str, str]] = {}  # a copy's file: its base and path

    async def find(
        self,
        codec: PositionCodec,
        kb: str,
        path: str,
        *,
        offset: int | None = None,
        length: int = 0,
        line: int | None = None,
        page: int | None = None,
    ) -> types.Location:
        """The place of `length` characters at `offset`; without one, that of a page or line."""
        shown = await self._client.show(path, kb, limit=_PART)
        text = shown.text
        while len(text) < shown.total_chars:
            more = (await self._client.show(path, kb, offset=len(text), limit=_PART)).text
            if not more:
                break
            text += more
        file = shown.absolute_path if shown.own_lines else self._copy(kb, path, text)
        if offset is None and page and page <= len(shown.pages):
            offset = shown.pages[page - 1]
        if offset is None:
            return at_line(file, line)
        start = text.rfind("\n", 0, offset) + 1
        words = text[start : offset + length].partition("\n")[0]
        found = span(codec, words, text.count("\n", 0, start) + 1, offset - start)
        return types.Location(Path(file).as_uri(), found)

    def _copy(self, kb: str, path: str, text: str) -> str:
        """Each version has its own file, since an editor may still hold the one before."""
        version = hashlib.sha256(f"{kb}\0{path}\0{text}".encode()).hexdigest()[:12]
        file = self._scratch / version / f"{path.rpartition('/')[2]}.md"
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_text(text, "utf-8")
            file.chmod(_READ_ONLY)
            self.originals[str(file)] = (kb, path)
        return str(file)

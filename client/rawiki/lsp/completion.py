"""Completing a link's target, a wikilink or a footnote's label."""

import posixpath
import re
from collections import Counter
from urllib.parse import quote, unquote

from lsprotocol import types

from rawiki import AsyncClient
from rawiki.lsp.buffer import Buffer

TRIGGERS = ["(", "[", "/", "^"]
_OPEN_LINK = re.compile(r"(?:(\]\()([^()\s]*)|(\[\[)([^\[\]|#]*)|(\[\^)([^\[\]\s]*))$")
_LONGEST_TARGET = 1000
_MOST_FILES = 2000
_BREAKS_A_LINK = re.compile(r"[\s()<>\[\]#%?\"\\]")

# The text to put in, and what it stands for.
Choice = tuple[str, str]


async def complete(
    client: AsyncClient, buffer: Buffer, position: types.Position
) -> types.CompletionList | None:
    number, column = buffer.place(position)
    found = _OPEN_LINK.search(buffer.line(number), max(0, column - _LONGEST_TARGET), column)
    if not found:
        return None
    opener, typed = (group for group in found.groups() if group is not None)
    if opener == "[^":
        view = await client.read_article(buffer.path, buffer.kb, buffer.text)
        choices = [(citation.label, citation.quote) for citation in view.citations]
    elif opener == "[[":
        choices = await _wikilinks(client, buffer)
    else:
        choices = await _targets(client, buffer, typed)
    replaced = buffer.range(number, column - len(typed), column)
    items = [
        types.CompletionItem(
            label=text,
            kind=types.CompletionItemKind.File,
            detail=meaning,
            filter_text=f"{text} {meaning}",
            text_edit=types.TextEdit(replaced, text),
        )
        for text, meaning in dict(choices).items()
    ]
    return types.CompletionList(is_incomplete=opener == "](", items=items)


async def _wikilinks(client: AsyncClient, buffer: Buffer) -> list[Choice]:
    """An article's name, with its folder where another has the same."""
    articles = (await client.list_articles(buffer.kb)).articles
    paths = {one.path.removeprefix("wiki/")[: -len(".md")]: one for one in articles}
    names = Counter(map(posixpath.basename, paths))
    return [
        (name if names[name := posixpath.basename(path)] == 1 else path, article.title)
        for path, article in paths.items()
        if article.path != buffer.path
    ]


async def _targets(client: AsyncClient, buffer: Buffer, typed: str) -> list[Choice]:
    """Every article; or, once a folder of sources is typed, what is in that folder."""
    here = posixpath.dirname(buffer.path)

    def target(path: str) -> str:
        return _BREAKS_A_LINK.sub(lambda c: quote(c[0]), posixpath.relpath(f"/{path}", f"/{here}"))

    folder = posixpath.normpath(posixpath.join(here, unquote(typed.rpartition("/")[0])))
    if folder == "raw" or folder.startswith("raw/"):
        entries = (await client.tree(folder, buffer.kb, limit=_MOST_FILES)).entries
        return [(target(entry.path) + "/" * entry.folder, entry.name) for entry in entries]
    articles = (await client.list_articles(buffer.kb)).articles
    others = [(target(one.path), one.title) for one in articles if one.path != buffer.path]
    return [*others, (target("raw") + "/", "sources")]

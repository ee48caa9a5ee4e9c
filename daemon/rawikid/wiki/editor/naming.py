"""The path of a new article."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import count

from rawikid.bases.layout import is_article
from rawikid.sources.names import file_name, slug
from rawikid.text.plain import folded
from rawikid.wiki.article import places
from rawikid.wiki.article.style import Style
from rawikid.wiki.errors import Refusal
from rawikid.wiki.log.state import LogState
from rawikid.wiki.store.catalog import ArticleCatalog

DEFAULT_TOPIC = "general"
_SUFFIX = " (wiki)"
# Coding assistants take a file of such a name for their instructions.
_OBEYED = {"agent", "agents", "claude", "claude.local", "gemini", "qwen", "skill", "warp"}
# A link cannot hold the sign in "C#".
_SHARP = re.compile(r"(?<=\b[A-Z])#(?!\w)")


def new_path(
    catalog: ArticleCatalog,
    title: str,
    topic: str,
    style: Style,
    notes: Collection[str],
    instead_of: str = "",
) -> str:
    """Refuses a title that the topic has. Other titles that give the same name are numbered.

    No article takes the name of one of the `notes`: a `[[link]]` to that would then mean either.
    """
    if not title:
        raise Refusal("invalid", "An article needs a title.")
    if topic.startswith("/") or ".." in topic.replace("\\", "/").split("/"):
        raise Refusal("path", f"{topic!r} leads out of wiki/. A topic is the name of one folder.")
    named = slug if style.slug_names else file_name
    topic = topic.removeprefix("wiki/").strip("/ ") or DEFAULT_TOPIC
    if not catalog.topics[topic]:
        wanted = folded(named(topic))
        topic = next((one for one in +catalog.topics if folded(one) == wanted), named(topic))
    for entry in catalog.named(title):
        if (
            entry.topic == topic
            and folded(entry.title) == folded(title)
            and entry.path != instead_of
        ):
            raise _exists(entry.path)
    stem = named(_SHARP.sub(" sharp", title))
    stem = named(stem + _SUFFIX) if stem in notes or folded(stem) in _OBEYED else stem
    for number in count(1):
        name = stem if number == 1 else named(f"{stem[:40]} {number}")
        path = f"wiki/{topic}/{name}.md"
        if (moved := catalog.followed(path)) and moved not in (path, instead_of):
            raise _exists(moved)
        if is_article(path) and all(
            folded(one.path) != folded(path) or one.path == instead_of
            for one in catalog.named(name)
        ):
            break
    return path


def stems(title: str) -> set[str]:
    """The names that its file would have, in each style."""
    return {slug(title), file_name(title)}


def _exists(path: str) -> Refusal:
    return Refusal("exists", f"{path} has this title. Read it, and add to it instead.", path)


def is_deleted(catalog: ArticleCatalog, log_state: LogState, path: str) -> bool:
    """Whether an article is gone, and the log does not say that we removed it."""
    last = catalog.last_path(path)
    return last not in catalog.entries and last in log_state.articles_named(places.stem_of(last))


def require_not_deleted(catalog: ArticleCatalog, log_state: LogState, path: str) -> None:
    """Under another topic, a deleted article would be back all the same."""
    written = log_state.articles_named(places.stem_of(path))
    deleted = [one for one in written if is_deleted(catalog, log_state, one)]
    if folded(path) in map(folded, deleted) or (deleted and len(deleted) == len(written)):
        raise Refusal(
            "deleted",
            f"A person deleted {deleted[0]}, so it is not written again. Leave its subject out, "
            "or add to another article.",
            deleted[0],
        )


def topic_for(source: str) -> str:
    """The topic that a source's own folder suggests."""
    parts = source.split("/")
    return parts[1] if len(parts) > 2 else DEFAULT_TOPIC


def nearest_topic(catalog: ArticleCatalog, source: str) -> str | None:
    """In another tool's wiki: the folder whose articles cite the sources nearest to this one."""
    entries = [entry for entry in catalog.entries.values() if entry.topic and not entry.own]
    folder = source
    while folder := places.folder_of(folder):
        near = Counter(
            entry.topic
            for entry in entries
            if folder == "raw" or any(one.startswith(f"{folder}/") for one in entry.sources)
        )
        if near:
            return min(near, key=lambda topic: (-near[topic], topic))
    return None

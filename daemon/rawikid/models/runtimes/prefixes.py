"""The words that some embedders expect before a query and before a passage."""

import re
from collections.abc import Mapping

from rawikid.settings import EmbedderSettings

# For models that state their prefixes only on their page, and for those behind a server.
_BY_NAME = [
    (r"(?<![a-z0-9])e5-(small|base|large)(?!.*instruct)", ("query: ", "passage: ")),
    (r"nomic-embed-text", ("search_query: ", "search_document: ")),
    (r"embeddinggemma", ("task: search result | query: ", "title: none | text: ")),
    (
        r"bge-(small|base|large)-en|mxbai-embed-large",
        ("Represent this sentence for searching relevant passages: ", ""),
    ),
    (r"bge-(small|base|large)-zh", ("为这个句子生成表示以用于检索相关文章：", "")),
]


def choose_prefixes(settings: EmbedderSettings, prompts: Mapping[str, str]) -> tuple[str, str]:
    """The settings come first, then the model's own prompts, then what its name tells."""
    query = prompts.get("query", "")
    passage = prompts.get("document") or prompts.get("passage", "")
    if not (query or passage):
        name = settings.model.lower()
        query, passage = next((pair for kind, pair in _BY_NAME if re.search(kind, name)), ("", ""))
    return (
        query if settings.query_prefix is None else settings.query_prefix,
        passage if settings.passage_prefix is None else settings.passage_prefix,
    )

"""A tokenizer kept as its vocabulary and its rules, so that two models can share the first.

The default embedder and reranker have the same 250,000 entries, which take 280 MB when loaded.
"""

import hashlib
from pathlib import Path

import msgspec
from tokenizers import Tokenizer, models

from rawikid.models.cache import TOKENIZER

VOCABULARY = "vocabulary.json"

_vocabularies: dict[bytes, models.Model] = {}


def save_tokenizer(tokenizer: Tokenizer, folder: Path) -> None:
    parts = msgspec.json.decode(tokenizer.to_str())
    (folder / VOCABULARY).write_bytes(msgspec.json.encode({"model": parts["model"]}))
    parts["model"] = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
    (folder / TOKENIZER).write_bytes(msgspec.json.encode(parts))


def load_tokenizer(folder: Path) -> Tokenizer:
    """It neither pads nor truncates, and reads `<s>` or `[SEP]` in a text as plain characters."""
    with (folder / VOCABULARY).open("rb") as stream:
        content = hashlib.file_digest(stream, "sha256").digest()
    if content not in _vocabularies:
        _vocabularies[content] = Tokenizer.from_file(str(folder / VOCABULARY)).model
    rules = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer = Tokenizer(_vocabularies[content])
    tokenizer.normalizer = rules.normalizer
    tokenizer.pre_tokenizer = rules.pre_tokenizer
    tokenizer.post_processor = rules.post_processor
    added = msgspec.json.decode((folder / TOKENIZER).read_bytes())["added_tokens"]
    tokenizer.add_tokens([token["content"] for token in added if not token["special"]])
    return tokenizer

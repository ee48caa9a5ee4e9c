"""Keeping the key out of all that a server sends back."""

import re
from typing import Any

HIDDEN = "[key]"
# A stretch this long gives a key away. Shorter keys are placeholders, such as "ollama".
_REVEALING_CHARS = 8
_WORD = re.compile(r"[^\s'\"`,;()\[\]{}<>]+")


def scrubbed(message: str, key: str) -> str:
    """An error message without the key, whether it is whole, masked in part, cut or escaped."""
    if not key:
        return message
    if len(key) < _REVEALING_CHARS:
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", HIDDEN, message)
    pieces = {
        key[start : start + _REVEALING_CHARS] for start in range(len(key) - _REVEALING_CHARS + 1)
    }

    def hide(word: re.Match[str]) -> str:
        return HIDDEN if any(piece in word[0] for piece in pieces) else word[0]

    return _WORD.sub(hide, message.replace(key, HIDDEN))


def without_key(value: Any, key: str) -> Any:
    """Decoded JSON with the key taken out of each string."""
    if len(key) < _REVEALING_CHARS:
        return value
    if isinstance(value, str):
        return value.replace(key, HIDDEN)
    if isinstance(value, dict):
        return {without_key(name, key): without_key(item, key) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_key(item, key) for item in value]
    return value

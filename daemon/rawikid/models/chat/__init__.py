"""Talking to the language model that the user configured."""

from rawikid.models.chat.chat import Chat
from rawikid.models.chat.conversation import ChatError, Stopped

__all__ = ["Chat", "ChatError", "Stopped"]

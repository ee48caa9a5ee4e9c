"""What the daemon publishes."""

from rawiki.protocol.envelope import Message, Progress, Request

EVENT_TOPIC = b"event"
# A subscription that starts with this is answered, on that topic, with a `connected` event.
GREETING_TOPIC = b"hello"


class Event(Message, frozen=True):
    """Something that happened. Events are hints: a slow listener misses some.

    `kind` is one of: connected (the subscription is live), stopping, progress, learned, compiled,
    article (its file changed), failed, problem (one came or went), bases (the list, a setting or
    a pause changed), nightly, idle (the base has nothing more that is due). The Python client
    adds disconnected.
    """

    kind: str
    time: str
    kb: str | None = None
    kb_id: str | None = None
    path: str | None = None
    message: str = ""
    progress: Progress | None = None


class Subscription(Message, frozen=True):
    endpoint: str


class Subscribe(Request[Subscription], frozen=True):
    """Get the address of the socket that publishes the caller's events."""

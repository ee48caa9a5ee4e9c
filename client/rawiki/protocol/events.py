"""What the daemon publishes."""

from rawiki.protocol.envelope import Message, Progress, Request


class Event(Message, frozen=True):
    """Something that happened. Events are hints: a slow listener misses some.

    `kind` is one of: connected (the subscription is live), stopping, progress, learned, compiled,
    article (its file changed), failed, problem (one came or went), bases (the list, a setting or
    a pause changed), nightly, idle (the base has nothing more that is due).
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

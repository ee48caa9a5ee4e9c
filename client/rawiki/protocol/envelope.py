"""The frames on the request socket, and the base of every request."""

import os
from typing import Any, Generic, Self, TypeVar, get_args

import msgspec

PROTOCOL_VERSION = 1
USER = "user"
# No daemon refuses a request of this size, so a client need not ask for the limit below it.
SAFE_REQUEST_BYTES = 1024 * 1024

R = TypeVar("R")


class Message(msgspec.Struct, frozen=True):
    """A value on the wire."""


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _operation_name(class_name: str) -> str:
    return "".join(f"_{c.lower()}" if c.isupper() else c for c in class_name).lstrip("_")


class Request(Message, Generic[R], frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A request whose result is an `R`. Its name on the wire is its class's, in snake case."""

    @classmethod
    def operation(cls) -> str:
        return _operation_name(cls.__name__)

    @classmethod
    def result_type(cls) -> type[R]:
        result: type[R] = get_args(vars(cls)["__orig_bases__"][0])[0]
        return result

    def anchored(self) -> Self:
        """This request with its local paths absolute, since the daemon works in another folder."""
        return self


AnyRequest = Request[Any]


class Done(Message, frozen=True):
    """The result of a request that has nothing more to say."""

    message: str = ""


class Progress(Message, frozen=True):
    """How far a piece of long work has come. `total` is 0 where it is not known."""

    task: str  # scan, learn, embed, compile, download, export; or "working", a sign of life
    kb: str | None = None
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    detail: str = ""


class Call(Message, frozen=True):
    """What a client sends. `owner` is "user" or a bot's name."""

    v: int
    id: str
    owner: str
    op: str
    args: msgspec.Raw = msgspec.Raw(b"{}")
    release: str = ""


class ErrorBody(Message, frozen=True):
    code: str
    message: str


class Reply(Message, frozen=True, omit_defaults=True):
    """What the daemon sends: any number with `progress`, then one with `result` or `error`."""

    v: int
    id: str
    release: str
    result: msgspec.Raw = msgspec.Raw()
    error: ErrorBody | None = None
    progress: Progress | None = None

"""Typed errors. Each has a stable code, and a message that says what to do."""

from typing import ClassVar


class RawikiError(Exception):
    """Any failure that rawiki reports. A code from a newer daemon arrives as this class."""

    code: str = "internal"
    _by_code: ClassVar[dict[str, type["RawikiError"]]] = {}

    def __init_subclass__(cls) -> None:
        if "code" in vars(cls):
            RawikiError._by_code.setdefault(cls.code, cls)

    @property
    def message(self) -> str:
        return str(self)

    @staticmethod
    def from_code(code: str, message: str) -> "RawikiError":
        error = RawikiError._by_code.get(code, RawikiError)(message)
        error.code = code
        return error


class InvalidRequest(RawikiError):
    """The request is malformed, or one of its values is wrong."""

    code = "invalid_request"


class InvalidSettings(RawikiError):
    """The settings file has a wrong key or value."""

    code = "invalid_settings"


class NotFound(RawikiError):
    """No such base, file or article within the caller's reach."""

    code = "not_found"


class Conflict(RawikiError):
    """The name or folder is taken, or the thing changed meanwhile."""

    code = "conflict"


class Forbidden(RawikiError):
    """The caller may not do this."""

    code = "forbidden"


class UnknownBot(RawikiError):
    """The request names an owner that is not registered."""

    code = "unknown_bot"


class MemoryOff(RawikiError):
    """The bot's memory is switched off."""

    code = "memory_off"


class LimitExceeded(RawikiError):
    """The input is past a stated limit, which the message names."""

    code = "limit_exceeded"


class Unavailable(RawikiError):
    """A folder, a model or the disk cannot be used now. A later try may work."""

    code = "unavailable"


class Busy(RawikiError):
    """The connection has too many requests in flight."""

    code = "busy"


class VersionMismatch(RawikiError):
    """The daemon, or a stored file, is of another release than this program can work with."""

    code = "version_mismatch"


class DaemonDown(RawikiError):
    """No daemon runs, and none could be started."""

    code = "daemon_down"


class Timeout(RawikiError):
    """The daemon said nothing for longer than the client's time-out."""

    code = "timeout"

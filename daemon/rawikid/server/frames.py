"""Frames to calls, and results to frames."""

import msgspec

from rawiki.errors import InvalidRequest, LimitExceeded, RawikiError, VersionMismatch
from rawiki.protocol.envelope import PROTOCOL_VERSION, Call, ErrorBody, Progress, Reply
from rawiki.version import RESTART_ADVICE, __version__
from rawikid.sources.scan import printable

_LONGEST_ID = 200
_LONGEST_MESSAGE = 2000
# What msgspec raises for bytes that are no valid message.
MALFORMED = (msgspec.DecodeError, UnicodeError, RecursionError)


class BadFrame(Exception):
    """A frame that is no call, and the reply to it."""

    def __init__(self, call_id: str, reason: RawikiError) -> None:
        self.frame = error(call_id[:_LONGEST_ID], reason)


class _Head(msgspec.Struct):
    v: int = PROTOCOL_VERSION
    id: str = ""


def parse(frame: bytes, limit: int) -> Call:
    head = _Head()
    try:
        head = msgspec.json.decode(frame, type=_Head)
        if head.v != PROTOCOL_VERSION:
            said = f"The daemon speaks protocol {PROTOCOL_VERSION}, and the client {head.v}."
            raise BadFrame(head.id, VersionMismatch(f"{said} {RESTART_ADVICE}"))
        if len(frame) > limit:
            said = f"The request is over {limit // 2**20} MB (the setting limits.request_mb)."
            raise BadFrame(head.id, LimitExceeded(said))
        if len(head.id) > _LONGEST_ID:
            raise BadFrame(head.id, LimitExceeded(f"An id has at most {_LONGEST_ID} characters."))
        return msgspec.json.decode(frame, type=Call)
    except MALFORMED as reason:
        raise BadFrame(head.id, InvalidRequest(f"The request is malformed: {reason}.")) from None


def result(call_id: str, value: object) -> bytes:
    return _encoded(call_id, result=msgspec.Raw(msgspec.json.encode(value)))


def error(call_id: str, reason: RawikiError) -> bytes:
    message = printable(reason.message[:_LONGEST_MESSAGE])
    return _encoded(call_id, error=ErrorBody(reason.code, message))


def progress(call_id: str, value: Progress) -> bytes:
    return _encoded(call_id, progress=value)


def _encoded(call_id: str, **part: msgspec.Raw | ErrorBody | Progress) -> bytes:
    reply = Reply(PROTOCOL_VERSION, call_id, __version__)
    return msgspec.json.encode(msgspec.structs.replace(reply, **part))

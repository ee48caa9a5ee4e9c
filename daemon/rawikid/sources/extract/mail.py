"""E-mail, one message or a mailbox, and web pages that were saved as a message (MHTML)."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from itertools import groupby

from rawikid.settings import Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import blocks
from rawikid.sources.extract.html import page_document
from rawikid.sources.extract.html_blocks import fragment_blocks
from rawikid.sources.extract.refusals import cut_off, password_protected, too_deep
from rawikid.sources.text import decode, self_describing

_NEXT_MESSAGE = re.compile(rb"(?:\A|(?<=\n\n)|(?<=\n\r\n))From \S+ .{0,60}\d:\d\d.*\n")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_QUOTED = re.compile(r"(?:> ?)+")
_PEOPLE = ("From", "To", "Cc")
_KNOWN_HEADERS = ("From", "Subject", "Date", "Content-Type")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def extract(data: bytes, limits: Limits) -> Document:
    first, *boxed = _NEXT_MESSAGE.split(data) if data.startswith(b"From ") else [data]
    if len(boxed) > 1:
        messages = (_message(_ESCAPED_FROM.sub(rb"\1", one), limits) for one in boxed)
        return blocks.as_document(block for one in messages for block in _blocks(one, 2, limits))
    message = _whole(_ESCAPED_FROM.sub(rb"\1", boxed[0]) if boxed else first, limits)
    if message.get_content_type() in _ENCRYPTED:
        raise password_protected()
    return blocks.as_document(_blocks(message, 1, limits), date=_date(message))


def saved_page(data: bytes, limits: Limits) -> Document:
    parts = list(_whole(data, limits).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise SourceError("damaged", "The file holds no web page.")
    sheets = [_text(part) for part in parts if part.get_content_type() == "text/css"]
    return page_document(_text(page), limits, sheets)


def _message(data: bytes, limits: Limits) -> EmailMessage:
    try:
        return message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    except RecursionError:
        raise too_deep(limits) from None


def _whole(data: bytes, limits: Limits) -> EmailMessage:
    message = _message(data, limits)
    if not any(name in message for name in _KNOWN_HEADERS):
        raise SourceError("damaged", "The file is not what its extension says.")
    if any("CloseBoundaryNotFound" in type(defect).__name__ for defect in message.defects):
        raise cut_off()
    return message


def _date(message: MIMEPart) -> str | None:
    sent = getattr(message["Date"], "datetime", None)
    return sent.date().isoformat() if sent else None


def _header(message: MIMEPart, name: str) -> str:
    """Old programs put bytes in a header with no word of their encoding."""
    raw = next((str(value) for key, value in message.raw_items() if key.title() == name), "")
    try:
        if not raw.isascii():
            raw = decode(raw.encode(errors="surrogateescape"))
    except SourceError:
        return ""
    return str(policy.default.header_factory("Subject", " ".join(raw.split())))


def _blocks(message: MIMEPart, level: int, limits: Limits) -> Iterator[str]:
    yield blocks.heading(_header(message, "Subject") or "(no subject)", level)
    attachments = list(message.iter_attachments())
    fields = {name: _header(message, name) for name in _PEOPLE} | {
        "Date": _date(message),
        "Attachments": ", ".join(filter(None, (part.get_filename() for part in attachments))),
    }
    yield blocks.table(_two_rows(fields))
    # Only the HTML shows what is struck through.
    if body := message.get_body(("html", "plain")):
        text = _text(body)
        is_html = body.get_content_subtype() == "html"
        yield from fragment_blocks(text, limits) if is_html else _paragraphs(text)
    for part in attachments:
        if part.get_content_type() == "message/rfc822":
            yield from _blocks(part.get_content(), level + 1, limits)
        elif part.get_content_type() == "text/plain" and not part.get_filename():
            yield from _paragraphs(_text(part))


def _two_rows(fields: dict[str, str | None]) -> list[list[str]]:
    filled = {name: value for name, value in fields.items() if value}
    return [list(filled), list(filled.values())]


def _text(part: MIMEPart) -> str:
    data = part.get_payload(decode=True)
    try:
        return decode(self_describing(data, part.get_content_charset()))  # type: ignore[arg-type]
    except SourceError:
        return ""


def _paragraphs(text: str) -> Iterator[str]:
    for part in re.split(r"(?m)^-- $", text, maxsplit=1):  # A signature is a paragraph.
        for quoted, lines in groupby(part.split("\n"), key=lambda line: line.startswith(">")):
            bare = "\n".join(_QUOTED.sub("", line, 1) if quoted else line for line in lines)
            found = map(blocks.paragraph, re.split(r"\n\s*\n", bare))
            yield from map(blocks.quotation, found) if quoted else found

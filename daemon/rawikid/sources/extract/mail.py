"""E-mail, one message or a mailbox, and web pages that were saved as a message (MHTML)."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime
from itertools import groupby
from urllib.parse import urljoin

from rawikid.settings import Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import blocks
from rawikid.sources.extract.html import page_document
from rawikid.sources.extract.html_blocks import fragment_blocks, parse_html
from rawikid.sources.extract.refusals import cut_off, misnamed, password_protected, too_deep
from rawikid.sources.text import decode, self_describing

_NEXT_MESSAGE = re.compile(rb"^From \S+ .{0,60}\d:\d\d.*\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_QUOTED = re.compile(r"(?:> ?)+")
_PEOPLE = ("From", "To", "Cc")
_KNOWN_HEADERS = ("From", "Subject", "Date", "Content-Type")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_TEXTS = ("text/html", "text/plain")
_SIGNATURES = ("pgp-signature", "pkcs7-signature", "x-pkcs7-signature")


def extract(data: bytes, limits: Limits) -> Document:
    data = data.removeprefix(b"\xef\xbb\xbf")
    boxed = [_ESCAPED_FROM.sub(rb"\1", one) for one in _NEXT_MESSAGE.split(data) if one.strip()]
    is_box = data.lstrip().startswith(b"From ")
    if is_box and len(boxed) > 1:
        return blocks.as_document(block for one in boxed for block in _boxed(one, limits))
    message = _whole(boxed[0] if is_box else data, limits)
    if message.get_param("smime-type") == "signed-data":
        said = "The text is wrapped in its signature. Open the message, and save it as text."
        raise SourceError("unsupported", said)
    if message.get_content_type() in _ENCRYPTED:
        raise password_protected()
    return blocks.as_document(_blocks(message, 1, limits), date=_date(message))


def _boxed(data: bytes, limits: Limits) -> list[str]:
    try:
        return list(_blocks(_message(data, limits), 2, limits))
    except Exception:  # One damaged message, which can raise anything, must not cost the others.
        return [blocks.heading("(a message that cannot be read)", 2)]


def saved_page(data: bytes, limits: Limits) -> Document:
    parts = list(_whole(data, limits).walk())
    pages = [part for part in parts if part.get_content_type() == "text/html"]
    if not pages:
        raise SourceError("damaged", "The file holds no web page.")
    sheets = [_text(part) for part in parts if part.get_content_type() == "text/css"]
    frames = {_header(part, "Content-Location"): part for part in pages[1:]}
    frames |= {"cid:" + _header(part, "Content-Id").strip("<>"): part for part in pages[1:]}
    return page_document(_with_frames(pages[0], frames, limits), limits, sheets)


def _with_frames(part: MIMEPart, frames: dict[str, EmailMessage], limits: Limits) -> str:
    """A page with each frame's content in its place. `frames` loses those that are shown."""
    if not frames:
        return _text(part)
    page = parse_html(re.sub(r"(?i)<(/?)frameset\b", r"<\1div", _as_iframes(_text(part))), limits)
    for frame in page.css("iframe[src]"):
        address = urljoin(_header(part, "Content-Location"), frame.attributes["src"] or "")
        if inner := frames.pop(address, None):
            body = parse_html(_with_frames(inner, frames, limits), limits).body
            frame.replace_with(body or "")
    return page.html or ""


def _as_iframes(text: str) -> str:
    return re.sub(r"(?i)<frame\b([^<>]*+)>", r"<iframe\1></iframe>", text)


def _message(data: bytes, limits: Limits) -> EmailMessage:
    try:
        return message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    except RecursionError:
        raise too_deep(limits) from None


def _whole(data: bytes, limits: Limits) -> EmailMessage:
    message = _message(data, limits)
    if not any(name in message for name in _KNOWN_HEADERS):
        raise misnamed()
    if any("CloseBoundaryNotFound" in type(defect).__name__ for defect in message.defects):
        raise cut_off()
    return message


def _date(message: MIMEPart) -> str | None:
    try:
        return parsedate_to_datetime(_header(message, "Date")).date().isoformat()
    except (ValueError, OverflowError):
        return None


def _header(message: MIMEPart, name: str) -> str:
    """Old programs put bytes in a header with no word of their encoding."""
    raw = next((str(value) for key, value in message.raw_items() if key.title() == name), "")
    try:
        raw = decode(raw.encode(errors="surrogateescape"))
    except SourceError:
        return ""
    return str(policy.default.header_factory("Subject", " ".join(raw.split())))


def _blocks(message: MIMEPart, level: int, limits: Limits) -> Iterator[str]:
    yield blocks.heading(_header(message, "Subject") or "(no subject)", level)
    parts = list(_parts(message))
    files = (part.get_filename() for part in parts if part.get_content_subtype() not in _SIGNATURES)
    fields = {name: _header(message, name) for name in _PEOPLE}
    fields |= {"Date": _date(message) or "", "Attachments": ", ".join(filter(None, files))}
    yield from (blocks.paragraph(f"{name}: {value}") for name, value in fields.items() if value)
    for part in parts:
        if part.get_content_type() in _TEXTS and not (part.is_attachment() and part.get_filename()):
            is_html = part.get_content_subtype() == "html"
            yield from fragment_blocks(_text(part), limits) if is_html else _paragraphs(part)
    for part in parts:
        if part.get_content_type() == "message/rfc822":
            yield from _blocks(part.get_content(), level + 1, limits)


def _parts(part: MIMEPart) -> Iterator[MIMEPart]:
    """The parts that a mail program shows or lists, in order."""
    inner = list(part.iter_parts()) if part.get_content_maintype() == "multipart" else [part]
    if part.get_content_type() == "multipart/alternative":
        # Only the HTML shows what is struck through.
        has_html = (one for one in inner if one.get_body(("html",)))
        inner = [next(has_html, one) for one in inner[:1]]
    for one in inner:
        yield from [one] if one is part else _parts(one)


def _text(part: MIMEPart) -> str:
    data = part.get_payload(decode=True)
    try:
        return decode(self_describing(data, part.get_content_charset()))  # type: ignore[arg-type]
    except SourceError:
        return ""


def _unflowed(text: str, drops_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next one of the same depth."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or not words or words == "-- ":
            pieces.append("\n" + ">" * depth)
        open_depth = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if drops_space and open_depth is not None else words)
    return "".join(pieces)


def _paragraphs(plain: MIMEPart) -> Iterator[str]:
    text = _text(plain)
    if str(plain.get_param("format")).lower() == "flowed":
        text = _unflowed(text, str(plain.get_param("delsp")).lower() == "yes")
    for part in re.split(r"(?m)^-- $", text, maxsplit=1):  # A signature is a paragraph.
        for quoted, lines in groupby(part.split("\n"), key=lambda line: line.startswith(">")):
            bare = "\n".join(_QUOTED.sub("", line, 1) if quoted else line for line in lines)
            found = map(blocks.paragraph, re.split(r"\n\s*\n", bare))
            yield from map(blocks.quotation, found) if quoted else found

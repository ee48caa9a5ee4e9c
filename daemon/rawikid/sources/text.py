"""Bytes to text."""

import codecs
import re
from contextlib import suppress

from rawiki.protocol.sources import Encoding
from rawikid.sources.document import SourceError
from rawikid.text.plain import unix_lines

# A short text fits the code pages of DOS and of mainframes as well as the one that it is in.
_IN_USE = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    gb18030 big5hkscs cp932 euc-jp iso-2022-jp cp949 cp874 koi8-r koi8-u cp866 iso8859-1 iso8859-2
    iso8859-5 iso8859-7 iso8859-15 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258"""
# chardet looks at the start of a file, and learns nothing from this much ASCII.
_PLAIN_BLOCKS = re.compile(rb"(?:[\x01-\x7f]{65536})*+")
# As in browsers, these names stand for the larger encodings that servers mean by them.
_MEANT = {
    "ascii": "cp1252", "iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030",
    "shift_jis": "cp932", "euc_kr": "cp949", "iso2022_jp": "iso2022_jp_ext",
}  # fmt: skip
# Their bytes are all ASCII, and so are valid UTF-8 too.
_SEVEN_BITS = ("iso2022", "utf-7", "hz")
_INTO_JAPANESE = b"\x1b$B"
_IN_TEXT = b"\b\t\n\v\f\r\x1b" + bytes(range(32, 256))
_MOST_CONTROLS = 0.025
_MOST_SEPARATORS = 16


def decode(data: bytes) -> str:
    """A file's text, with no BOM and with lines ended by `\\n`. Raises `SourceError`."""
    return decoded(data)[0]


def decoded(data: bytes) -> tuple[str, Encoding | None]:
    """The text, and the encoding that was guessed unless it is UTF-8."""
    text, encoding = _clean_utf8(data), None
    if text is None:
        encoding = _guess(data)
        text = data.decode(encoding.name, "replace")
    _refuse_junk(data if encoding is None else text.encode())
    is_utf8 = encoding is None or encoding.name.startswith("utf-8")
    return unix_lines(text.removeprefix("\ufeff")), None if is_utf8 else encoding


def encoding_of(data: bytes) -> str:
    """The codec in which `decode` reads these bytes."""
    return _guess(data).name if _clean_utf8(data) is None else "utf_8"


def self_describing(data: bytes, charset: str | None) -> bytes:
    """Bytes that read as `charset` says when that label is gone: these, or else UTF-8."""
    if not charset or data.startswith(codecs.BOM_UTF8):
        return data
    try:
        name = codecs.lookup(charset).name
        if _clean_utf8(data) is not None and not name.startswith(_SEVEN_BITS):
            return data
        text = data.decode(_MEANT.get(name, name))
        marked = codecs.BOM_UTF8 + text.removeprefix("\ufeff").encode()
        meant = decode(marked)
    except (LookupError, ValueError, SourceError):  # The label is wrong.
        return data
    with suppress(SourceError):
        guessed, encoding = decoded(data)
        if encoding and encoding.sure and guessed == meant:
            return data
    return marked


def _guess(data: bytes) -> Encoding:
    import chardet

    plain = _PLAIN_BLOCKS.match(data)
    found = chardet.detect(
        data[plain.end() if plain else 0 :],
        include_encodings=_IN_USE.split(),
        prefer_superset=True,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise _not_text()
    return Encoding(found["encoding"], found["confidence"] >= chardet.MINIMUM_THRESHOLD)


def _refuse_junk(data: bytes) -> None:
    """A tenth of all bytes are control characters. Data that is parted by them uses a few."""
    controls = data.translate(None, _IN_TEXT)
    if len(controls) > len(data) * _MOST_CONTROLS and len(set(controls)) > _MOST_SEPARATORS:
        raise _not_text()


def _not_text() -> SourceError:
    return SourceError("not_text", "This is mostly binary data, and no text.")


def _clean_utf8(data: bytes) -> str | None:
    try:
        return (
            None if b"\0" in data or (data.isascii() and _INTO_JAPANESE in data) else data.decode()
        )
    except UnicodeDecodeError:
        return None

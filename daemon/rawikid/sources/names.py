"""File names made from titles."""

import re
import unicodedata

# Of the 255 bytes that file systems allow, this leaves room for a number, a hash and an extension.
_LONGEST_NAME_BYTES = 150
_UNTITLED = "untitled"
# What a file system or a sync tool cannot hold, and what reorders text on screen.
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069'
    r"\ud800-\udfff\ufeff]"
)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_name(title: str) -> str:
    """As `source_name`, without what an Obsidian link cannot hold."""
    return source_name(re.sub(r"[#^\[\]]", " ", title))


def source_name(title: str) -> str:
    """The title as one visible, non-empty file stem, with its case and spaces kept."""
    name = " ".join(_UNSAFE.sub(" ", unicodedata.normalize("NFC", title)).split())
    name = _shortened(name.lstrip(". ~")).rstrip(". ")
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name or _UNTITLED


def slug(title: str) -> str:
    """The title's words in lower case, in any script, joined by hyphens."""
    folded = unicodedata.normalize("NFKC", title).lower()
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()
    name = _shortened("-".join(words)).rstrip("-")
    return f"{name}-1" if _WINDOWS_DEVICE.match(name) else name or _UNTITLED


def _shortened(name: str) -> str:
    return name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")

"""Small changes to plain text."""

import re
import unicodedata

# White space, and the backslashes of Markdown's escapes, do not count in a quotation.
IGNORED_SET = r"\s\\\x00-\x1f\x7f-\x9f"
_IGNORED = re.compile(f"[{IGNORED_SET}]+")
# One row of the index should fit a line or two.
SUMMARY_CHARS = 140


def blanked(text: str) -> str:
    """Spaces in place of a text, with its length and its lines."""
    return re.sub(r"[^\n]", " ", text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def well_formed(text: str) -> str:
    """The text with U+FFFD for each half of a surrogate pair, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def squeezed(text: str) -> str:
    bare = "".join(text.split())
    return bare.replace("\\", "") if bare.isprintable() else _IGNORED.sub("", bare)


def folded(name: str) -> str:
    """Equal for names that a Mac or Windows takes for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def shortened(text: str, limit: int = SUMMARY_CHARS) -> str:
    """The start of a text, cut at a space where there is one, and never inside a number."""
    if len(text) <= limit:
        return text
    head = text[:limit]
    cut = head.rfind(" ", limit * 2 // 3)
    return (head[:cut] if cut > 0 else head.rstrip("0123456789.,")).rstrip(" ,;:，、；：") + "…"

"""Reading the text in a picture, with the `ocr` extra."""

import shlex
import statistics
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from rawikid.sources.document import SourceError
from rawikid.sources.extract.layout.lines import Line, Page, PageWord

if TYPE_CHECKING:
    from PIL.Image import Image

# In pixels. The engine scales a larger picture down to this.
LONGEST_SIDE = 2000
# A box's height follows its letters and its tilt, so only one this much taller is larger print.
_LARGER_PRINT = 1.4
_SAME_LINE = 0.5
_HOW = "Scans and pictures need OCR. Install it with: "
_HOW += f"{shlex.quote(sys.executable)} -m pip install 'rawiki[ocr]'"

# Each is called when a picture has been read.
page_listeners: list[Callable[[], None]] = []


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def require() -> None:
    if not is_installed():
        raise SourceError("dependency_missing", _HOW)


def notice(unread_pages: int) -> str:
    how = "" if is_installed() else f"{_HOW} Then "
    return f"Scanned pages left unread: {unread_pages}. {how}`rawiki learn --full` reads them."


@cache
def _engine() -> Any:
    require()
    try:
        from rapidocr import RapidOCR

        return RapidOCR(params={"Global.log_level": "critical"})
    except ImportError as error:
        raise SourceError("dependency_missing", f"OCR is installed in part: {error}") from None


def picture_lines(picture: "Image", scale: float = 1.0) -> Page:
    """`scale` is the number of pixels in one unit of the page."""
    result = _engine()(picture.convert("RGB"))
    for listener in page_listeners:
        listener()
    if not result.txts:
        return []
    boxes = (result.boxes / scale).tolist()  # corners, clockwise from the top left
    heights = [(box[3][1] - box[0][1] + box[2][1] - box[1][1]) / 2 for box in boxes]
    usual = max(1.0, statistics.median(heights))
    lines: Page = []
    for box, height, text in zip(boxes, heights, result.txts, strict=True):
        if not text.strip():
            continue
        words = _words(text, box[0][0], box[1][0])
        middle = sum(y for _, y in box) / len(box)
        size = height if height > usual * _LARGER_PRINT else usual
        if lines and abs(middle - lines[-1].baseline) < usual * _SAME_LINE:
            words = tuple(sorted(lines[-1].words + words, key=lambda word: word.left))
            size = min(size, lines.pop().size)
        lines.append(Line(words, middle, size))
    return lines


def _words(text: str, left: float, right: float) -> tuple[PageWord, ...]:
    """The engine places whole lines, so each word gets its share of the width."""
    width = (right - left) / len(text)
    words, end = [], 0
    for word in text.split():
        start = text.index(word, end)
        end = start + len(word)
        words.append(PageWord(word, left + start * width, left + end * width))
    return tuple(words)

"""Reading the text in a picture, with the `ocr` extra."""

from collections.abc import Callable
from importlib.util import find_spec

page_listeners: list[Callable[[], None]] = []


def is_installed() -> bool:
    return find_spec("rapidocr") is not None

"""Pictures, by OCR. Each frame of a TIFF is a page."""

import io

import msgspec
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from rawikid.settings import Limits
from rawikid.sources.document import Document, SourceError
from rawikid.sources.extract import ocr
from rawikid.sources.extract.layout.lines import Page
from rawikid.sources.extract.layout.reflow import reflow
from rawikid.sources.extract.refusals import check_size, cut_off

_FORMATS = ["PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF"]
_BYTES_PER_PIXEL = 4


def extract(data: bytes, limits: Limits) -> Document:
    Image.MAX_IMAGE_PIXELS = None  # `unpacked_mb` is the limit.
    try:
        picture = Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        raise SourceError("damaged", "The file is no picture, or a damaged one.") from None
    frames = ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]
    pages = [_lines(frame, limits) for frame in frames]
    document = reflow(pages)
    # The largest print in a photograph or a screenshot is seldom its title.
    return msgspec.structs.replace(document, title="", pages=document.pages if pages[1:] else ())


def _lines(frame: Image.Image, limits: Limits) -> Page:
    size = frame.width * frame.height * _BYTES_PER_PIXEL
    check_size("Unpacked, the picture", size, "unpacked_mb", limits)
    try:
        upright = ImageOps.exif_transpose(frame).convert("RGBA")
    except OSError as error:
        if "truncated" in str(error).lower():
            raise cut_off() from None
        raise
    # Black text on a transparent ground would turn black on black.
    return ocr.picture_lines(
        Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    )

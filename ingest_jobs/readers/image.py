"""Reads the text in a picture, by OCR."""

import io

from PIL import Image, ImageOps, ImageSequence

from core.documents import Part, Reading
from core.errors import UnreadableError
from ingest_jobs.readers import limits, ocr
from ingest_jobs.readers.pdf import layout

_SMALL_PIXELS = 1500  # Tesseract misses text at a screen's resolution, so small pictures double.


def read(data: bytes) -> Reading:
    if not ocr.available():
        raise UnreadableError(f"It is an image. {ocr.INSTALL}")
    Image.MAX_IMAGE_PIXELS = None  # Checked below, with a message that names the limit.
    with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF"]) as image:
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        limits.check_count(pages, limits.MAX_SCANNED_PAGES, "scanned pages")
        frames = ImageSequence.Iterator(image)
        texts = layout.to_markdown(ocr.recognise(_grey(frames[n])) for n in range(pages))
    if pages == 1:
        return Reading((Part(texts[0]),))
    return Reading(tuple(Part(text, f"page {n}", n) for n, text in enumerate(texts, 1)))


def _grey(frame: Image.Image) -> Image.Image:
    limits.check_count(frame.width * frame.height, limits.MAX_PIXELS, "pixels")
    upright = ImageOps.exif_transpose(frame).convert("LA")
    grey = Image.new("L", upright.size, "white")
    grey.paste(upright.getchannel("L"), mask=upright.getchannel("A"))
    return ImageOps.scale(grey, 2) if max(grey.size) < _SMALL_PIXELS else grey

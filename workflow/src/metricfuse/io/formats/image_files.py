"""Decode one image file: whole, upright, and at a size that descriptors can use."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

from metricfuse._core.errors import InputError

# No descriptor uses finer detail, and a camera's full size would make each one slow.
_LONGEST_SIDE = 640
_SHORTEST_SIDE = 16
# Pillow knows these by name only, or hands them to another program.
_NOT_DECODED = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}
_LIGHT = 200
_WHITE_IS_ZERO, _RGB = 0, 2


@cache
def image_endings() -> frozenset[str]:
    known = Image.registered_extensions()
    return frozenset(ending for ending, name in known.items() if name in _formats())


def is_image(path: Path) -> bool:
    """By its ending, or else by its first bytes."""
    if path.suffix.lower() in image_endings():
        return True
    signed = [name for name in _formats() if Image.OPEN[name][1]]
    if path.is_file():
        with suppress(Exception), Image.open(path, formats=signed):
            return True
    return False


def count_pages(path: Path) -> int:
    """Of a TIFF stack; 1 for any other file."""
    import tifffile

    with suppress(Exception):
        if _is_tiff(path):
            with tifffile.TiffFile(path) as file:
                return len(_pages(file))
    return 1


def read_image(path: Path, *, colour: bool = False) -> np.ndarray:
    """Values from 0 to 255: grey, or with `colour` a last axis of red, green and blue."""
    picture = read_picture(path, "RGB" if colour else "L", _LONGEST_SIDE)
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    if min(picture.size) < _SHORTEST_SIDE:
        width, height = (max(side, _SHORTEST_SIDE) for side in picture.size)
        picture = picture.resize((width, height))
    return np.array(picture)


def read_picture(path: Path, mode: str, side: int) -> Image.Image:
    """A JPEG is shrunk while it is decoded, which is fast, but not below `side` pixels."""
    try:
        picture = _tiff(path) if _is_tiff(path) else _picture(path, mode, side=side)
        return _opaque(picture).convert(mode)
    except Exception as error:  # A decoder may answer a damaged file with any type.
        raise InputError(f"it is not a readable image: {error}") from None


@cache
def _formats() -> list[str]:
    Image.init()
    return [name for name in Image.ID if name not in _NOT_DECODED]


def _is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def _picture(path: Path, mode: str, page: int = 0, side: int = _LONGEST_SIDE) -> Image.Image:
    # Opened by name, a turned TIFF would be mapped into memory with the wrong width.
    with path.open("rb") as file, Image.open(file, formats=_formats()) as picture:
        if page:
            picture.seek(page)
        if picture.format == "PNG" and "RGB;16" in str(picture.tile):
            return _scaled(_by_opencv(path, 0))
        picture.draft(mode, (side, side))
        upright = ImageOps.exif_transpose(picture)
    return _scaled(np.asarray(upright)) if upright.mode.startswith(("I", "F")) else upright


def _pages(file: Any) -> list[Any]:
    """Without thumbnails and the smaller levels of a pyramid."""
    return [page for page in file.pages if not page.is_reduced] or [file.pages[0]]


def _tiff(path: Path) -> Image.Image:
    """The mean of the pages. Pillow would keep only the high byte of deep colour."""
    import tifffile

    with tifffile.TiffFile(path) as file:
        first, *_ = pages = _pages(file)
        if len({page.shape for page in pages}) > 1:
            raise ValueError("its pages differ in size")
        if first.imagewidth * first.imagelength > 2 * (Image.MAX_IMAGE_PIXELS or np.inf):
            raise ValueError("it has too many pixels")
        if first.bitspersample <= 8 and first.samplesperpixel <= 4:
            pictures = (_opaque(_picture(path, "RGB", page.index)) for page in pages)
            total = sum(np.asarray(picture.convert("RGB"), np.float32) for picture in pictures)
            return Image.fromarray(np.round(total / len(pages)).astype(np.uint8))
        # tifffile needs a further package for LZW. OpenCV does not, and turns a page itself.
        is_known = first.compression in tifffile.TIFF.DECOMPRESSORS
        arrays = (_samples(page) if is_known else _by_opencv(path, page.index) for page in pages)
        picture = _scaled(np.asarray(sum(array / len(pages) for array in arrays)))
        if is_known:
            picture.getexif()[ExifTags.Base.Orientation] = int(first.tags.valueof("Orientation", 1))
        picture = ImageOps.exif_transpose(picture)
        return ImageOps.invert(picture) if first.photometric == _WHITE_IS_ZERO else picture


def _samples(page: Any) -> np.ndarray:
    """With any channels last. Those that are not colours are averaged, as pages are."""
    if "S" not in page.axes:
        return page.asarray()
    values = np.moveaxis(page.asarray(), page.axes.index("S"), -1)
    return values[..., :3] if page.photometric == _RGB else values.mean(axis=-1)


def _by_opencv(path: Path, page: int) -> np.ndarray:
    import cv2

    content = np.fromfile(path, np.uint8)
    is_read, pages = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, range=(page, page + 1))
    if not is_read:
        raise ValueError("its compression or depth is unknown")
    return pages[0][..., 2::-1] if pages[0].ndim == 3 else pages[0]


def _scaled(values: np.ndarray) -> Image.Image:
    """Converting would clip a microscope's 16 bits to white."""
    values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    values -= min(values.min(), 0)
    return Image.fromarray((255 * values / (values.max() or 1)).round().astype(np.uint8))


def _opaque(picture: Image.Image) -> Image.Image:
    """On white. A light shape, which would vanish there, is made dark."""
    if not picture.has_transparency_data:
        return picture
    picture = picture.convert("RGBA")
    colours, alpha = picture.convert("RGB"), picture.getchannel("A")
    visible = np.asarray(colours.convert("L"))[np.asarray(alpha) > np.asarray(alpha).max() // 2]
    if 0 < visible.size < alpha.width * alpha.height and visible.min() >= _LIGHT:
        picture = Image.merge("RGBA", (*ImageOps.invert(colours).split(), alpha))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)

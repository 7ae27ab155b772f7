"""The one loader of photos and frames: by content, upright, 8 bits a sample."""

import logging
import math
import os
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, ImageCms, ImageFile, UnidentifiedImageError
from PIL import Image as Pillow

from workbench.core.arrays import Array, Image
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import brightest
from workbench.io.clips.names import frame_number, is_clip
from workbench.io.errors import FileError, unreadable
from workbench.io.folders import has_raw_suffix
from workbench.io.limits import MAX_PIXELS

pillow_heif.register_heif_opener()
# Pillow warns from 89 megapixels on; the limit here is MAX_PIXELS.
warnings.filterwarnings("ignore", category=Pillow.DecompressionBombWarning)

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
_DECODERS = ("JPEG", "PNG", "WEBP", "BMP", "PPM", "HEIF")
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# TIFF's kinds of colour, as Pillow's modes.
_TIFF_MODES = {
    **dict.fromkeys(("MINISBLACK", "MINISWHITE", "PALETTE"), "L"),
    **{"RGB": "RGB", "SEPARATED": "CMYK", "YCBCR": "YCbCr", "CIELAB": "LAB"},
}
_RAW = "is a camera's raw file; develop it to a JPEG or a TIFF first"
_TOO_LARGE = f"has more pixels than the limit of {MAX_PIXELS // 1_000_000} megapixels"

# EXIF orientation: what makes the stored pixels upright, in this order.
# (swap x and y, reverse x, reverse y)
TURNS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


def read_image(path: str | os.PathLike[str]) -> Image:
    """uint8, (rows, columns) for grey or (rows, columns, 3) for RGB, after its EXIF rotation."""
    with _opened(Path(path)) as photo:
        return _upright(photo.pixels(None), photo.orientation(True))


def read_srgb(path: Path) -> Image:
    """As `read_image`, but always RGB, and through the photo's colour profile if it has one."""
    with _opened(path) as photo:
        picture = Pillow.fromarray(photo.pixels(None))
        with suppress(OSError, ImageCms.PyCMSError):  # A photo outlives a broken profile.
            if photo.profile:
                profile = ImageCms.ImageCmsProfile(BytesIO(photo.profile))
                if profile.profile.xcolor_space == "CMYK":
                    picture = Pillow.open(path)
                picture = (
                    ImageCms.profileToProfile(picture, profile, SRGB, outputMode="RGB") or picture
                )
        return _upright(np.array(picture.convert("RGB")), photo.orientation(True))


def read_thumbnail(path: Path, side: int) -> Image:
    """As `read_image`, reduced to at most `side` pixels each way. Of a clip, its first frame."""
    if is_clip(path):
        from workbench.io.clips.decoding import first_picture

        small = Pillow.fromarray(first_picture(path))
    else:
        with _opened(path) as photo:
            small = Pillow.fromarray(_upright(photo.pixels(side), photo.orientation(True)))
    small.thumbnail((side, side))
    return np.array(small)


def image_size(path: Path, *, at_a_glance: bool = False) -> tuple[int, int]:
    """(width, height) after the EXIF rotation; `at_a_glance` misses one that follows the pixels."""
    with _opened(path) as photo:
        return photo.size[::-1] if TURNS[photo.orientation(not at_a_glance)][0] else photo.size


def exif_orientation(path: Path) -> int:
    """1 to 8, a key of `TURNS`; 1 where the pixels are stored upright."""
    with _opened(path) as photo:
        return photo.orientation(True)


def dropped_pages(path: Path) -> str | None:
    """A sentence, if the file holds more pictures than the one that is read."""
    with suppress(WorkbenchError), _opened(path) as photo:
        if (count := photo.page_count()) > 1:
            return f"Only the first of its {count:,} pages is read."
    return None


def is_image(path: Path) -> bool:
    """Whether the file starts as a photo does, whatever its name."""
    try:
        with path.open("rb") as file:
            return file.read(4) in _TIFF_STARTS or bool(Pillow.open(file, formats=_DECODERS))
    except Pillow.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False


@dataclass(frozen=True)
class _Photo:
    size: tuple[int, int]  # as stored
    orientation: Callable[[bool], int]  # whether to look past the pixels, which decodes a PNG
    pixels: Callable[[int | None], Image]  # as stored; given a side, they may be reduced to it
    page_count: Callable[[], int]
    profile: bytes | None = None  # ICC


@contextmanager
def _opened(path: Path) -> Iterator[_Photo]:
    if (number := frame_number(path)) is not None:
        yield _frame(path.parent, number)
        return
    if is_clip(path) and path.is_file():
        raise FileError(path, "is a clip, and no frame of it is named")
    try:
        # A file object keeps Pillow from mapping the file, which skips its checks.
        with path.open("rb") as file:
            if has_raw_suffix(path):
                raise WorkbenchError(_RAW)
            is_tiff = file.read(4) in _TIFF_STARTS
            file.seek(0)
            photo = _tiff_photo(file) if is_tiff else _pillow_photo(file)
            if math.prod(photo.size) > MAX_PIXELS:
                raise Pillow.DecompressionBombError
            yield photo
    except Pillow.DecompressionBombError as error:
        raise FileError(path, _TOO_LARGE) from error
    except UnidentifiedImageError as error:
        cause = "is not a JPEG, PNG, TIFF, WebP, BMP, PGM, PPM or HEIC image, or is damaged"
        raise FileError(path, cause) from error
    except WorkbenchError as error:
        raise FileError(path, error) from error
    except Exception as error:  # Decoders raise many kinds of error on damaged data.
        if isinstance(error, OSError) and error.filename:
            raise unreadable(path, error) from error
        raise FileError(path, f"the image is damaged: {str(error).strip()}") from error


def _frame(path: Path, number: int) -> _Photo:
    from workbench.io.clips.clip import open_clip

    if number >= len(clip := open_clip(path)):
        raise FileError(path, f"has no frame {number:,}: they are 0 to {len(clip) - 1:,}")
    return _Photo(clip.size, lambda _: 1, lambda _: clip[number], lambda: 1)


def _pillow_photo(file: BinaryIO) -> _Photo:
    photo = Pillow.open(file, formats=_DECODERS)
    is_deep_colour = _is_deep_colour(photo)

    def pixels(side: int | None) -> Image:
        if side:
            photo.draft(None, (side, side))
        if is_deep_colour:
            import cv2

            # Pillow keeps only the high byte of 16-bit colour: 16 levels of 12-bit data.
            file.seek(0)
            samples = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
            if samples is not None and samples.ndim == 3:
                alpha = samples[..., 3] if samples.shape[2] == 4 else None
                return _on_white(_to_8_bits(samples[..., 2::-1]), alpha)
        return _pixels(photo)

    def orientation(is_thorough: bool) -> int:
        if is_thorough and photo.format == "PNG":
            photo.load()
        # Only some versions of Pillow fall back on XMP, so the EXIF block is read by itself.
        exif, in_text = Pillow.Exif(), photo.info.get("Raw profile type exif", "").split("\n")[3:]
        with suppress(SyntaxError, ValueError, struct.error):  # A photo outlives a broken block.
            exif.load(photo.info.get("exif") or bytes.fromhex("".join(in_text)))
        return _known_turn(exif.get(ExifTags.Base.Orientation))

    return _Photo(photo.size, orientation, pixels, lambda: 1, photo.info.get("icc_profile"))


def _tiff_photo(file: BinaryIO) -> _Photo:
    import tifffile

    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    pages: Any = tifffile.TiffFile(file).pages
    # A raw file starts with a small preview, and keeps the sensor's data where no page is.
    page = next((each for each in pages if not each.is_reduced), None)
    if page is None or page.is_dng or page.photometric == tifffile.PHOTOMETRIC.CFA:
        raise WorkbenchError(_RAW if len(pages) else "the image is damaged: it has no page")

    def pixels(side: int | None) -> Image:
        if page.size > 5 * MAX_PIXELS:
            raise Pillow.DecompressionBombError
        # The axes are: separate planes, depth, rows, columns, and samples side by side.
        stack = page.asarray(squeeze=False)[:, 0]
        return _tiff_pixels(np.moveaxis(stack, 0, -1).reshape(*stack.shape[1:3], -1), page)

    def page_count() -> int:
        return sum(not each.is_reduced for each in pages)

    turn = _known_turn(page.tags.valueof("Orientation"))
    return _Photo(
        (page.imagewidth, page.imagelength), lambda _: turn, pixels, page_count, page.iccprofile
    )


def _tiff_pixels(samples: Array, page: Any) -> Image:
    """From (rows, columns, samples a pixel)."""
    kind, bits = page.photometric.name, page.bitspersample
    if kind == "YCBCR" and page.compression.name.endswith("JPEG"):
        kind = "RGB"  # its decoder has converted it
    if kind not in _TIFF_MODES:
        raise WorkbenchError(f"its colours are stored as {kind}, which is not read")
    mode = _TIFF_MODES[kind]
    count = Pillow.getmodebands(mode)
    colour, extra = samples[..., :count], samples[..., count:]
    alpha = extra[..., 0] if extra.size and page.extrasamples[:1] != (0,) else None
    if kind == "PALETTE":
        return _on_white(_to_8_bits(page.colormap.T)[colour[..., 0]], alpha)
    # Data that does not fill its bits may have been turned over at either depth.
    is_turned = kind == "MINISWHITE" and colour.dtype.kind == "u" and colour.min() >> (bits - 1)
    levels = _to_8_bits(~colour & (2**bits - 1) if is_turned else colour, min(bits, 8))
    levels = 255 - levels if kind == "MINISWHITE" and not is_turned else levels
    picture = Pillow.frombytes(mode, samples.shape[1::-1], levels.tobytes())
    return _on_white(_pixels(picture), alpha)


def _known_turn(tag: Any) -> int:
    return int(tag) if tag in TURNS else 1


def _upright(pixels: Image, orientation: int) -> Image:
    swap, reverse_x, reverse_y = TURNS[orientation]
    if swap:
        pixels = pixels.swapaxes(0, 1)
    return np.ascontiguousarray(pixels[:: -1 if reverse_y else 1, :: -1 if reverse_x else 1])


def _pixels(photo: Pillow.Image) -> Image:
    if photo.mode.startswith(("I", "F")):
        return _to_8_bits(np.asarray(photo))
    mode = "L" if photo.mode in ("1", "L", "LA") else "RGB"
    if photo.has_transparency_data:
        photo = photo.convert(f"{mode}A")
        return _on_white(np.array(photo.convert(mode)), np.asarray(photo.getchannel("A")))
    return np.array(photo if photo.mode == mode else photo.convert(mode))


def _on_white(colour: Image, alpha: Array | None) -> Image:
    if alpha is None or not alpha.any():  # Some programs leave an unused fourth channel at zero.
        return colour
    picture, mask = Pillow.fromarray(colour), Pillow.fromarray(_to_8_bits(alpha))
    white = Pillow.new(picture.mode, picture.size, "white")
    return np.array(Pillow.composite(picture, white, mask))


def _is_deep_colour(photo: ImageFile.ImageFile) -> bool:
    if photo.mode not in ("RGB", "RGBA") or not photo.tile:
        return False
    codec, _, _, arguments = photo.tile[0]
    if codec == "ppm" and isinstance(arguments, tuple):
        return bool(arguments[-1] > 255)
    return photo.format == "PNG" and ";16" in str(arguments)


def _to_8_bits(samples: Array, fewest_bits: int = 8) -> Image:
    """Whole numbers are scaled by the depth in use (8, 10, 12, ... bits), others by range."""
    if samples.dtype == np.uint8 and fewest_bits == 8:
        return samples
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(float(values.min()), 0.0), brightest(values)
    if samples.dtype.kind != "f" and low == 0:
        bits = max(fewest_bits, int(high).bit_length())
        high = 2.0 ** (bits + bits % 2 * (bits > 8)) - 1
    values -= low
    values *= 255 / ((high - low) or 1)
    return np.rint(values.clip(0, 255, out=values), out=values).astype(np.uint8)

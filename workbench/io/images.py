"""The one loader of photos: by content, upright, 8 bits a sample."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, ImageFile, UnidentifiedImageError
from PIL import Image as Pillow

from workbench.core.arrays import Array, Image
from workbench.core.errors import WorkbenchError
from workbench.io.limits import MAX_PIXELS

pillow_heif.register_heif_opener()
# Pillow warns from 89 megapixels on; the limit here is MAX_PIXELS.
warnings.filterwarnings("ignore", category=Pillow.DecompressionBombWarning)

_DECODERS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "PPM", "HEIF")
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
        return _upright_pixels(photo, Path(path))


def read_thumbnail(path: Path, side: int) -> Image:
    """As `read_image`, reduced to at most `side` pixels each way."""
    with _opened(path) as photo:
        photo.draft(None, (side, side))
        small = Pillow.fromarray(_upright_pixels(photo, path))
    small.thumbnail((side, side))
    return np.array(small)


def image_size(path: Path) -> tuple[int, int]:
    """(width, height) after the EXIF rotation."""
    with _opened(path) as photo:
        swap = TURNS[_pending_orientation(photo)][0]
        return (photo.height, photo.width) if swap else photo.size


def exif_orientation(path: Path) -> int:
    """1 to 8, a key of `TURNS`; 1 where the pixels are stored upright."""
    with _opened(path) as photo:
        return _orientation(photo)


def is_image(path: Path) -> bool:
    """Whether the file starts as a photo does, whatever its name."""
    try:
        with Pillow.open(path, formats=_DECODERS):
            return True
    except Pillow.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    try:
        # A file object keeps Pillow from mapping the file, which skips its checks and rotation.
        with path.open("rb") as file, Pillow.open(file, formats=_DECODERS) as photo:
            if photo.width * photo.height > MAX_PIXELS:
                raise Pillow.DecompressionBombError
            yield photo
    except Pillow.DecompressionBombError as error:
        raise WorkbenchError(f"{path}: {_TOO_LARGE}") from error
    except UnidentifiedImageError as error:
        raise WorkbenchError(
            f"{path}: is not a JPEG, PNG, TIFF, WebP, BMP, PGM, PPM or HEIC image, or is damaged"
        ) from error
    except Exception as error:  # Decoders raise many kinds of error on damaged data.
        if isinstance(error, OSError) and error.filename:
            raise WorkbenchError(f"{path}: cannot be read: {error.strerror}") from error
        raise WorkbenchError(f"{path}: the image is damaged: {str(error).strip()}") from error


def _orientation(photo: Pillow.Image) -> int:
    value = photo.getexif().get(ExifTags.Base.Orientation)
    return int(value) if value in TURNS else 1


def _pending_orientation(photo: Pillow.Image) -> int:
    """TIFF decoders turn the pixels themselves."""
    return 1 if photo.format == "TIFF" else _orientation(photo)


def _upright_pixels(photo: ImageFile.ImageFile, path: Path) -> Image:
    pixels = _deep_colour(photo, path) if _is_deep_colour(photo) else _pixels(photo)
    swap, reverse_x, reverse_y = TURNS[_pending_orientation(photo)]
    if swap:
        pixels = pixels.swapaxes(0, 1)
    return np.ascontiguousarray(pixels[:: -1 if reverse_y else 1, :: -1 if reverse_x else 1])


def _pixels(photo: Pillow.Image) -> Image:
    if photo.mode.startswith(("I", "F")):
        return _to_8_bits(np.asarray(photo))
    mode = "L" if photo.mode in ("1", "L", "LA") else "RGB"
    if photo.has_transparency_data:
        return _on_white(photo.convert(f"{mode}A"))
    return np.array(photo if photo.mode == mode else photo.convert(mode))


def _on_white(photo: Pillow.Image) -> Image:
    colour, alpha = photo.convert(photo.mode[:-1]), photo.getchannel("A")
    if alpha.getbbox() is None:  # Some programs leave an unused fourth channel at zero.
        return np.array(colour)
    return np.array(Pillow.composite(colour, Pillow.new(colour.mode, photo.size, "white"), alpha))


def _is_deep_colour(photo: ImageFile.ImageFile) -> bool:
    if photo.mode not in ("RGB", "RGBA") or not photo.tile:
        return False
    tile = photo.tile[0]
    if tile.codec_name == "ppm" and isinstance(tile.args, tuple):
        return bool(tile.args[-1] > 255)
    return photo.format in ("PNG", "TIFF") and ";16" in str(tile.args)


def _deep_colour(photo: Pillow.Image, path: Path) -> Image:
    """Pillow keeps only the high byte of 16-bit colour, which leaves 16 levels of 12-bit data."""
    import cv2

    samples = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None or samples.ndim != 3:
        return _pixels(photo)
    colour = _to_8_bits(samples[..., 2::-1])
    if samples.shape[2] == 3:
        return colour
    return _on_white(Pillow.fromarray(np.dstack([colour, _to_8_bits(samples[..., 3])])))


def _to_8_bits(samples: Array) -> Image:
    """Whole numbers are scaled by the depth in use (8, 10, 12, ... bits), others by range."""
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(float(values.min()), 0.0), float(values.max())
    if samples.dtype.kind != "f" and low == 0:
        bits = max(8, int(high).bit_length())
        high = 2.0 ** (bits + bits % 2) - 1
    values -= low
    values *= 255 / ((high - low) or 1)
    return np.rint(values, out=values).astype(np.uint8)

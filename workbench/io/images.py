"""The one loader of photos and frames: by content, upright, 8 bits a sample."""

import logging
import math
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, UnidentifiedImageError
from PIL import Image as Pillow

from workbench.core.arrays import Image
from workbench.core.errors import WorkbenchError
from workbench.core.pyramid import Pyramid
from workbench.io.clips.names import CLIP_KINDS, frame_number, is_clip
from workbench.io.errors import FileError, unreadable
from workbench.io.files import as_written
from workbench.io.folders import has_raw_suffix
from workbench.io.limits import MAX_PIXELS
from workbench.io.pixels.colours import ColourSpace
from workbench.io.pixels.exif import exif_of, exif_of_tiff, exif_space
from workbench.io.pixels.pillow import pillow_colours, pillow_samples
from workbench.io.pixels.placing import Turn
from workbench.io.pixels.samples import Colours, Samples
from workbench.io.pixels.tiff import tiff_samples

pillow_heif.register_heif_opener()
# Pillow warns from 89 megapixels on; the limit here is MAX_PIXELS.
warnings.filterwarnings("ignore", category=Pillow.DecompressionBombWarning)

_DECODERS = ("JPEG", "PNG", "WEBP", "BMP", "PPM", "HEIF")
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_RAW = "is a camera's raw file; develop it to a JPEG or a TIFF first"
_TOO_LARGE = f"has more pixels than the limit of {MAX_PIXELS // 1_000_000} megapixels"
_NO_IMAGE = (
    "is not a JPEG, PNG, TIFF, WebP, BMP, PGM, PPM or HEIC image, or is damaged; "
    f"a clip is read if its name ends as that of an {CLIP_KINDS} file does"
)

# By EXIF orientation.
TURNS = {
    1: Turn(False, False, False),
    2: Turn(False, True, False),
    3: Turn(False, True, True),
    4: Turn(False, False, True),
    5: Turn(True, False, False),
    6: Turn(True, True, False),
    7: Turn(True, True, True),
    8: Turn(True, False, True),
}


def read_image(path: str | os.PathLike[str]) -> Image:
    """Read a photo as it is shown, after its EXIF rotation.

    Parameters
    ----------
    path : str or path
        A photo, or the path that labels give for a frame of a clip.

    Returns
    -------
    image : (rows, columns) or (rows, columns, 3) array of uint8
        Grey or RGB. The point (x, y) is the centre of `image[y, x]`.
    """
    with _opened(Path(path)) as photo:
        return photo.picture(None)


def read_pyramid(path: Path) -> Pyramid:
    """It knows its path, by which the photo's response maps are found."""
    return Pyramid(read_image(path), path)


def read_srgb(path: Path) -> Image:
    """As `read_image`, but always RGB, and converted from the colours that the photo states."""
    with _opened(path) as photo:
        samples = photo.samples(None)
        return photo.upright(samples.in_srgb(photo.colours() or exif_space(photo.exif())))


def read_thumbnail(path: Path, side: int) -> Image:
    """As `read_image`, reduced to at most `side` pixels each way. Of a clip, its first frame."""
    if is_clip(path):
        from workbench.io.clips.view import first_picture

        small = Pillow.fromarray(first_picture(path))
    else:
        with _opened(path) as photo:
            small = Pillow.fromarray(photo.picture(side))
    small.thumbnail((side, side))
    return np.array(small)


def image_size(path: Path, *, at_a_glance: bool = False) -> tuple[int, int]:
    """(width, height) after the EXIF rotation; `at_a_glance` misses one that follows the pixels."""
    with _opened(path) as photo:
        return TURNS[photo.orientation(not at_a_glance)].size(photo.size)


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
    samples: Callable[[int | None], Samples]  # given a side, they may be reduced to it
    page_count: Callable[[], int] = lambda: 1
    colours: Callable[[], Colours] = lambda: None
    exif: Callable[[], Pillow.Exif] = Pillow.Exif

    def picture(self, side: int | None) -> Image:
        """Other colours look near enough as they are stored, but HDR is grey and flat."""
        samples, colours = self.samples(side), self.colours()
        is_hdr = isinstance(colours, ColourSpace) and colours.is_hdr
        return self.upright(samples.in_srgb(colours) if is_hdr else samples.by_range())

    def upright(self, pixels: Image) -> Image:
        return TURNS[self.orientation(True)].upright(pixels)


@contextmanager
def _opened(path: Path) -> Iterator[_Photo]:
    if (number := frame_number(path)) is not None:
        yield _frame(path.parent, number)
        return
    if is_clip(path) and path.is_file():
        raise FileError(path, "is a clip, and no frame of it is named")
    try:
        # A file object keeps Pillow from mapping the file, which skips its checks.
        with as_written(path).open("rb") as file:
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
        raise FileError(path, _NO_IMAGE) from error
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
    return _Photo(clip.size, lambda _: 1, lambda _: Samples(clip[number], "RGB"))


def _pillow_photo(file: BinaryIO) -> _Photo:
    photo = Pillow.open(file, formats=_DECODERS)
    samples = pillow_samples(photo, file)

    def orientation(is_thorough: bool) -> int:
        if is_thorough and photo.format == "PNG":
            photo.load()
        return _known_turn(exif_of(photo).get(ExifTags.Base.Orientation))

    return _Photo(
        photo.size,
        orientation,
        samples,
        colours=lambda: pillow_colours(photo, file),
        exif=lambda: exif_of(photo),
    )


def _tiff_photo(file: BinaryIO) -> _Photo:
    import tifffile

    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    pages: Any = tifffile.TiffFile(file).pages
    # A raw file starts with a small preview, and keeps the sensor's data where no page is.
    page = next((each for each in pages if not each.is_reduced), None)
    if page is None or page.is_dng or page.photometric == tifffile.PHOTOMETRIC.CFA:
        raise WorkbenchError(_RAW if len(pages) else "the image is damaged: it has no page")

    def samples(side: int | None) -> Samples:
        if page.size > 5 * MAX_PIXELS:
            raise Pillow.DecompressionBombError
        return tiff_samples(page)

    def page_count() -> int:
        return sum(not each.is_reduced for each in pages)

    size, turn = (page.imagewidth, page.imagelength), _known_turn(page.tags.valueof("Orientation"))
    return _Photo(
        size,
        lambda _: turn,
        samples,
        page_count,
        lambda: page.iccprofile,
        lambda: exif_of_tiff(file),
    )


def _known_turn(tag: Any) -> int:
    return int(tag) if tag in TURNS else 1

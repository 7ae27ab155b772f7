"""What EXIF says of a photo's pixels. A photo outlives a broken block."""

import struct
from contextlib import suppress
from typing import BinaryIO

from PIL.ExifTags import IFD, Base, Interop
from PIL.Image import Exif, Image

from workbench.io.pixels.colours import ADOBE_RGB, ColourSpace

_BROKEN = (SyntaxError, ValueError, struct.error, TypeError, KeyError, OSError, OverflowError)


def exif_of(photo: Image) -> Exif:
    """Only some versions of Pillow fall back on XMP, so the EXIF block is read by itself."""
    exif, in_text = Exif(), photo.info.get("Raw profile type exif", "").split("\n")[3:]
    with suppress(*_BROKEN):
        exif.load(photo.info.get("exif") or bytes.fromhex("".join(in_text)))
    return exif


def exif_of_tiff(file: BinaryIO) -> Exif:
    exif = Exif()
    with suppress(*_BROKEN):
        file.seek(0)
        exif.load_from_fp(file)
    return exif


def exif_space(exif: Exif) -> ColourSpace | None:
    """Cameras mark Adobe RGB as uncalibrated with the index R03, and a few by a code of 2."""
    with suppress(*_BROKEN):
        code = exif.get_ifd(IFD.Exif).get(Base.ColorSpace)
        if code == 1:
            return ColourSpace()
        if code == 2 or exif.get_ifd(IFD.Interop).get(Interop.InteropIndex) == "R03":
            return ADOBE_RGB
    return None

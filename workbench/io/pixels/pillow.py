"""The samples and colours of a photo that Pillow has opened."""

import os
from collections.abc import Callable
from typing import BinaryIO

import numpy as np
import pillow_heif
from PIL import Image as Pillow
from PIL.ImageFile import ImageFile

from workbench.core.arrays import Array
from workbench.io.pixels.colours import ColourSpace
from workbench.io.pixels.samples import Colours, Samples


def pillow_samples(photo: ImageFile, file: BinaryIO) -> Callable[[int | None], Samples]:
    """What decodes them. Given a side, it may reduce them to that."""
    is_deep = _is_deep_colour(photo)  # Pillow forgets this once it has loaded the photo.

    def samples(side: int | None) -> Samples:
        if side:
            photo.draft(None, (side, side))
        return (is_deep and _deep_colour(photo, file)) or _loaded(photo)

    return samples


def _loaded(photo: Pillow.Image) -> Samples:
    if photo.mode.startswith(("I", "F")):
        values = np.asarray(photo, None if photo.mode == "F" else np.uint16)
        return Samples(values[..., None], "L")
    mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(photo.mode, "RGB")
    if photo.has_transparency_data:
        bands = np.array(photo.convert(f"{mode}A"))
        return Samples(bands[..., :-1], mode, bands[..., -1])
    return Samples(
        np.atleast_3d(np.array(photo if photo.mode == mode else photo.convert(mode))), mode
    )


def _is_deep_colour(photo: ImageFile) -> bool:
    """Pillow would keep only its high byte: 16 levels of 12-bit data, and bands in HDR."""
    if photo.mode not in ("RGB", "RGBA"):
        return False
    if photo.format == "HEIF":
        space = _nclx_space(photo)
        return bool(space and space.is_hdr and photo.info["bit_depth"] > 8)
    codec, _, _, arguments = photo.tile[0] if photo.tile else ("", None, 0, None)
    if codec == "ppm" and isinstance(arguments, tuple):
        return bool(arguments[-1] > 255)
    return photo.format == "PNG" and ";16" in str(arguments)


def _deep_colour(photo: ImageFile, file: BinaryIO) -> Samples | None:
    file.seek(0)
    bands: Array | None
    if photo.format == "HEIF":
        bands = np.array(pillow_heif.open_heif(file, convert_hdr_to_8bit=False, bgr_mode=True))
    else:
        import cv2

        bands = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if bands is None or bands.ndim != 3:
        return None
    return Samples(bands[..., 2::-1], "RGB", bands[..., 3] if bands.shape[2] == 4 else None)


def pillow_colours(photo: ImageFile, file: BinaryIO) -> Colours:
    """Of several statements, the one that counts by the file's standard."""
    info = photo.info
    if photo.format == "PNG" and len(codes := _png_chunk(file, b"cICP")) == 4:
        return ColourSpace.coded(*codes[:2])
    if profile := info.get("icc_profile"):
        return bytes(profile)
    if space := _nclx_space(photo):
        return space
    if "srgb" in info:
        return ColourSpace()
    if "gamma" in info or "chromaticity" in info:
        gamma = info.get("gamma")
        return ColourSpace.measured(info.get("chromaticity"), gamma and 1 / gamma)
    return None


def _nclx_space(photo: ImageFile) -> ColourSpace | None:
    if nclx := photo.info.get("nclx_profile"):
        return ColourSpace.coded(nclx["color_primaries"], nclx["transfer_characteristics"])
    return None


def _png_chunk(file: BinaryIO, wanted: bytes) -> bytes:
    """One that stands before the pixels, and that Pillow passes over."""
    file.seek(8)
    while len(header := file.read(8)) == 8 and header[4:] != b"IDAT":
        length = int.from_bytes(header[:4])
        if header[4:] == wanted:
            return file.read(length)
        file.seek(length + 4, os.SEEK_CUR)
    return b""

"""Resampling photos into pictures of our own, and writing those."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL.PngImagePlugin import PngInfo

from workbench.core.arrays import Floats, Image
from workbench.core.labels import Face
from workbench.core.scale import Scale, with_scale
from workbench.core.shape.geometry import Similarity
from workbench.io.files import atomic_write
from workbench.io.pixels.samples import SRGB

Colour = tuple[int, ...]
FADE = 0.02  # of a photo's longer side
# Marks the pictures that a later run may replace.
CROP, STIMULUS = "Landmark Workbench crop", "Landmark Workbench picture"
FRAME = "Landmark Workbench frame"


@dataclass(frozen=True, eq=False)
class Reduced:
    """A photo, shrunk beforehand so that sampling it cannot alias."""

    pixels: Image
    size: tuple[int, int]  # the photo's own width and height
    background: Colour | None  # None: past its edge lies its mirror image

    @staticmethod
    def of(photo: Image, scale: float = 1.0) -> "Reduced":
        rows, columns = photo.shape[:2]
        edges = np.concatenate([photo[0], photo[-1], photo[:, 0], photo[:, -1]])
        background = tuple(np.median(edges.reshape(len(edges), -1), axis=0).astype(int).tolist())
        if scale < 0.99:
            size = max(round(columns * scale), 1), max(round(rows * scale), 1)
            lanczos = Pillow.Resampling.LANCZOS
            photo = np.asarray(Pillow.fromarray(photo).resize(size, lanczos, reducing_gap=4))
        return Reduced(photo, (columns, rows), background)

    def sampled(self, x: Floats, y: Floats, fill: Colour | None = None) -> Image:
        """At positions in the photo. Past its edge is `fill`, or else a fade to its background."""
        import cv2

        beyond = np.maximum(
            np.maximum(-x, x + 1 - self.size[0]), np.maximum(-y, y + 1 - self.size[1])
        )
        x, y = (
            (each + 0.5) * np.float32(own / whole) - 0.5
            for each, own, whole in zip((x, y), self.pixels.shape[1::-1], self.size, strict=True)
        )
        border = cv2.BORDER_REPLICATE if self.background else cv2.BORDER_REFLECT
        pixels = np.asarray(
            cv2.remap(self.pixels, x, y, cv2.INTER_CUBIC, borderMode=border), np.uint8
        )
        if self.background and (outside := beyond > 0.5).any():
            share = 1 if fill else np.minimum(beyond[outside] / (FADE * max(self.size)), 1)[:, None]
            edge = pixels[outside].reshape(outside.sum(), -1)
            faded = edge + share * np.subtract(fill or self.background, edge, dtype=np.float32)
            pixels[outside] = np.rint(faded).reshape(-1, *pixels.shape[2:])
        return pixels


def pixel_grid(columns: int, rows: int) -> tuple[Floats, Floats]:
    """A row of x and a column of y."""
    return np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]


def in_picture(face: Face, to_picture: Similarity) -> Face:
    """Lengths in pixels grow with the picture, and what a pixel spans shrinks."""
    scale, factor = Scale.of(face), to_picture.scale
    return replace(
        with_scale(face, scale and scale.enlarged(factor)),
        moment=None,
        points=to_picture(face.points),
        anchors=None if face.anchors is None else to_picture(face.anchors),
        uncertainty=None if face.uncertainty is None else face.uncertainty * factor,
    )


def maker_of(path: Path) -> str:
    """CROP, STIMULUS or FRAME for a picture of ours."""
    try:
        with Pillow.open(path, formats=["PNG", "GIF"]) as picture:
            return str(picture.info.get("Software") or picture.info.get("comment", b"").decode())
    except (OSError, ValueError, Pillow.DecompressionBombError):
        return ""


def save_picture(pixels: Image, path: Path, maker: str) -> None:
    """As a PNG, with nothing of its source but the pixels."""
    info = PngInfo()
    info.add_text("Software", maker)
    profile = SRGB.tobytes() if maker == STIMULUS and pixels.shape[2:] >= (3,) else None
    with atomic_write(path) as file:
        Pillow.fromarray(pixels).save(
            file, "PNG", pnginfo=info, icc_profile=profile, compress_level=3
        )


def save_animation(frames: Iterable[Image], path: Path, milliseconds: int) -> None:
    first, *rest = map(Pillow.fromarray, frames)
    with atomic_write(path) as file:
        first.save(
            file,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=milliseconds,
            loop=0,
            disposal=2,
            comment=STIMULUS,
        )

"""Clips with known truth: labelled photos moved along known paths."""

from collections.abc import Iterable
from pathlib import Path

import av
import cv2
import numpy as np

from workbench.core.shape.geometry import Similarity, radius

SIZE = (480, 270)


def write_clip(
    path: Path, pictures: Iterable[np.ndarray], codec: str = "libx264", rate: int = 25, **options
) -> Path:
    with av.open(str(path), "w") as clip:
        stream = clip.add_stream(codec, rate, options=options)
        encoder = stream.codec_context
        for number, picture in enumerate(pictures):
            if not number:
                encoder.height, encoder.width = picture.shape[:2]
                encoder.pix_fmt = "rgb8" if codec == "gif" else "yuv420p"
            clip.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        clip.mux(stream.encode())
    return path


def scene(heads, places, size: float = 30):
    """(photo, points) at (x, y, turn) each, or None, the last in front. Gives their points too."""
    picture, truths = np.full((*SIZE[::-1], 3), 110, np.float32), []
    for (photo, points), place in zip(heads, places, strict=True):
        if place is None:
            truths.append(None)
            continue
        centred = Similarity(1 + 0j, -complex(*points.mean(axis=0)))
        move = centred.then(
            Similarity(size / radius(points) * np.exp(1j * place[2]), complex(*place[:2]))
        )
        sharp = cv2.GaussianBlur(photo, (0, 0), max(0.4 / move.scale, 0.1))
        head = cv2.warpAffine(sharp, move.matrix, SIZE, borderMode=cv2.BORDER_REPLICATE)
        x, y = np.meshgrid(*(np.arange(side) - at for side, at in zip(SIZE, place, strict=False)))
        alpha = (8 * (1 - np.hypot(x / 1.9, (y + 0.3 * size) / 2.5) / size)).clip(0, 1)[..., None]
        picture += alpha * (head.reshape(*picture.shape[:2], -1) - picture)
        truths.append(move(points))
    return picture.astype(np.uint8), truths


def crossing(heads, count: int = 70, absent=range(52, 62), apart: float = 110):
    """Two heads change sides, `apart` pixels above each other; the first is absent for a while."""
    for frame in range(count):
        x, turn = 80 + 320 * min(frame / 50, 1), 0.2 * np.sin(frame / 9)
        first = None if frame in absent else (x, 140 - apart / 2, turn)
        yield scene(heads, [first, (480 - x, 140 + apart / 2, -turn)])

"""A copy of a clip with the points drawn on it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL.ImageColor import getrgb

from workbench.core.arrays import Image
from workbench.core.labels import Face, LabelSet
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import radius
from workbench.io.clips.encoding import encode_clip
from workbench.io.clips.names import file_of, frame_number
from workbench.io.errors import RequestError
from workbench.io.files import atomic_write, make_folder
from workbench.io.images import read_srgb
from workbench.io.project.records import ImageFile
from workbench.video.reel import Reel

MAKER = "Landmark Workbench clip with points"
COLOURS = ("#3ee6f0", "#ffb02e", "#ff6ad5", "#9dff5c", "#b79cff", "#ff6b5e")
FRACTION_BITS = 4


def reel_of(labels: LabelSet) -> Reel:
    """The one clip, or the one sequence, that labels are of."""
    timed = sorted({(face.moment.frame, path) for path, face in labels.faces() if face.moment})
    clips = {file_of(path) for _, path in timed if frame_number(path) is not None}
    if len(clips) > 1 or not timed or (not clips and len(dict(timed)) < len(timed)):
        raise RequestError(
            "the labels must be those of one clip or sequence; in the window, open the one "
            "that you mean"
        )
    paths = list(clips) or [path for _, path in timed]
    return Reel(tuple(range(1, len(paths) + 1)), tuple(ImageFile(str(path)) for path in paths))


def _draw(picture: Image, face: Face, scheme: Scheme, colour: Sequence[int]) -> None:
    known = ~face.missing
    if not known.any():
        return
    size = max(radius(face.points[known]) / 45, 1)
    spots = np.rint(np.nan_to_num(face.points) * 2**FRACTION_BITS).astype(np.int32)
    lines = [spots[[i for i in line if known[i]]] for line in scheme.contours.values()]
    cv2.polylines(
        picture,
        [each for each in lines if len(each)],
        False,
        colour,
        round(size / 2) or 1,
        cv2.LINE_AA,
        FRACTION_BITS,
    )
    for spot in spots[known].tolist():
        cv2.circle(
            picture, spot, round(size * 2**FRACTION_BITS), colour, -1, cv2.LINE_AA, FRACTION_BITS
        )


def write_clip_with_points(
    reel: Reel,
    labels: LabelSet,
    path: Path,
    progress: Callable[[float], None] = lambda share: None,
) -> int:
    """As H.264 without sound, each frame at its own time. Returns how many there are."""
    if path.suffix.lower() != ".mp4":
        raise RequestError(f"{path}: the clip is written as MP4, so the name must end in .mp4")
    found, count = {image.path: image.faces for image in labels.images}, reel.count()
    colours: dict[str, Sequence[int]] = defaultdict(
        lambda: getrgb(COLOURS[len(colours) % len(COLOURS)])
    )

    def pictures() -> Iterator[Image]:
        for number in range(count):
            progress(number / count)
            picture = read_srgb(reel.path(number))
            for face in found.get(reel.path(number), ()):
                _draw(picture, face, labels.scheme, colours[face.track])
            yield picture

    make_folder(path.parent)
    with atomic_write(path) as file:
        encode_clip(file, pictures(), reel.times(), MAKER)
    return count

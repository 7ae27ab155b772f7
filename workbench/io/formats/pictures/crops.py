"""Aligned crops: a square picture of each face with its anchors level, and a table of points."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, LabelledImage, LabelSet
from workbench.core.scheme import Scheme
from workbench.core.shape.geometry import Similarity, to_pairs
from workbench.io.errors import RequestError
from workbench.io.formats.base import Export, Plan
from workbench.io.formats.tables import table
from workbench.io.images import read_image
from workbench.io.pictures import CROP, Reduced, in_picture, maker_of, pixel_grid, save_picture
from workbench.io.text import count_note, write_text

SIDES = range(16, 4097)
TABLE_NAME = "crops.csv"
# Where a face's anchors go, as x + iy in shares of the side.
_EYES = (0.375 + 0.42j, 0.625 + 0.42j)
_MARGIN = 0.1


def plan(labels: LabelSet, export: Export) -> Plan:
    if export.crop_side not in SIDES:
        raise RequestError(f"a crop's side must be {SIDES[0]} to {SIDES[-1]} pixels")
    scheme = _with_anchors(labels)
    faces = [(photo, face) for photo, face in labels.faces() if _can_align(face, scheme)]
    if not faces:
        raise WorkbenchError(f"{export.path}: no face has the two anchors to align it by")
    targets = _targets([face for _, face in faces], scheme) * export.crop_side - (0.5 + 0.5j)
    read = lru_cache(maxsize=1)(read_image)
    written: list[LabelledImage] = []

    def write_crop(photo: Path, face: Face, path: Path) -> None:
        try:
            image = read(photo)
        except WorkbenchError as error:
            export.on_error(error)
            return
        to_crop = Similarity.between(face.anchors_in(scheme), to_pairs(targets))
        places = to_crop.inverse.move(*pixel_grid(export.crop_side, export.crop_side))
        save_picture(Reduced.of(image, to_crop.scale).sampled(*places), path, CROP)
        written.append(LabelledImage(path, (in_picture(face, to_crop),)))

    def write_table(path: Path) -> None:
        write_text(path, table.render(LabelSet(labels.scheme, tuple(written)), path))

    result, counts = Plan(), dict[str, int]()
    for photo, face in faces:
        place = counts[photo.stem.casefold()] = counts.get(photo.stem.casefold(), 0) + 1
        result.files[export.path / f"{photo.stem}_{place}.png"] = partial(write_crop, photo, face)
    earlier = set(filter(is_crop, export.path.glob("*.png")))
    result.stale = sorted(earlier - result.files.keys() - {photo for photo, _ in faces})
    result.files[export.path / TABLE_NAME] = write_table
    return result


def caveats(labels: LabelSet) -> list[str]:
    scheme = _with_anchors(labels)
    count = sum(not _can_align(face, scheme) for _, face in labels.faces())
    return count_note("Faces without both anchors are left out", count, "face")


def is_crop(path: Path) -> bool:
    return maker_of(path) == CROP


def _with_anchors(labels: LabelSet) -> Scheme:
    """A scheme without anchors is aligned by the two points that lie farthest apart."""
    faces = (face for _, face in labels.faces() if (~face.missing).sum() > 1)
    face = None if labels.scheme.has_anchors else next(faces, None)
    if face is None:
        return labels.scheme
    points = face.points @ [1, 1j]
    distances = np.abs(points[:, None] - points)
    np.fill_diagonal(distances, -1)
    ends = divmod(int(np.nanargmax(distances)), len(points))
    left, right = sorted(ends, key=lambda index: points[index].real)
    return replace(labels.scheme, anchors=((left,), (right,)), face=False)


def _can_align(face: Face, scheme: Scheme) -> bool:
    left, right = face.anchors_in(scheme)
    return bool(np.linalg.norm(right - left) >= 1)


def _targets(faces: list[Face], scheme: Scheme) -> Array:
    """Faces share one frame across exports; other objects get the frame that holds them all."""
    if scheme.face:
        return np.array(_EYES)
    aligned = [np.array([0, 1 + 0j])]
    for face in faces:
        left, right = face.anchors_in(scheme) @ [1, 1j]
        aligned.append((face.points[~face.missing] @ [1, 1j] - left) / (right - left))
    points = np.concatenate(aligned)
    low = complex(points.real.min(), points.imag.min())
    high = complex(points.real.max(), points.imag.max())
    scale = (1 - 2 * _MARGIN) / max((high - low).real, (high - low).imag)
    return np.asarray((aligned[0] - (low + high) / 2) * scale + (0.5 + 0.5j))

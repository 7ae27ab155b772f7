"""All that a time series needs of some frames' faces, without their points."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from workbench.analysis.known_distance import scales_of
from workbench.analysis.measures import MOST_TURN_UNDONE, take_all
from workbench.analysis.series.sides import SIDES, FaceParts
from workbench.core.arrays import Floats, Ints
from workbench.core.face_arrays import FaceArrays
from workbench.core.head.pose import Poses
from workbench.core.marks import MARK_KEYS
from workbench.core.measure import Measure
from workbench.core.scheme import Scheme
from workbench.io.heads import poses_of

CONFIDENCE = "confidence"


class Readings:
    """Each array has a row for each face."""

    def __init__(
        self, scheme: Scheme, measures: Mapping[str, Measure], frames: Ints, faces: FaceArrays
    ) -> None:
        self.scheme, self.measures, self.frames = scheme, measures, frames
        self.confidence, self.approved = faces.confidence, faces.approved
        self.corrected, self.checked = faces.corrected, faces.checked
        self.carried = faces.pinned.any(axis=1)
        self.is_blank = np.isnan(faces.points[..., 0]).all(axis=1)
        self.tracks = _rows_of_tracks(faces)
        self.marks = {key: _marks(faces, key) for key in MARK_KEYS}  # each by row

        poses = poses_of(scheme, faces.points)
        self.turns = poses.turns if poses else np.full(len(frames), np.nan)
        scales = scales_of(faces.extras, scheme, faces.points, poses)
        self.units = np.array([scale.unit for scale in scales], str)
        per_pixel = np.array([scale.per_pixel for scale in scales])
        poses = poses and poses.scaled(per_pixel)
        points = poses.points if poses else faces.points * per_pixel[:, None, None]
        self.values = take_all(scheme, measures, points, faces.hidden, poses=poses)
        self.values.setdefault(CONFIDENCE, faces.confidence)

        parts, unseen = (
            FaceParts(scheme, measures),
            faces.hidden | (poses.hidden if poses else False),
        )
        seen = np.where(unseen[..., None], np.nan, points)
        self.openness = {side: parts.openness(side, seen) for side in SIDES if parts.has_eyes}
        front = _from_the_front(seen, poses) if poses else seen
        self.places = {
            name: parts.place(name, front) for name in parts.movements if name not in measures
        }


def _rows_of_tracks(faces: FaceArrays) -> dict[str, Ints]:
    rows = defaultdict(list)
    for row, track in enumerate(faces.tracks):
        rows[track].append(row)
    return {track: np.array(each) for track, each in rows.items()}


def _marks(faces: FaceArrays, key: str) -> dict[int, str]:
    return {row: each[key].strip().lower() for row, each in enumerate(faces.extras) if key in each}


def _from_the_front(seen: Floats, poses: Poses) -> Floats:
    """So that a turn of the head is no movement of the face."""
    is_lost = np.isnan(seen) | ~(poses.turns <= MOST_TURN_UNDONE)[:, None, None]
    return np.where(is_lost, np.nan, poses.frontal)

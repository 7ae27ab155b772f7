"""Carrying a correction from one frame to its neighbours, by the image's own motion."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

import numpy as np

from workbench.batch import faces
from workbench.core.arrays import Floats, Mask
from workbench.core.errors import WorkbenchError
from workbench.core.labels import Face, Source, Status
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.video.flow import STILL, Patch

REACH = 120  # frames to each side; the pin fades over the last third of them
# Of a point's surroundings: up to the first it is carried in full, and at the second it stops for
# good. A blink gives 0.15 to 0.8, and an eye that stays open up to 0.04.
ALIKE, UNLIKE = 0.04, 0.07
AGREED = 0.01  # radii: a point so near to the carried pin needs no mending
PATIENCE = 8  # frames on end without need, after which carrying stops


def corrected(face: Face) -> Mask:
    """Points that no carried pin may move."""
    return np.asarray((face.sources != Source.MODEL) | (face.status is Status.APPROVED))


def carried_pins(face: Face) -> Mask:
    """They are the model's points still, but a refit leaves them."""
    return np.asarray(face.pinned & (face.sources == Source.MODEL))


def new_pins(before: Face, after: Face) -> Mask:
    is_moved = ~before.pinned | carried_pins(before) | (before.points != after.points).any(axis=1)
    return np.asarray(after.pinned & (after.sources == Source.PERSON) & is_moved)


def carry(
    origin: int,
    before: Face,
    after: Face,
    track: Mapping[int, Face],
    read: Callable[[int], Pyramid],
) -> Iterator[tuple[int, Face]]:
    """The faces of a track, by frame, that an edit at `origin` mends.

    Each point goes only as far as the frames look like that one around it.
    """
    known = ~after.missing
    pins = new_pins(before, after)[known]
    start = Patch.of(read(origin), after.points[known])
    for way in (1, -1):
        frames = _onward(origin, way, track)
        # A pin gives way to the next correction of its point, and ends there.
        stops = np.array(
            [*(corrected(track[frame])[known] for frame in frames), np.zeros_like(pins)]
        )
        ends = np.where(stops.any(axis=0), stops.argmax(axis=0) + 1, np.inf)
        last, step, idle = start, STILL, np.where(pins, 0, PATIENCE)
        is_alike = np.ones_like(pins)
        for apart, frame in enumerate(frames, 1):
            if not (alive := is_alike & (idle < PATIENCE) & (apart < ends)).any():
                break
            try:
                photo = read(frame)
            except WorkbenchError:
                break
            step = last.rigid_motion(photo, step)
            rigid = Similarity.between(start.points, last.points).then(step)
            motion = start.motion(photo, rigid)
            last = Patch.of(photo, motion.points)
            likeness = is_alike * np.interp(start.unlikeness(photo, rigid), (ALIKE, UNLIKE), (1, 0))
            is_alike = likeness > 0
            # Nothing shows a hidden point, which goes with the face.
            wanted = np.where(after.hidden[known, None], motion.rigid, motion.points)
            weight = alive * likeness * (1 - apart / ends) * min(3 * (1 - apart / REACH), 1)
            moves = np.zeros_like(after.points)
            moves[known] = np.nan_to_num(weight[:, None] * (wanted - track[frame].points[known]))
            moves[lengths(moves) < AGREED * radius(start.points)] = 0
            idle = np.where(moves[known].any(axis=1), 0, idle + 1)
            if moves.any():
                turn = Similarity(Similarity.between(start.points, motion.rigid).factor, 0j)
                edit = turn(np.nan_to_num(after.points - before.points))
                following = np.zeros(len(known))
                following[known] = likeness * faces.free_points(after)[known]
                yield frame, _mended(track[frame], moves, edit, following)


def _onward(origin: int, way: int, track: Mapping[int, Face]) -> list[int]:
    return [*takewhile(track.__contains__, range(origin + way, origin + way * (REACH + 1), way))]


def _mended(face: Face, moves: Floats, edit: Floats, following: Floats) -> Face:
    """The points that followed the pins in the `edit` follow them here, each by its share."""
    is_pin = moves.any(axis=1)
    share = np.clip(np.vdot(moves, edit) / (np.sum(edit[is_pin] ** 2) + 1e-9), 0, 1)
    shares = share * following * (faces.free_points(face) & ~is_pin)
    points = face.points + moves + shares[:, None] * edit
    return replace(face, points=points, pinned=face.pinned | is_pin)


def released(origin: int, points: Mask, track: Mapping[int, Face]) -> Iterator[tuple[int, Face]]:
    """Unpinning hands the pins that were carried from there back to the model too."""
    for way in (1, -1):
        alive = points.copy()
        for frame in _onward(origin, way, track):
            alive &= ~corrected(face := track[frame])
            if (alive & face.pinned).any():
                yield frame, replace(face, pinned=face.pinned & ~alive)


def taken_back(face: Face, before: Face, mended: Face) -> Face:
    """Without what a mend did to it, but for the points that anything has changed since."""
    is_changed = (before.points != mended.points).any(axis=1) & ~corrected(face)
    if not (back := is_changed & (face.points == mended.points).all(axis=1)).any():
        return face
    return replace(
        face,
        points=np.where(back[:, None], before.points, face.points),
        pinned=np.where(back, before.pinned, face.pinned),
    )

"""Carrying a correction from one frame to its neighbours, by the image's own motion."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

import numpy as np

from workbench.batch import faces
from workbench.core.arrays import Floats, Mask
from workbench.core.labels import Face, Source, Status
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.video.flow import STILL, Patch

REACH = 120  # frames to each side; the pin fades over the last third of them
SURE_CHANGE, NO_EVIDENCE = 0.25, 0.6  # around the point: it is carried in full, and not at all
AGREED = 0.01  # radii: a point so near to the carried pin needs no mending
PATIENCE = 8  # frames on end without evidence or without need, after which carrying stops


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
    """The faces of a track, by frame, that an edit at `origin` mends."""
    known = ~after.missing
    pins = new_pins(before, after)[known]
    start = Patch.of(read(origin), after.points[known])
    for way in (1, -1):
        frames = list(
            takewhile(track.__contains__, range(origin + way, origin + way * (REACH + 1), way))
        )
        # A pin gives way to the next correction of its point, and ends there.
        stops = np.array(
            [*(corrected(track[frame])[known] for frame in frames), np.zeros_like(pins)]
        )
        ends = np.where(stops.any(axis=0), stops.argmax(axis=0) + 1, np.inf)
        last, step, idle = start, STILL, np.where(pins, 0, PATIENCE)
        for apart, frame in enumerate(frames, 1):
            if not (alive := (idle < PATIENCE) & (apart < ends)).any():
                break
            photo = read(frame)
            step = last.rigid_motion(photo, step)
            motion = start.motion(photo, Similarity.between(start.points, last.points).then(step))
            last = Patch.of(photo, motion.points)
            evidence = np.interp(motion.change, (SURE_CHANGE, NO_EVIDENCE), (1, 0))
            # Nothing shows a hidden point, which goes with the face.
            hidden = after.hidden[known]
            wanted = np.where(hidden[:, None], motion.rigid, motion.points)
            weight = np.where(hidden, np.median(evidence), evidence) * alive
            weight *= (1 - apart / ends) * min(3 * (1 - apart / REACH), 1)
            moves = np.zeros_like(after.points)
            moves[known] = np.nan_to_num(weight[:, None] * (wanted - track[frame].points[known]))
            moves[lengths(moves) < AGREED * radius(start.points)] = 0
            idle = np.where(moves[known].any(axis=1), 0, idle + 1)
            if moves.any():
                turn = Similarity.between(start.points, motion.rigid).factor
                yield frame, _mended(track[frame], moves, before, after, Similarity(turn, 0j))


def _mended(face: Face, moves: Floats, before: Face, after: Face, turn: Similarity) -> Face:
    """The points that followed the pins in the corrected frame follow them here as far."""
    edit, is_pin = turn(np.nan_to_num(after.points - before.points)), moves.any(axis=1)
    share = np.clip(np.vdot(moves, edit) / (np.sum(edit[is_pin] ** 2) + 1e-9), 0, 1)
    follows = faces.free_points(face) & faces.free_points(after) & ~is_pin
    points = face.points + moves + share * edit * follows[:, None]
    return replace(face, points=points, pinned=face.pinned | is_pin)


def released(origin: int, points: Mask, track: Mapping[int, Face]) -> Iterator[tuple[int, Face]]:
    """Unpinning hands the pins that were carried from there back to the model too."""
    for way in (1, -1):
        alive = points.copy()
        for frame in takewhile(
            track.__contains__, range(origin + way, origin + way * (REACH + 1), way)
        ):
            alive &= ~corrected(face := track[frame])
            if (alive & face.pinned).any():
                yield frame, replace(face, pinned=face.pinned & ~alive)

"""Tracks whose eyes, brows and mouth do what is known, made from one face's points."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.labels import Face, LabelledImage, LabelSet, Moment, Source, Status
from workbench.io.clips.names import frame_path
from workbench.io.schemes import load_scheme

LIDS = {"subject_right": ([37, 38], [41, 40]), "subject_left": ([43, 44], [47, 46])}


def held(points: np.ndarray, count: int) -> np.ndarray:
    return np.repeat(points[None], count, axis=0)


def close(frames: np.ndarray, side: str, first: int, closures) -> None:
    """From that frame on, the upper lid goes these shares of the way to the lower one."""
    (upper, lower), own = LIDS[side], frames[first : first + len(closures)]
    own[:, upper] += np.reshape(closures, (-1, 1, 1)) * (own[:, lower] - own[:, upper])


def labels_of(clip: Path, frames: np.ndarray, rate: float = 25, track: str = "0") -> LabelSet:
    """A frame whose points are NaN has no face."""

    def face(frame: int) -> Face:
        fitted = Face.of(frames[frame], Source.MODEL, Status.FITTED)
        return replace(fitted, moment=Moment(frame, frame / rate, track), confidence=0.9)

    seen = np.flatnonzero(~np.isnan(frames[:, 0, 0])).tolist()
    images = (LabelledImage(frame_path(clip.absolute(), n), (face(n),)) for n in seen)
    return LabelSet(load_scheme("ibug68"), tuple(images))

"""One face from frame to frame. The model reads it when it has changed; between, it is carried."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from workbench.batch import faces
from workbench.batch.fitter import Fitter
from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.fitting.fit import Fit
from workbench.core.labels import Face, Source, Status
from workbench.core.pyramid import Pyramid
from workbench.core.shape.geometry import Similarity, lengths, radius
from workbench.video.flow import STILL, Patch
from workbench.video.looks import Head

# A face is read when this share of its points has changed so much, and at the latest so often.
CHANGED_SHARE, CHANGE_TO_READ, MOST_CARRIED = 0.06, 0.23, 10
# For a few frames after a quick change, such as a blink's start, less is enough.
QUICK_CHANGE, QUICK_FRAMES, CHANGE_WHILE_QUICK = 0.2, 3, 0.04
QUICK_STEP = 0.03  # radii: so is a change of shape between two frames, however faint the picture's
# Past these, only the finder can tell whether the face is still there.
LEAST_PRESENCE, MOST_CHANGE = 0.5, 0.45
STILLEST_SHARE = 0.2  # of its points tell how far a face has changed: a hand covers only a part
CARRIED_ANCHORS = 0.6  # their standard deviation, in pixels of the model's frame
KEPT_LOOKS = 8
NEVER = -(10**9)


@dataclass(eq=False)
class Sighting:
    fit: Fit
    # (n,) each point's change since the last reading, beyond what the whole face has from noise.
    activity: Floats | float = 0.0
    is_read: bool = True
    is_doubtful: bool = False
    drift: Floats | None = None  # (n, 2) from the carried points to the reading
    change: float = 0.0  # of the face as a whole, since the last reading
    is_fixed: bool = False  # stored, and not to be moved


def is_same_place(one: Floats, other: Floats) -> bool:
    apart = lengths(one.mean(axis=0) - other.mean(axis=0))
    return bool(apart < 0.8 * min(radius(one), radius(other)))


def _of_the_most_changed(values: Floats | float) -> float:
    return float(np.quantile(values, 1 - CHANGED_SHARE))


class Track:
    fit: Fit  # where it was last seen

    def __init__(self, name: str, fitter: Fitter) -> None:
        self.name, self._fitter = name, fitter
        self.looks: deque[Floats] = deque(maxlen=KEPT_LOOKS)
        self.heads: dict[int, Head] = {}  # of its latest frames
        self.seen_at = self.read_at = self._quick_at = NEVER

    def likeness(self, look: Floats) -> float:
        return max((float(look @ each) for each in self.looks), default=0.0)

    def go_back_to(self, frame: int, head: Head) -> None:
        """What it has looked like since then was someone else's."""
        self.seen_at, self.heads = frame, {}
        self.looks = deque([head.look], KEPT_LOOKS)

    def expected(self, frame: int) -> Floats:
        """Its points, had it gone on as it last moved."""
        points = self.fit.points
        return np.asarray(
            points + (frame - self.seen_at) * (self._velocity(points) - points).mean(axis=0)
        )

    def accept(self, frame: int, photo: Pyramid, sighting: Sighting) -> None:
        points, self._velocity, step = sighting.fit.points, STILL, 0.0
        if abs(frame - self.seen_at) == 1:
            self._velocity = Similarity.between(self.fit.points, points)
            step = _of_the_most_changed(lengths(self._velocity(self.fit.points) - points))
        self.fit, self.seen_at, self._is_stored = sighting.fit, frame, sighting.is_fixed
        self._last = Patch.of(photo, points)
        if sighting.is_read:
            self._key, self.read_at = self._last, frame
            activity = _of_the_most_changed(sighting.activity)
            if activity > QUICK_CHANGE or step > QUICK_STEP * radius(points):
                self._quick_at = frame

    def follow(self, frame: int, photo: Pyramid, given: Face | None = None) -> Sighting | None:
        """Into a frame next to the one where it was seen. A `given` face lends its corrections."""
        key, last, smooth = self._key, self._last, self._fitter.settings.smooth
        rigid = Similarity.between(key.points, last.points).then(
            last.rigid_motion(photo, self._velocity)
        )
        motion = key.motion(photo, rigid).plausible(self._fitter.model.shape, self.fit.mirrored)
        activity = (motion.change - np.median(motion.change)).clip(0)
        least = (
            CHANGE_WHILE_QUICK if abs(frame - self._quick_at) <= QUICK_FRAMES else CHANGE_TO_READ
        )
        is_due = _of_the_most_changed(motion.change + activity) > 2 * least
        is_due |= abs(frame - self.read_at) >= MOST_CARRIED or self._is_stored or not smooth
        is_due |= self._fitter.responses is not None  # each frame's maps were made to be read
        if not (is_due or (given and not faces.is_automatic(given))):
            return Sighting(self._moved(self.fit, motion.points), activity, is_read=False)
        start = given or Face.of(motion.points, Source.MODEL, Status.FITTED)
        start = replace(start, anchors=self._fitter.model.scheme.anchors_of(motion.points))
        try:
            fit = self._fitter.fit(photo, start, previous=motion.vote, anchor_error=CARRIED_ANCHORS)
        except WorkbenchError:  # It has run off the picture.
            return None
        change = float(np.quantile(motion.change, STILLEST_SHARE))
        is_doubtful = fit.presence < LEAST_PRESENCE or change > MOST_CHANGE
        return Sighting(
            self._moved(fit, fit.points),
            activity,
            True,
            is_doubtful,
            fit.points - motion.points,
            change,
        )

    def _moved(self, fit: Fit, points: Floats) -> Fit:
        return replace(fit, points=points, anchors=self._fitter.model.scheme.anchors_of(points))
